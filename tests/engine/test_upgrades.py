"""What an upgrade deletes, and upgrades that cannot be tried."""

import pytest

from playground.request import File
from tests.support.engine import faults, on_sample, spots

SPECS = {
    "PersistentVolumeClaim": "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}",
    "Namespace": "",
    "ConfigMap": "",
}
DEFINITION = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: lanterns.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Lantern, plural: lanterns}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
"""
KEEP, NO_PRUNING = "helm.sh/resource-policy: keep", "argocd.argoproj.io/sync-options: Prune=false"


def manifest(kind="PersistentVolumeClaim", metadata=""):
    return f"apiVersion: v1\nkind: {kind}\nmetadata: {{name: data, {metadata} }}\n{SPECS[kind]}\n"


def upgrade(engine, template, new, old, **options):
    chart = {"templates/data.yaml": template}
    return engine.check(on_sample(new, chart, upgrade_from_values=(File("old", old),), **options))


def switching_off(engine, text, **options):
    template = f"{{{{- if .Values.stored }}}}\n{text}{{{{- end }}}}\n"
    return upgrade(engine, template, "replicaCount: 2\nstored: false\n", "stored: true\n", **options)


@pytest.mark.parametrize("text", [manifest(), manifest("Namespace"), DEFINITION], ids=["claim", "namespace", "CRD"])
def test_deleting_data_is_a_warning_at_the_value_that_does_it(engine, text):
    (finding,) = faults(switching_off(engine, text))
    assert (finding.rule, finding.severity, spots(finding)) == ("object-deleted", "warning", ["values.yaml:2"])
    assert finding.message.startswith("Data is lost")


@pytest.mark.parametrize(
    ("text", "deployer", "verdict"),
    [
        (manifest("ConfigMap"), "helm3", "clean"),
        (manifest(metadata=f"annotations: {{{KEEP}}}"), "helm3", "clean"),
        (manifest(metadata="annotations: {helm.sh/hook: pre-install}"), "helm3", "clean"),
        (manifest(metadata=f"annotations: {{{KEEP}}}"), "argocd", "warning"),
        (manifest(metadata=f"annotations: {{{NO_PRUNING}}}"), "argocd", "clean"),
        (DEFINITION, "argocd", "clean"),
    ],
)
def test_each_deployer_has_its_own_way_of_keeping(engine, text, deployer, verdict):
    assert switching_off(engine, text, deployer=deployer).verdict == verdict


def test_a_claim_that_moves_is_deleted(engine):
    template = manifest(metadata="namespace: {{ .Values.home | default .Release.Namespace }}")
    (finding,) = faults(upgrade(engine, template, "home: storage\n", ""))
    assert "in default (an empty one is made in storage)" in finding.message and spots(finding) == ["values.yaml:1"]
    assert upgrade(engine, template, "home: storage\n", "home: storage\n").verdict == "clean"


def test_what_follows_its_release_to_another_namespace_is_made_anew_and_not_changed(engine):
    template = manifest().replace("1Gi", "{{ .Values.size }}") + "---\n" + manifest("Namespace")
    command = "helm upgrade demo ./chart --namespace {} --set size={}"

    def rules(namespace):
        report = upgrade(engine, template, command.format(namespace, "1Gi"), command.format("old", "2Gi"))
        return [(each.rule, "Namespace/data" in each.message) for each in faults(report)]

    assert rules("old") == [("immutable-field", False)]
    assert rules("new") == [("object-deleted", False)]


def test_an_unread_file_of_the_installed_side_leaves_the_upgrade_unchecked(engine):
    report = upgrade(engine, "", "replicaCount: 2\n", "helm install demo ./chart -f live.yaml")
    assert (report.verdict, report.coverage.read) == ("unchecked", "part")
    assert report.findings[0].message.startswith("In the installed release: `live.yaml`")
