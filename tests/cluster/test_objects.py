import pytest

from playground.cluster import FieldSchema
from playground.common.values import dotted
from tests.cluster.samples import (
    APP,
    ARGO,
    FLUX3,
    FLUX4,
    HELM3,
    HELM4,
    POD,
    brief,
    documents,
    manifest,
    service,
    workload,
)

VERSIONS = ("1.34", "1.25", "1.21")


@pytest.mark.parametrize("on", VERSIONS)
@pytest.mark.parametrize("by", [HELM3, HELM4, FLUX3, FLUX4, ARGO])
def test_correct_objects_raise_no_objection(judge, by, on):
    mounts = "volumeMounts: [{name: data, mountPath: /a}, {name: data, mountPath: /b}]"
    ports = "ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53}]"
    assert not judge(
        workload(f"{mounts}, {ports}, resources: {{limits: {{cpu: 0.5}}}}", "volumes: [{name: data, emptyDir: {}}]"),
        service("clusterIP: None, ipFamilyPolicy: PreferDualStack, ports: [{port: 80, targetPort: http}]"),
        manifest("Pod", "spec: {priorityClassName: theirs, containers: [{name: a, image: a}]}"),
        manifest("Secret", "stringData: {password: x}"),
        manifest("Namespace", metadata="name: default, namespace: ignored"),
        "# only a comment",
        by=by,
        on=on,
    )


@pytest.mark.parametrize("on", VERSIONS)
@pytest.mark.parametrize("by", [HELM3, HELM4])
def test_every_mistyped_field_is_found_with_its_index(judge, by, on):
    found = judge(workload("env: [{name: A, value: a}, {name: B, value: 1}]", spec='replicas: "2"'), by=by, on=on)
    assert [(each.kind, dotted(each.field), each.expected) for each in found] == [
        ("type", "spec.replicas", "integer"),
        ("type", f"{APP}.env[1].value", "string"),
    ]


@pytest.mark.parametrize(
    ("by", "on", "outcome", "words"),
    [
        (HELM3, "1.34", "ignored", 'unknown field "spec.replica"'),
        (ARGO, "1.25", "ignored", 'unknown field "spec.replica"'),
        (HELM4, "1.34", "refused", ".spec.replica: field not declared in schema"),
        (HELM3, "1.21", "refused", 'ValidationError(Deployment.spec): unknown field "replica" in io.k8s.api.apps.v1.'),
    ],
)
def test_an_unknown_field_is_refused_or_lost(judge, by, on, outcome, words):
    [found] = judge(workload(spec="replica: 2"), by=by, on=on)
    assert brief([found]) == [(outcome, "unknown-field", "spec.replica")]
    assert words in found.message
    assert "replicas" in found.alternatives


def test_an_empty_unknown_field_loses_nothing(judge):
    assert brief(judge(workload(spec="replica:"))) == [("tolerated", "unknown-field", "spec.replica")]


def test_a_mistyped_label_stops_helm_before_the_server(judge):
    [found] = judge(manifest("ConfigMap", metadata="name: a, labels: {example.com/on: true}"))
    assert found.field == ("metadata", "labels", "example.com/on")
    assert found.message.endswith(
        "cannot unmarshal bool into Go struct field ObjectMeta.metadata.labels of type string"
    )


def test_a_null_in_a_map_is_refused_only_where_the_client_validates(judge):
    text = manifest("ConfigMap", "data: {key: null}")
    assert 'unknown object type "nil" in ConfigMap.data.key' in judge(text, on="1.21")[0].message
    assert not judge(text)
    assert not judge(text, by=ARGO, on="1.21")


def ingress(backend, metadata="name: demo", spec=""):
    path = f"{{path: /, pathType: Prefix, backend: {{service: {backend}}}}}"
    return manifest(
        "Ingress", f"spec: {{{spec} rules: [{{http: {{paths: [{path}]}}}}]}}", "networking.k8s.io/v1", metadata
    )


@pytest.mark.parametrize("on", VERSIONS)
@pytest.mark.parametrize(
    ("text", "field"),
    [
        (workload("volumeMounts: [{name: absent, mountPath: /a}]"), f"{APP}.volumeMounts[0].name"),
        (workload("resources: {limits: {cpu: 1 core}}"), f"{APP}.resources.limits.cpu"),
        (
            workload("resources: {limits: {cpu: 1, memory: 1Gi}, requests: {cpu: 1, memory: 2048Mi}}"),
            f"{APP}.resources.requests.memory",
        ),
        (workload(pod="nodeSelector: {a: b, example.com/disk: not valid}"), f'{POD}.nodeSelector."example.com/disk"'),
        (workload(pod="restartPolicy: Never"), f"{POD}.restartPolicy"),
        (manifest("ConfigMap", 'data: {ok: a, "my file.txt": b}'), 'data."my file.txt"'),
        (manifest("Secret", "data: {tls.key: not base64}"), 'data."tls.key"'),
        (manifest("Secret", 'stringData: {"a b": c}'), "stringData.a b"),
        (manifest("ConfigMap", metadata="name: a/b"), "metadata.name"),
        (manifest("ConfigMap", metadata="name: a, namespace: a/b"), "metadata.namespace"),
        (ingress("{name: Not_Valid, port: {number: 80}}"), "spec.rules[0].http.paths[0].backend.service.name"),
        (ingress("{name: a, port: {number: 70000}}"), "spec.rules[0].http.paths[0].backend.service.port.number"),
        (service("clusterIP: none, ports: [{port: 80}]"), "spec.clusterIP"),
        (service("ports: [{port: 3000000000}]"), "spec.ports[0].port"),
        (service("type: NodePort, ports: [{port: 80, nodePort: 80}]"), "spec.ports[0].nodePort"),
    ],
)
def test_a_refusal_is_traced_to_its_field(judge, text, field, on):
    assert set(brief(judge(text, on=on))) == {("refused", "invalid", field)}


def test_a_class_annotation_beside_the_field_is_refused_only_by_old_servers(judge):
    metadata = "name: demo, annotations: {kubernetes.io/ingress.class: nginx}"
    text = ingress("{name: a, port: {number: 80}}", metadata, "ingressClassName: nginx,")
    assert judge(text, on="1.21")[0].field == ("metadata", "annotations", "kubernetes.io/ingress.class")
    assert not judge(text)


@pytest.mark.parametrize(("by", "outcome"), [(HELM3, "tolerated"), (HELM4, "refused")])
def test_a_repeated_entry_names_both_places(judge, by, outcome):
    [found] = judge(workload("env: [{name: A}, {name: B}, {name: A}]"), by=by)
    assert brief([found]) == [(outcome, "duplicate-entry", f"{APP}.env[2]")]
    assert list(map(dotted, found.others)) == [f"{APP}.env[0]"]


def test_a_repeat_that_the_server_refuses_is_reported_once(judge):
    found = judge(workload(pod="volumes: [{name: a, emptyDir: {}}, {name: a, emptyDir: {}}]"))
    assert brief(found) == [("refused", "duplicate-entry", f"{POD}.volumes[1].name")]


@pytest.mark.parametrize(
    ("text", "field"),
    [
        ("just: text", "apiVersion"),
        ("- a", ""),
        ("apiVersion: v1", "kind"),
        (manifest("Secret", metadata=""), "metadata.name"),
    ],
)
def test_what_is_no_object_is_malformed(judge, text, field):
    assert brief(judge(text)) == [("refused", "malformed", field)]


def test_infinity_is_not_json(judge):
    assert brief(judge(manifest("ConfigMap", "data: {most: .inf}"))) == [("refused", "type", "data.most")]


def test_an_object_over_the_request_limit_is_refused(judge):
    assert "too large" in judge(manifest("ConfigMap", f"data: {{a: {'x' * 2**22}}}"))[0].message


def test_a_lists_items_are_validated_by_the_client(judge):
    item = "- {apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, %s: {a: b}}"
    found = judge("\n".join(["apiVersion: v1\nkind: List\nitems:", item % ("a", "data"), item % ("b", "date")]))
    assert brief(found) == [("refused", "unknown-field", "items[1].date")]


def test_a_typed_lists_items_inherit_their_kind(judge):
    assert not judge("apiVersion: v1\nkind: ConfigMapList\nitems: [{metadata: {name: a}}]")


@pytest.mark.parametrize(
    ("on", "outcome", "kind"), [("1.21", "tolerated", "deprecated"), ("1.25", "refused", "removed-api")]
)
def test_an_old_api_comes_with_its_successor(judge, on, outcome, kind):
    [found] = judge(manifest("PodDisruptionBudget", "spec: {minAvailable: 1}", "policy/v1beta1"), on=on)
    assert (found.outcome, found.kind, found.alternatives) == (outcome, kind, ("policy/v1",))


@pytest.mark.parametrize(
    ("api", "kind", "field", "meant"),
    [
        ("v1", "Configmap", "kind", "ConfigMap"),
        ("networking.k8.io/v1", "Ingress", "apiVersion", "networking.k8s.io/v1"),
    ],
)
def test_a_misspelt_built_in_kind_is_refused(judge, api, kind, field, meant):
    [found] = judge(manifest(kind, api=api))
    assert brief([found]) == [("refused", "unknown-kind", field)]
    assert meant in found.alternatives


@pytest.mark.parametrize(
    ("text", "field"),
    [
        (manifest("HTTPRoute", api="gateway.networking.k8s.io/v1"), "apiVersion"),
        (manifest("Service", api="serving.knative.dev/v1"), "apiVersion"),
        (workload(pod="hostnameOverride: behind-a-gate"), f"{POD}.hostnameOverride"),
        (service("clusterIP: 172.20.0.10, ports: [{port: 80}]"), "spec.clusterIP"),
    ],
)
def test_what_depends_on_the_users_cluster_is_not_checked(judge, text, field):
    assert brief(judge(text)) == [("tolerated", "not-checked", field)]


def test_a_foreign_address_hides_no_other_refusal(judge):
    assert ("refused", "invalid", "spec.ports[0].port") in brief(
        judge(service("clusterIP: 172.20.0.10, ports: [{port: 0}]"))
    )


def test_the_served_apis_are_listed_as_helm_lists_them(clusters):
    old, new = clusters.get("1.21"), clusters.get("v1.34.0-eks-1")
    assert new.version == "1.34.3"
    assert {"v1", "apps/v1", "apps/v1/Deployment", "apps/v1/Scale"} <= set(new.api_versions)
    assert "policy/v1beta1" in set(old.api_versions) - set(new.api_versions)


def test_a_fields_schema_gives_its_type_and_shape(clusters):
    [document], container = documents(workload()), ("spec", "template", "spec", "containers", 0)
    env = clusters.get("1.34").field_schema(document, (*container, "env"))
    assert env == FieldSchema("array", ("name", "value", "valueFrom"), ("name",))
    assert clusters.get("1.34").field_schema(document, (*container, "resources", "limits", "cpu")) == FieldSchema("")
    assert clusters.get("1.34").field_schema(document, (*container, "bogus")) is None


@pytest.mark.parametrize(
    ("text", "on", "is_modelled"),
    [
        (manifest("ConfigMap", metadata="name: a, labels: {public: true}"), "1.34", True),
        (manifest("ConfigMap", metadata=""), "1.34", True),
        ("kind: ConfigMap", "1.34", True),
        (manifest("Ingress", api="extensions/v1beta1"), "1.34", True),
        (manifest("ConfigMap", "colour: red"), "1.21", True),
        (manifest("ConfigMap", "colour: red"), "1.34", False),
        (manifest("ConfigMap", "data: {port: 1}"), "1.34", False),
        (manifest("ConfigMap", metadata="name: Not_Valid"), "1.34", False),
    ],
)
def test_a_message_that_no_tool_printed_is_labelled_modelled(judge, text, on, is_modelled):
    assert [violation.modelled for violation in judge(text, on=on)] == [is_modelled]
