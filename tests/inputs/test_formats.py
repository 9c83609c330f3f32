import pytest

from tests.support.engine import on_sample
from tests.support.pastes import read

SKAFFOLD = "apiVersion: skaffold/v4beta6\nkind: Config\nmetadata: {name: a}\ndeploy: {helm: {releases: []}}\n"
WORKFLOW = "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps: [{run: make}]\n"


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        ("paste", SKAFFOLD, "Skaffold"),
        ("paste", "name = 'a'\nk8s_yaml(helm('./chart'))\n", "Tiltfile"),
        ("app/fleet.yaml", "helm:\n  chart: a\n  values: {a: 1}\n", "Fleet"),
        ("paste", "defaultNamespace: a\nhelm:\n  chart: a\n", "Fleet"),
        ("paste", 'import * as k8s from "@pulumi/kubernetes";\nnew k8s.helm.v3.Release("a", {});\n', "Pulumi"),
        ("helmwave.yml", "releases:\n  - name: a\n    chart: b/c\n", "Helmwave"),
        ("paste", "apiVersion: helm.crossplane.io/v1beta1\nkind: Release\nmetadata: {name: a}\n", "Crossplane"),
        ("paste", "- hosts: all\n  tasks:\n    - shell: helm install a b/c\n", "from a shell"),
        ("paste", "apiVersion: v2\nname: a\nversion: 1.0.0\n", "chart's metadata"),
        ("paste", "apiVersion: v1\nkind: Service\nmetadata:\n  name: {{ .Values.name }}\n", "chart's template"),
        ("paste", WORKFLOW, "GitHub workflow"),
        ("paste", "a: ENC[AES256_GCM,data:x]\nsops:\n  mac: ENC[AES256_GCM,data:y]\n", "SOPS"),
        ("paste", "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\nnodes: []\n", "configuration"),
        ("paste", "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\n", "Kubernetes objects"),
    ],
)
def test_a_format_that_is_not_read_is_named_and_gives_no_values(name, text, title):
    release = read({name: text})
    named = [*(gap.message for gap in release.gaps), *([release.refusal.message] if release.refusal else [])]
    assert release.values == {} and not release.problems and title in " ".join(named)


@pytest.mark.parametrize(
    "text",
    [
        "releases:\n  - name: a\n    chart: b\nimage: c\n",
        "helm:\n  chart: a\n",
        "apiVersion: apps/v1\nkind: Deployment\nreplicas: 1\n",
        "services:\n  web: {image: a}\n",
        "name: a\nversion: 1\njobs: {a: {}}\n",
        "script: |\n  import pulumi\n",
    ],
)
def test_values_that_resemble_one_are_values(text):
    assert read(text).syntax == "values" and read(text).values


def test_beside_values_it_is_left_out_and_a_command_may_still_name_it():
    release = read({"values.yaml": "a: 1\n", "ci.yaml": WORKFLOW})
    assert release.values == {"a": 1} and release.problems[0].leaves_input_unread
    assert "jobs" in read({"run.sh": "helm install a b/c -f ci.yaml", "ci.yaml": WORKFLOW}).values


def test_alone_it_is_unchecked_and_nothing_is_rendered(engine):
    report = engine.check(on_sample(SKAFFOLD))
    assert (report.verdict, report.diff) == ("unchecked", ())
    assert ["Skaffold" in each.message and not each.fixes for each in report.findings] == [True]
