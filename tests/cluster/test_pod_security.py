from dataclasses import replace

import pytest

from playground.cluster import Contents
from playground.manifests.kube_object import objects_in
from tests.cluster.samples import APP, HELM3, POD, brief, documents, manifest, workload
from tests.support.cluster_objects import held, namespace, stream
from tests.support.engine import faults, on_sample, spots

RESTRICTED = held(namespace(enforce="restricted"))
HARDENED = (
    "securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, "
    "seccompProfile: {type: RuntimeDefault}}\n"
)


def job(pod="", container="", kind="Job"):
    """A template with these lines in its pod and in its container."""
    return {
        "templates/job.yaml": f"""\
apiVersion: batch/v1
kind: {kind}
metadata:
  name: job
spec:
  template:
    spec:
      restartPolicy: Never
      {pod}
      containers:
        - name: job
          image: job
          {container}
"""
    }


def judged(clusters, text, on="1.34", **levels):
    contents = Contents(objects_in(documents(stream(namespace("apps", **levels)))))
    return clusters.get(on).judge(documents(text), HELM3, contents)


@pytest.mark.parametrize(
    ("written", "field"),
    [
        ({"pod": "hostPID: true"}, f"{POD}.hostPID"),
        ({"pod": "volumes: [{name: a, hostPath: {path: /a, type: Directory}}]"}, f"{POD}.volumes[0].hostPath"),
        (
            {"pod": "securityContext: {sysctls: [{name: kernel.msgmax, value: '1'}]}"},
            f"{POD}.securityContext.sysctls[0].name",
        ),
        ({"container": "securityContext: {privileged: true}"}, f"{APP}.securityContext.privileged"),
        (
            {"container": "securityContext: {capabilities: {add: [CHOWN, NET_ADMIN]}}"},
            f"{APP}.securityContext.capabilities.add[1]",
        ),
        (
            {"container": "securityContext: {seccompProfile: {type: Unconfined}}"},
            f"{APP}.securityContext.seccompProfile.type",
        ),
        ({"container": "ports: [{containerPort: 80, hostPort: 80}]"}, f"{APP}.ports[0].hostPort"),
    ],
)
def test_what_a_level_forbids_is_blamed_on_its_field(clusters, written, field):
    assert brief(judged(clusters, workload(**written), enforce="baseline")) == [("ignored", "pod-security", field)]


def test_a_pod_is_refused_itself_and_a_warn_label_only_warns(clusters):
    pod = manifest("Pod", "spec: {hostPID: true, containers: [{name: a, image: a}]}")
    assert brief(judged(clusters, pod, enforce="baseline")) == [("refused", "pod-security", "spec.hostPID")]
    assert brief(judged(clusters, pod, warn="baseline")) == [("tolerated", "pod-security", "spec.hostPID")]
    assert judged(clusters, pod, enforce="privileged", audit="restricted") == []


def test_the_version_label_and_the_servers_version_count(clusters):
    [old] = judged(clusters, workload(), enforce="restricted", enforce_version="v1.18")
    [new] = judged(clusters, workload(), on="1.25", enforce="restricted")
    assert ("seccompProfile" in old.detail, "seccompProfile" in new.detail) == (False, True)
    assert brief(judged(clusters, workload(), on="1.21", enforce="restricted")) == [
        ("tolerated", "not-checked", "spec.template")
    ]


def test_the_pods_of_cron_jobs_and_stateful_sets_are_judged(clusters):
    pod = "{spec: {hostIPC: true, restartPolicy: Never, containers: [{name: a, image: a}]}}"
    cron = manifest("CronJob", f"spec: {{schedule: '@daily', jobTemplate: {{spec: {{template: {pod}}}}}}}", "batch/v1")
    assert brief(judged(clusters, cron, enforce="baseline"))[0][2] == f"spec.jobTemplate.{POD}.hostIPC"
    claim = "{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
    claims = f"volumeClaimTemplates: [{{metadata: {{name: data}}, spec: {claim}}}]"
    mounting = workload("volumeMounts: [{name: data, mountPath: /d}]", spec=claims, kind="StatefulSet")
    assert judged(clusters, mounting, enforce="baseline") == []


@pytest.mark.parametrize(
    ("chart", "values"),
    [
        (
            job(
                "securityContext: {{ toJson .Values.job.podSecurityContext }}",
                "securityContext: {{ toJson .Values.job.containerSecurityContext }}",
            ),
            "job: {podSecurityContext: {}, containerSecurityContext: {}}",
        ),
        (
            job(
                container="{{ if .Values.jobSecurityContext.enabled }}"
                'securityContext: {{ omit .Values.jobSecurityContext "enabled" | toJson }}{{ end }}'
            ),
            "jobSecurityContext: {enabled: false}",
        ),
        (
            job(
                container='securityContext: {{ .Values.jobSecurityContext | default (dict "runAsUser" 1000) | toJson }}'
            ),
            "",
        ),
    ],
    ids=["two sections", "behind a switch", "with a fallback"],
)
def test_one_fix_hardens_every_workload_through_the_charts_own_values(engine, chart, values):
    defaults = engine.evaluate(on_sample("")).chart.file("values.yaml").text
    request = on_sample("replicaCount: 2\n", chart | {"values.yaml": f"{defaults}{values}\n"}, cluster=RESTRICTED)
    before = engine.evaluate(request).objects.by_name["Job/job"].text
    for _ in range(2):
        for finding in faults(engine.check(request))[:1]:
            assert (finding.severity, finding.fixes[0].target) == ("warning", "input")
            assert "is accepted, but Pod Security will refuse its pods" in finding.message
            request = engine.applied(request, finding.fixes[0])
    assert engine.check(request).verdict == "clean"
    assert ("1000" in engine.evaluate(request).objects.by_name["Job/job"].text) == ("1000" in before)


def test_no_fix_reverses_what_the_user_wrote(engine):
    [finding] = engine.check(on_sample("securityContext:\n  runAsNonRoot: false\n", pod_security="restricted")).findings
    assert (finding.fixes, spots(finding)[0]) == ((), "values.yaml:2")


def test_where_no_value_reaches_the_pod_the_template_is_blamed(engine):
    [finding] = engine.check(on_sample(HARDENED, job(), cluster=RESTRICTED)).findings
    assert (finding.culprit, finding.fixes) == ("chart", ())
    assert spots(finding)[0] == "chart/templates/job.yaml:11"


def test_a_forbidden_value_is_blamed_on_its_line(engine):
    request = on_sample(
        HARDENED + "network: true\n", job("hostNetwork: {{ .Values.network }}"), pod_security="baseline"
    )
    [finding] = engine.check(request).findings
    assert (finding.rule, spots(finding)[0], finding.fixes) == ("pod-security", "values.yaml:2", ())


def test_another_namespaces_level_does_not_count_and_the_report_says_so(engine):
    report = engine.check(replace(on_sample("", cluster=RESTRICTED), namespace="other"))
    assert report.verdict == "clean"
    assert any("other, is not among them" in each.message for each in report.assumptions)
