import pytest

from playground.cluster.server.api import Api
from playground.cluster.server.rendezvous import Rendezvous
from playground.common.values import dotted
from tests.cluster.definitions import FIELDS, definition, shipping, widget
from tests.cluster.samples import ARGO, HELM3, HELM4, brief, documents, hook, manifest, service, workload


@pytest.fixture
def upgrade(clusters):
    return lambda old, new, by=HELM3, on="1.34": clusters.get(on).judge_upgrade(documents(old), documents(new), by)


def stateful_set(size, replicas=1):
    size = f"resources: {{requests: {{storage: {size}}}}}"
    claim = f"{{metadata: {{name: data}}, spec: {{accessModes: [ReadWriteOnce], {size}}}}}"
    return workload(
        spec=f"serviceName: a\n  replicas: {replicas}\n  volumeClaimTemplates: [{claim}]", kind="StatefulSet"
    )


def job(image):
    spec = f"spec: {{template: {{spec: {{restartPolicy: Never, containers: [{{name: a, image: {image}}}]}}}}}}"
    return manifest("Job", spec, "batch/v1")


def binding(role):
    body = f"roleRef: {{apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {role}}}"
    return manifest("ClusterRoleBinding", body, "rbac.authorization.k8s.io/v1")


def claim(size, storage_class="a"):
    spec = (
        f"storageClassName: {storage_class}, accessModes: [ReadWriteOnce], resources: {{requests: {{storage: {size}}}}}"
    )
    return manifest("PersistentVolumeClaim", f"spec: {{{spec}}}")


@pytest.mark.parametrize("on", ["1.34", "1.21"])
@pytest.mark.parametrize(
    ("old", "new", "field"),
    [
        (workload(label="app: a"), workload(label="app: b"), "spec.selector.matchLabels.app"),
        (stateful_set("1Gi"), stateful_set("2Gi", 2), "spec.volumeClaimTemplates[0].spec.resources.requests.storage"),
        (job("a"), job("b"), "spec.template.spec.containers[0].image"),
        (binding("a"), binding("b"), "roleRef.name"),
        (claim("1Gi"), claim("2Gi", "b"), "spec.storageClassName"),
        (claim("2Gi"), claim("1Gi"), "spec.resources.requests.storage"),
        (manifest("Secret", "type: a"), manifest("Secret", "type: b"), "type"),
        (service("ports: [{port: 1}]"), service("clusterIP: None, ports: [{port: 1}]"), "spec.clusterIP"),
        (service("clusterIP: None, ports: [{port: 1}]"), service("type: NodePort, ports: [{port: 1}]"), "spec.type"),
    ],
)
def test_a_change_to_a_frozen_field_is_refused(upgrade, old, new, field, on):
    assert [(found.kind, dotted(found.field)) for found in upgrade(old, new, on=on)] == [("immutable", field)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (workload(), workload("args: [new]", spec="replicas: 3")),
        (stateful_set("1Gi"), stateful_set("1024Mi", 3)),
        (claim("1Gi"), claim("2Gi")),
        (workload(), workload(spec="replicas: -1")),  # refused by `judge`, whatever was there before
        (hook("pre-upgrade", "immutable: true\ndata: {a: b}"), hook("pre-upgrade", "data: {a: c}")),
    ],
)
def test_other_changes_are_not_upgrade_refusals(upgrade, old, new):
    assert not upgrade(old, new)


def test_the_refusal_is_worded_as_the_deployer_words_it(upgrade):
    assert upgrade(binding("a"), binding("c"))[0].message.startswith(
        'cannot patch "demo" with kind ClusterRoleBinding: ClusterRoleBinding.rbac.authorization.k8s.io "demo"'
    )
    assert upgrade(job("a"), job("c"), HELM4)[0].message.startswith("server-side apply failed for object apps/demo")


def test_an_old_object_that_cannot_be_stored_is_not_checked(upgrade):
    assert brief(upgrade(workload(spec="replicas: -1"), workload())) == [("tolerated", "not-checked", "")]


def test_nothing_stays_stored(upgrade, clusters_folder):
    held = job("held").replace("name: demo", "name: demo, finalizers: [example.com/hold]")
    assert upgrade(held, job("other")) and upgrade(binding("held"), binding("other"))
    api = Api(Rendezvous(clusters_folder), "1.34.3")
    for path in ("/apis/batch/v1/jobs", "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings"):
        assert api.get(path).body["items"] == []


def test_only_server_side_apply_keeps_the_default_rolling_update(upgrade):
    old, new = workload(), workload(spec="strategy: {type: Recreate}")
    assert not upgrade(old, new)
    assert brief(upgrade(old, new, HELM4)) == [("refused", "immutable", "spec.strategy.rollingUpdate")]


FROZEN = FIELDS | {"zone": {"type": "string", "x-kubernetes-validations": [{"rule": "self == oldSelf"}]}}


@pytest.mark.parametrize(
    ("spec", "expected"), [("zone: b", [("tolerated", "not-checked", "spec.zone")]), ("zone: a, size: 2", [])]
)
def test_a_change_under_a_transition_rule_is_said_to_be_unchecked(clusters, spec, expected):
    by, old, new = shipping(fields=FROZEN), documents(widget("zone: a")), documents(widget(spec))
    assert brief(clusters.get("1.34").judge_upgrade(old, new, by, by.crds)) == expected


def test_a_changed_definition_is_said_to_be_unchecked(upgrade):
    assert brief(upgrade(definition(), definition(FROZEN))) == [("tolerated", "not-checked", "spec")]


@pytest.mark.parametrize(
    ("by", "old", "words"),
    [(HELM3, [definition()], "does not apply crds/"), (HELM3, [], "is new"), (ARGO, [definition()], "was not tried")],
)
def test_a_change_in_the_crds_folder_is_pointed_out(clusters, by, old, words):
    (violation,) = clusters.get("1.34").judge_upgrade([], [], shipping(by, FROZEN), documents(*old))
    assert (violation.kind, words in violation.message) == ("not-checked", True)
