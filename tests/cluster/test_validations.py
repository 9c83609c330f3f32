"""CEL rules and formats, against what a server says when it really holds the CRD."""

import re
from dataclasses import replace

import pytest

from playground.cluster import Supervisor
from playground.cluster.server.api import Api
from playground.cluster.server.rendezvous import Rendezvous
from playground.tools import programs
from tests.cluster.definitions import NUMBER, TEXT, definition, record, ruled, shipping, widget
from tests.cluster.samples import HELM3, HELM4, brief, documents
from tests.support.stack import eventually

DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
RULES_SKIPPED = re.compile(r"\[(.*), <nil>: .*some validation rules were not checked.*")
PORT = record(name=TEXT, protocol=TEXT | {"default": "TCP"}, number=ruled(NUMBER, "self > 0")) | {"required": ["name"]}
PORTS = {"type": "array", "maxItems": 9, "items": PORT, "x-kubernetes-list-type": "map"}
SPEC = record(
    least=NUMBER,
    most=NUMBER | {"default": 5},
    tls=record(secret=TEXT, issuer=record(name=TEXT)),
    ports=ruled(
        PORTS | {"x-kubernetes-list-map-keys": ["name", "protocol"]},
        {"rule": "self.all(p, p.protocol != 'UDP' || has(p.number))", "message": "UDP needs a number"},
    ),
    weights={"type": "object", "additionalProperties": ruled(NUMBER, "self <= 100")},
    surge=ruled({"x-kubernetes-int-or-string": True}, "type(self) == int || self.endsWith('%')"),
    every=ruled({"type": "string", "format": "duration"}, "self >= duration('1s')"),
    owner={"type": "string", "format": "uuid"},
    odd={"type": "string", "format": "no-such-format"},
    note=ruled(TEXT | {"nullable": True}, "self != 'oldSelf'"),
    counter=ruled(NUMBER, "self > oldSelf"),
    extra={"type": "object", "x-kubernetes-preserve-unknown-fields": True},
    pod={"type": "object", "x-kubernetes-preserve-unknown-fields": True, "x-kubernetes-embedded-resource": True},
    **{"max-age": NUMBER},
)
SPEC_RULES = [
    {"rule": "!has(self.least) || self.least <= self.most", "message": "least must not pass most"},
    "!has(self.tls) || has(self.tls.secret) || has(self.tls.issuer.name)",
    "!has(self.max__dash__age) || self.max__dash__age > 9",
]
SPECS = {
    "": [],
    "least: 5, counter: 1, note: null, odd: a, surge: 5%, every: 2m, extra: {a: [1]}": [],
    "tls: {secret: a}, ports: [], weights: {a: 100}, pod: {apiVersion: v1, kind: Pod}": [],
    "most: 3000000000": [],
    "least: 6": ["spec"],
    "tls: {issuer: {}}": ["spec"],
    "max-age: 1": ["spec"],
    "ports: [{name: a}, {name: b, number: 0}]": ["spec.ports[1].number"],
    "ports: [{name: a, protocol: UDP}]": ["spec.ports"],
    "weights: {a.b: 101}": ['spec.weights."a.b"'],
    "surge: five": ["spec.surge"],
    "every: 5ms": ["spec.every"],
    "note: oldSelf": ["spec.note"],
    "owner: me": ["spec.owner"],
}
NEWER = {
    "step": ruled(NUMBER, {"rule": "oldSelf.hasValue() ? self > oldSelf.value() : self == 1", "optionalOldSelf": True}),
    "range": ruled(
        record(low=NUMBER, high=NUMBER, label=TEXT),
        {
            "rule": "self.low < self.high",
            "messageExpression": "has(self.label) ? self.label : 'the range is empty'",
            "fieldPath": ".high",
            "reason": "FieldValueForbidden",
        },
    ),
}
NEWER_SPECS = {"step: 1": [], "step: 2": ["spec.step"], "range: {low: 2, high: 1}": ["spec.range.high"]}


def schema(**more):
    spec = ruled(record(**SPEC["properties"], **more), *SPEC_RULES)
    return ruled(record(spec=spec), "self.metadata.name.startsWith('demo')")


def stored_definition(api, crd):
    """Gives what the server has against a resource."""
    assert api.send("POST", DEFINITIONS, crd.data).message == ""
    path = "/apis/example.com/v1/namespaces/apps/widgets"
    eventually(lambda: api.send("GET", path).accepted)
    return lambda text: api.send("POST", f"{path}?dryRun=All", documents(text)[0].data).message


@pytest.mark.parametrize(("version", "fields", "more"), [("1.25", {}, {}), ("1.34", NEWER, NEWER_SPECS)])
def test_the_verdict_is_that_of_a_server_that_holds_the_definition(judge, tmp_path, version, fields, more):
    [crd] = documents(definition(schema=schema(**fields)))
    cases = {widget(spec): places for spec, places in (SPECS | more).items()} | {widget("", metadata="name: a"): [""]}
    with Supervisor(tmp_path):
        truth = stored_definition(Api(Rendezvous(tmp_path), programs.api_server(version).version), crd)
        for text, places in cases.items():
            found = judge(text, by=replace(HELM3, crds=(crd,)), on=version)
            assert brief(found) == [("refused", "invalid", place) for place in places]
            assert "".join(violation.message for violation in found) == RULES_SKIPPED.sub(r"\1", truth(text))


def test_the_verdict_is_the_servers_own_and_worded_as_the_deployer_words_it(judge):
    [found] = judge(widget("ruled: 0"), by=shipping(HELM4))
    assert found.message.startswith("server-side apply failed for object apps/demo example.com/v1, Kind=Widget: ")
    assert not found.modelled


def test_a_server_from_before_cel_checks_formats_alone(judge):
    by = shipping(fields={"mode": ruled(TEXT, "false"), "owner": SPEC["properties"]["owner"]})
    assert not judge(widget("mode: a"), by=by, on="1.21")
    assert brief(judge(widget("mode: a, owner: me"), by=by, on="1.21")) == [("refused", "invalid", "spec.owner")]


def test_a_rule_that_does_not_compile_is_the_definitions_fault(judge):
    found = judge(widget("mode: a"), by=shipping(fields={"mode": ruled(TEXT, "self.nothing")}))
    assert [(each.document.kind, each.kind) for each in found] == [
        ("CustomResourceDefinition", "invalid"),
        ("Widget", "not-checked"),
    ]


def test_a_rule_is_run_with_nothing_stored(judge, clusters):
    assert not judge(widget("ruled: 7"), by=shipping())
    assert clusters.get("1.34")._api.get(DEFINITIONS).body["items"] == []
