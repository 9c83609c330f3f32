import base64
from dataclasses import replace

import pytest

from playground.request import File
from tests.support.cluster_objects import held, kube
from tests.support.engine import CONFIG_MAP, on_sample, spots

SERVICE = "service: {enabled: true}\n"
OWNED = {
    "labels": {"app.kubernetes.io/managed-by": "Helm"},
    "annotations": {"meta.helm.sh/release-name": "demo", "meta.helm.sh/release-namespace": "default"},
}
# As charts keep a generated password.
PASSWORD = """\
{{- $old := (lookup "v1" "Secret" .Release.Namespace "db").data }}
{{- if and .Release.IsUpgrade (not $old) }}{{ fail "PASSWORDS ERROR: give the current password" }}{{ end }}
apiVersion: v1
kind: Secret
metadata:
  name: db
data:
  password: {{ if $old }}{{ $old.password }}{{ else }}{{ randAlphaNum 16 | b64enc }}{{ end }}
"""
OBJECTS = held(
    kube("ConfigMap", "site", data={"motto": 'say "}}" \\ é\n'}),
    kube("ConfigMap", "other", metadata={"namespace": "elsewhere"}),
    kube("Deployment", "web", "apps/v1", spec={"replicas": 3, "big": 2000000}),
    kube("Node", "one"),
)
LOOKUPS = {
    '(lookup "v1" "ConfigMap" "default" "site").data.motto': 'say "}}" \\ é\n',
    '"site" | lookup "v1" "ConfigMap" .Release.Namespace | dig "metadata" "namespace" ""': "default",
    'lookup "v1" "ConfigMap" "default" "other" | len': "0",
    '(lookup "v1" "ConfigMap" "" "").items | len': "2",
    '(lookup "v1" "ConfigMap" "elsewhere" "").items | len': "1",
    '(lookup "v1" "Node" "ignored" "one").kind': "Node",
    'lookup "other.io/v1" "Node" "" "one" | len': "0",
    'eq (lookup "apps/v1" (print "Deploy" "ment") "default" "web").spec.replicas 3': "true",
    '(lookup "apps/v1" "Deployment" (lookup "v1" "ConfigMap" "" "site").metadata.namespace "web").spec.big': "2000000",
}


@pytest.mark.parametrize("helm", ["3.9", "3.19", "4.2"])
def test_lookup_finds_what_it_would_in_the_cluster(engine, helm):
    lines = "".join(f"  k{number}: {{{{ {call} | toString | quote }}}}\n" for number, call in enumerate(LOOKUPS))
    request = on_sample("", {"templates/found.yaml": CONFIG_MAP + lines}, cluster=OBJECTS, helm_version=helm)
    found = engine.evaluate(request).objects.by_name["ConfigMap/settings"].data["data"]
    assert list(found.values()) == list(LOOKUPS.values())


def test_an_error_after_a_lookup_keeps_its_place_and_its_words(engine):
    line = '  a: {{ lookup "v1" "Node" "" "one" | len }} {{ .Values.no.such }} {{ 1 }}\n'
    request = on_sample("", {"templates/found.yaml": CONFIG_MAP + line})
    with_objects, without = (engine.evaluate(replace(request, cluster=each)).render.error for each in (OBJECTS, ()))
    assert with_objects == without != ""


def test_an_upgrade_finds_the_installed_releases_password(engine):
    request = on_sample(
        "replicaCount: 2\n", {"templates/db.yaml": PASSWORD}, upgrade_from_values=(File("old.yaml", ""),)
    )
    report = engine.check(request)
    assert (report.verdict, report.findings, [each.object for each in report.diff]) == (
        "clean",
        (),
        ["Deployment/demo"],
    )


def test_argo_cd_looks_nothing_up(engine):
    template = CONFIG_MAP + '  a: "{{ lookup "v1" "Node" "" "one" | len }}"\n'
    request = on_sample("", {"templates/found.yaml": template}, cluster=OBJECTS, deployer="argocd")
    assert engine.evaluate(request).objects.by_name["ConfigMap/settings"].data["data"] == {"a": "0"}


def test_a_lookup_in_a_value_is_not_checked(engine):
    template = CONFIG_MAP + '  a: "{{ lookup "v1" "Node" "" "one" | len }}{{ tpl .Values.a . }}"\n'
    request = on_sample(
        """a: '{{ lookup "v1" "Node" "" "" | len }}'""", {"templates/a.yaml": template}, cluster=OBJECTS
    )
    assert engine.check(request).verdict == "unchecked"


def test_a_secret_that_a_lookup_copies_is_in_no_report(engine):
    template = (
        CONFIG_MAP
        + '  {{- $own := (lookup "v1" "Secret" "default" "db").data.password }}\n  "{{ b64dec $own }} ": {{ $own }}\n'
    )
    cluster = held(kube("Secret", "db", stringData={"password": "correct-horse"}))
    report = engine.check(on_sample("", {"templates/a.yaml": template}, cluster=cluster))
    assert report.verdict == "error"
    assert "correct-horse" not in str(report) and base64.b64encode(b"correct-horse").decode() not in str(report)


def test_helm_refuses_an_object_of_another_release(engine):
    metadata = OWNED | {"annotations": OWNED["annotations"] | {"meta.helm.sh/release-name": "other"}}
    request = on_sample(SERVICE, cluster=held(kube("Service", "demo", metadata=metadata)))
    assert engine.check(request).verdict == "unchecked"  # the name is only our guess
    [finding] = engine.check(replace(request, release="demo")).findings
    assert (finding.rule, finding.modelled, spots(finding)[0]) == ("foreign-object", True, "values.yaml:1")
    assert finding.tool_message == (
        'Unable to continue with install: Service "demo" in namespace "default" exists and cannot be imported into '
        'the current release: invalid ownership metadata; annotation validation error: key "meta.helm.sh/release-name" '
        'must equal "demo": current value is "other"'
    )


@pytest.mark.parametrize(
    ("metadata", "options"),
    [
        (OWNED, {}),
        ({"namespace": "elsewhere"}, {}),
        ({}, {"deployer": "flux"}),
        ({}, {"deployer": "argocd"}),
        ({}, {"upgrade_from_values": (File("old.yaml", SERVICE),)}),
        ({}, {"inputs": (File("a.sh", "helm install demo ./chart --take-ownership --set service.enabled=true"),)}),
    ],
)
def test_an_object_that_is_taken_over_or_not_in_the_way_is_no_fault(engine, metadata, options):
    request = on_sample(SERVICE, cluster=held(kube("Service", "demo", metadata=metadata)))
    assert engine.check(replace(request, **options)).verdict == "clean"
