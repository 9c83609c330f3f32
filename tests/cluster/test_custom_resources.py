import pytest

from playground.cluster import FieldSchema, crd_api_versions
from playground.common.errors import LimitExceeded
from tests.cluster.definitions import FIELDS, definition, shipping, widget
from tests.cluster.samples import ARGO, HELM4, brief, documents, manifest


@pytest.mark.parametrize("spec", ["", "mode: A-b, port: 80", "port: http, note: null, size: null", "extra: {any: [1]}"])
def test_defaults_nulls_and_free_form_fields_pass(judge, spec):
    assert not judge(widget(spec), by=shipping())


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ('size: "1"', ("refused", "type", "spec.size")),
        ("port: true", ("refused", "type", "spec.port")),
        ("size: 0", ("refused", "invalid", "spec.size")),
        ("color: green", ("refused", "invalid", "spec.color")),
        ("mode: a b", ("refused", "invalid", "spec.mode")),
        ("parts: [{id: a}, {}]", ("refused", "invalid", "spec.parts[1].id")),
        ("parts: [{id: a}, {id: a}]", ("refused", "duplicate-entry", "spec.parts[1]")),
        ("colour: red", ("ignored", "unknown-field", "spec.colour")),
        ("ruled: 0", ("refused", "invalid", "spec.ruled")),
    ],
)
def test_a_resource_is_held_to_its_schema(judge, spec, expected):
    assert brief(judge(widget(spec), by=shipping())) == [expected]


def test_server_side_apply_refuses_unknown_fields_and_nulls(judge):
    found = judge(widget("colour: red, size: null"), by=shipping(HELM4))
    assert brief(found) == [("refused", "unknown-field", "spec.colour"), ("refused", "type", "spec.size")]


def test_on_old_servers_the_client_refuses_an_unknown_field(judge):
    plain = {name: rules for name, rules in FIELDS.items() if name != "ruled"}
    found = judge(widget("mode: a, colour: red, note: null, extra: {a: b}"), by=shipping(fields=plain), on="1.21")
    assert brief(found) == [("refused", "unknown-field", "spec.colour")]


def test_the_server_judges_a_resources_metadata(judge):
    [found] = judge(widget("", metadata="name: Not_Valid"), by=shipping())
    assert found.message.startswith('Widget.example.com "Not_Valid" is invalid: metadata.name')


def test_an_unserved_version_comes_with_the_served_ones(judge):
    [found] = judge(widget("", "example.com/v2"), by=shipping())
    assert (found.kind, found.alternatives) == ("removed-api", ("example.com/v1",))


def test_helm_cannot_install_a_definition_beside_its_resource(judge):
    assert brief(judge(definition(), widget(""))) == [("refused", "unknown-kind", "kind")]
    assert not judge(definition(), widget(""), by=ARGO)
    assert not judge(definition(), widget("", metadata="name: a, annotations: {helm.sh/hook: post-install}"))


def test_a_schema_reference_reads_no_file(judge, tmp_path):
    (tmp_path / "canary.json").write_text('{"enum": ["canary"]}')
    found = judge(widget("mode: a"), by=shipping(fields={"mode": {"$ref": (tmp_path / "canary.json").as_uri()}}))
    assert {violation.document.kind for violation in found} == {"CustomResourceDefinition"}


def test_nested_defaults_stop_at_a_limit(judge, monkeypatch):
    monkeypatch.setenv("PLAYGROUND_MAX_YAML_ALIAS_NODES", "1000")
    rules = {"type": "string", "default": "a"}
    for _ in range(4):
        rules = {"type": "array", "default": [{}] * 8, "items": {"type": "object", "properties": {"mode": rules}}}
    with pytest.raises(LimitExceeded):
        judge(widget(""), by=shipping(fields={"mode": rules}))


def test_one_visitors_objects_do_not_reach_the_next(judge):
    quota = manifest("ResourceQuota", "spec: {hard: {configmaps: 0}}")
    assert not judge(definition(), quota, manifest("ConfigMap", "immutable: true\ndata: {a: first}"), by=HELM4)
    found = judge(widget("size: no"), manifest("ConfigMap", "data: {a: second}"), by=HELM4)
    assert brief(found) == [("tolerated", "not-checked", "apiVersion")]


def test_definitions_add_their_api_versions():
    assert crd_api_versions(documents(definition(), "kind: [broken")) == ("example.com/v1", "example.com/v1/Widget")


def test_a_resources_field_schema_comes_from_its_definition(clusters):
    schema = clusters.get("1.34").field_schema(documents(widget(""))[0], ("spec", "parts"), shipping().crds)
    assert schema == FieldSchema("array", ("id",), ("id",))
