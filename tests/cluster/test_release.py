import base64
import random
from dataclasses import replace

import pytest

from playground.manifests.document import Document
from tests.cluster.samples import ARGO, FLUX3, FLUX4, HELM3, HELM4, brief, hook, manifest, service, workload


@pytest.mark.parametrize(("by", "outcome"), [(HELM3, "tolerated"), (ARGO, "tolerated"), (FLUX3, "refused")])
def test_only_flux_refuses_a_repeated_key(judge, by, outcome):
    [found] = judge(manifest("ConfigMap", "data:\n  size: a\n  size: a"), by=by)
    assert brief([found]) == [(outcome, "duplicate-key", "data.size")]
    assert found.message.endswith('line 6: mapping key "size" already defined at line 5')


@pytest.mark.parametrize(("by", "outcome"), [(FLUX3, "tolerated"), (FLUX4, "refused")])
def test_flux_post_renders_hooks_only_with_helm_4(judge, by, outcome):
    assert brief(judge(hook("pre-install", "data: {a: b, a: c}"), by=by)) == [(outcome, "duplicate-key", "data.a")]


def test_flux_reads_yes_as_a_string(judge):
    as_text, as_flag = manifest("ConfigMap", "data: {debug: yes}"), workload(spec="paused: yes")
    assert brief(judge(as_text, as_flag)) == [("refused", "type", "data.debug")]
    assert brief(judge(as_text, as_flag, by=FLUX3)) == [("refused", "type", "spec.paused")]


@pytest.mark.parametrize(
    ("by", "outcome", "words"),
    [
        (HELM3, "refused", 'configmaps "demo" already exists'),
        (HELM4, "ignored", "already exists"),
        (FLUX4, "refused", "already registered id: ConfigMap.v1.[noGrp]/demo.[noNs]"),
        (ARGO, "ignored", "RepeatedResourceWarning"),
    ],
)
def test_a_repeated_object_names_its_twin(judge, by, outcome, words):
    [found] = judge(manifest("ConfigMap", "data: {a: first}"), manifest("ConfigMap", "data: {a: second}"), by=by)
    assert (found.kind, found.outcome) == ("duplicate-object", outcome)
    assert words in found.message
    assert "first" in found.twin.text and "second" in found.document.text


def test_objects_in_other_namespaces_and_hooks_are_no_repeats(judge):
    elsewhere = manifest("ConfigMap", metadata="name: demo, namespace: other")
    assert not judge(manifest("ConfigMap"), elsewhere, hook("pre-install", ""))


@pytest.mark.parametrize(
    ("names", "by", "outcomes"),
    [
        ("post-install", HELM3, ["refused"]),
        ("pre-upgrade", HELM3, ["tolerated"]),
        ("pre-upgrade", ARGO, ["refused"]),
        ("test", HELM3, ["tolerated"]),
        ("pre-rollback", ARGO, []),
        ("pre-install", replace(HELM3, run_hooks=False), []),
    ],
)
def test_a_bad_hook_matters_when_it_fires(judge, names, by, outcomes):
    assert [found.outcome for found in judge(hook(names), by=by)] == outcomes


def test_an_unknown_hook_loses_the_object(judge):
    assert judge(hook("preinstall")) == []  # Helm leaves it out, which the rule dropped-hook reports


def test_two_services_cannot_share_a_node_port(judge):
    spec = "type: NodePort, ports: [{port: 80, nodePort: 30080}]"
    [found] = judge(service(spec, "first"), service(spec, "second"))
    assert (found.document.name, found.twin.name) == ("second", "first")
    assert "already allocated" in found.message


def noise(name, size):
    content = base64.b64encode(random.Random(name).randbytes(size)).decode()
    return manifest("Secret", f"data: {{a: {content}}}", metadata=f"name: {name}")


def test_a_release_must_fit_helms_secret(judge):
    halves = noise("a", 450_000), noise("b", 450_000)
    assert not judge(halves[0])
    assert [found.kind for found in judge(*halves)] == ["release-too-large"]
    assert not judge(*halves, by=replace(ARGO, server_side=True))


def test_a_client_side_apply_must_fit_an_annotation(judge):
    assert brief(judge(noise("a", 300_000), by=ARGO)) == [("refused", "invalid", "metadata.annotations")]


def test_a_remembered_verdict_names_the_document_that_was_asked_about(clusters):
    for source in ("one.yaml", "two.yaml"):
        document = Document(source, workload(spec="replicas: -1"))
        assert [found.document for found in clusters.get("1.34").judge([document], HELM3)] == [document]
