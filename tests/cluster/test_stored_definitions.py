"""Our verdict on a custom resource's metadata, against that of a server which stores the CRD."""

import time
from dataclasses import replace

import pytest
import yaml

from playground.cluster import Clusters, Supervisor
from playground.cluster.validation.dryrun import APPLY
from tests.cluster.definitions import TEXT, record
from tests.cluster.samples import HELM3, HELM4, documents

OWNER = "apiVersion: v1, kind: ConfigMap, name: owner, uid: 1a"
METADATA = [
    *(f"name: {name}" for name in ("a.b", "0a", "Upper", "a_b", "'a:b'", "-a", "a" * 63, "a" * 253, "a" * 254, "a/b")),
    *(
        f"name: a, {rest}"
        for rest in (
            "finalizers: [resources-finalizer.argocd.argoproj.io]",
            "finalizers: [cleanup, example.com/cleanup, orphan]",
            "finalizers: [kubernetes]",
            "finalizers: ['not a name']",
            "finalizers: [a/b/c]",
            "finalizers: ['']",
            "finalizers: [orphan, foregroundDeletion]",
            "finalizers: [example.com/a, example.com/a]",
            "finalizers: cleanup",
            "finalizers: [1]",
            "finalizers: [null]",
            "finalizers: null",
            "namespace: Not_Valid",
            "namespace: a.b",
            "namespace: ''",
            "generateName: a-",
            "generateName: A_",
            "labels: {a: b, example.com/c: ''}",
            "labels: {a: 'b c'}",
            "labels: {'a b': c}",
            f"labels: {{a: {'b' * 64}}}",
            "labels: {a: null}",
            "labels: null",
            "annotations: {A.b/C: 'any text'}",
            "annotations: {'a b': c}",
            "annotations: {a: null}",
            f"annotations: {{a: {'b' * 2**18}}}",
            "annotations: {kubernetes.io/config.mirror: x, seccomp.security.alpha.kubernetes.io/pod: odd}",
            f"ownerReferences: [{{{OWNER}}}]",
            f"ownerReferences: [{{{OWNER}}}, {{{OWNER}}}]",
            "ownerReferences: [{name: owner}]",
            f"ownerReferences: [{{{OWNER}, controller: true}}, {{{OWNER}b, controller: true}}]",
            f"ownerReferences: [{{{OWNER}, controller: 'true'}}]",
            f"ownerReferences: [{{{OWNER}, colour: red}}]",
            "creationTimestamp: null",
            "creationTimestamp: yesterday",
            "deletionTimestamp: '2020-01-01T00:00:00Z'",
            "deletionGracePeriodSeconds: 5",
            "generation: -1",
            "generation: one",
            "resourceVersion: '12'",
            "resourceVersion: ''",
            "uid: 1a",
            "selfLink: /a",
            "managedFields: []",
            "managedFields: [{manager: a, operation: Odd}]",
            "clusterName: a",
            "colour: red",
            "lables: {a: b}",
        )
    ),
]
SHORT_NAME = {"type": "string", "maxLength": 63}
POD = {"type": "object", "x-kubernetes-embedded-resource": True, "x-kubernetes-preserve-unknown-fields": True}
KINDS = {
    "Widget": ("Namespaced", record(spec=record(size=TEXT, inner=POD))),
    "Gadget": ("Cluster", record(metadata={"type": "object"}, spec=record(size=TEXT))),
    "Gizmo": ("Namespaced", record(metadata=record(name=SHORT_NAME), spec=record(size=TEXT))),
}
EMBEDDED = [
    "apiVersion: v1, kind: Pod",
    "kind: Pod",
    "apiVersion: v1",
    "apiVersion: '', kind: Pod",
    "apiVersion: a/b/c, kind: Pod",
    "apiVersion: v1, kind: 'a b'",
    "apiVersion: v1, kind: 1",
    *(
        f"apiVersion: v1, kind: Pod, metadata: {{{metadata}}}"
        for metadata in (
            "name: 'Any:Name'",
            "name: a/b",
            "generateName: Any_",
            "namespace: Not_Valid",
            "labels: {a: b}",
            "labels: {a: 'b c'}",
            "labels: {a: true}",
            "annotations: {a: 1}",
            "finalizers: [cleanup]",
            "resourceVersion: '1', uid: 1a",
            "colour: red",
            "generation: -1",
            "creationTimestamp: null",
            "creationTimestamp: yesterday",
            "ownerReferences: [{name: owner}]",
            "generateName: a/",
            "name: 1",
            "labels: {a: null}",
        )
    ),
]
CASES = [
    *((kind, metadata, "") for kind in KINDS for metadata in METADATA),
    *(("Widget", "name: a", f"inner: {{{inner}}}") for inner in EMBEDDED),
]


def definition(kind):
    scope, schema = KINDS[kind]
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    names = {"kind": kind, "plural": f"{kind.lower()}s"}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{names['plural']}.example.com"},
        "spec": {"group": "example.com", "scope": scope, "names": names, "versions": [version]},
    }


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A server of its own. Our verdicts cannot use the stored CRDs: its kinds were listed before they came."""
    folder = tmp_path_factory.mktemp("stored")
    with Supervisor(folder):
        cluster = Clusters(folder).get("1.34")
        for kind in KINDS:
            path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
            assert cluster._api.send("POST", path, definition(kind)).accepted
        for _ in range(300):
            if all(cluster._api.send("GET", f"/apis/example.com/v1/{kind.lower()}s").accepted for kind in KINDS):
                break
            time.sleep(0.1)
        yield cluster


def servers_verdict(cluster, data, submission):
    metadata = dict(data["metadata"])
    namespace = metadata.pop("namespace", None) or submission.namespace
    is_namespaced = KINDS[data["kind"]][0] == "Namespaced"
    path = f"/apis/example.com/v1/{f'namespaces/{namespace}/' * is_namespaced}{data['kind'].lower()}s"
    data = data | {"metadata": metadata}
    if submission.server_side and "/" not in metadata["name"]:
        answer = cluster._api.send(
            "PATCH", f"{path}/{metadata['name']}?dryRun=All&fieldManager=helm&force=true", data, APPLY
        )
    else:
        answer = cluster._api.send("POST", f"{path}?dryRun=All", data)
    return "refused" if not answer.accepted else "ignored" if answer.names_unknown_field else "accepted"


@pytest.mark.parametrize("submission", [HELM3, HELM4], ids=["create", "apply"])
def test_metadata_is_judged_as_by_a_server_that_stores_the_definition(cluster, submission):
    submission = replace(
        submission, crds=tuple(documents(*(yaml.safe_dump(definition(kind)) for kind in KINDS))), validates=False
    )
    differences = []
    for kind, metadata, spec in CASES:
        [document] = documents(f"apiVersion: example.com/v1\nkind: {kind}\nmetadata: {{{metadata}}}\nspec: {{{spec}}}")
        found = cluster.judge([document], submission)
        outcomes = {violation.outcome for violation in found}
        ours = next((outcome for outcome in ("refused", "ignored") if outcome in outcomes), "accepted")
        if ours != (theirs := servers_verdict(cluster, document.data, submission)):
            differences.append((kind, metadata[:100], spec, ours, theirs))
        assert [violation.message for violation in found if "Lease" in violation.message] == []
    assert differences == []
