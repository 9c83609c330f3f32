from dataclasses import replace

import pytest

from tests.cluster.samples import ARGO, HELM3, HELM4, brief, hook, manifest

UNKNOWN_FIELD = manifest("ConfigMap", "dta: {a: b}")


def with_options(options, body):
    return manifest(
        "ConfigMap", body, metadata=f'name: a, annotations: {{argocd.argoproj.io/sync-options: "{options}"}}'
    )


def outcomes(violations):
    return [violation.outcome for violation in violations]


@pytest.mark.parametrize(("by", "outcome"), [(HELM3, "ignored"), (ARGO, "ignored"), (HELM4, "refused")])
def test_without_validation_an_old_server_drops_an_unknown_field_unless_it_applies(judge, by, outcome):
    assert outcomes(judge(UNKNOWN_FIELD, by=by, on="1.21")) == ["refused"]
    assert brief(judge(UNKNOWN_FIELD, by=replace(by, validates=False), on="1.21")) == [
        (outcome, "unknown-field", "dta")
    ]


def test_helm_validates_a_hook_even_with_validation_off(judge):
    unvalidated = replace(HELM3, validates=False)
    assert outcomes(judge(hook("pre-install", "dta: {a: b}"), by=unvalidated, on="1.21")) == ["refused"]


def test_an_object_can_switch_argo_cds_validation_off(judge):
    assert outcomes(judge(with_options("Prune=false, Validate=false", "dta: {a: b}"), by=ARGO, on="1.21")) == [
        "ignored"
    ]


@pytest.mark.parametrize(
    ("options", "expected"), [("Prune=false", ["refused"]), ("ServerSideApply=true", []), ("Replace=true", [])]
)
def test_a_large_object_can_avoid_argo_cds_copy_of_it(judge, options, expected):
    assert outcomes(judge(with_options(options, f"data: {{a: {'x' * 270_000}}}"), by=ARGO)) == expected
