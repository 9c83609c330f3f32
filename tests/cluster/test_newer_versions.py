from dataclasses import replace

import pytest

from tests.cluster.samples import APP, HELM3, HELM4, POD, brief, manifest, workload

POLICY = manifest("MutatingAdmissionPolicyBinding", "spec: {policyName: a}", "admissionregistration.k8s.io/v1")


def ahead(submission):
    return replace(submission, kube_minor=99)


@pytest.mark.parametrize("by", [HELM3, HELM4])
@pytest.mark.parametrize(
    ("text", "field"),
    [
        (POLICY, "apiVersion"),
        (manifest("Workload", api="scheduling.k8s.io/v1alpha7"), "apiVersion"),
        (workload(pod="workloadRef: {name: a}"), f"{POD}.workloadRef"),
        (workload("imagePullPolicy: OnDemand"), f"{APP}.imagePullPolicy"),
    ],
)
def test_what_may_be_newer_than_the_server_is_not_checked(judge, by, text, field):
    assert judge(text, by=by)[0].outcome != "tolerated"
    assert brief(judge(text, by=ahead(by))) == [("tolerated", "not-checked", field)]


@pytest.mark.parametrize(
    "text",
    [
        manifest("PodDisruptionBudget", api="policy/v1beta1"),
        manifest("PodSecurityPolicy", api="policy/v1beta1"),
        manifest("Ingress", api="extensions/v1beta1"),
        manifest("Configmap"),
        workload(pod="hostnetwork: true"),
        workload("imagePullPolicy: always"),
        workload("ports: [{containerPort: 99999}]", pod="workloadRef: {name: a}"),
    ],
)
def test_a_removed_api_a_slip_and_any_other_fault_stay_errors(judge, text):
    assert [each.outcome for each in judge(text, by=ahead(HELM4))].count("refused") == 1
