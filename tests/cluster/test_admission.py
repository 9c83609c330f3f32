"""Policies, limit ranges and quotas. Each cluster costs a server's start, so most of these tests share one."""

import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from playground.cluster import Contents, release_replica
from playground.cluster.admission.quotas import amount
from playground.cluster.crds.definitions import definitions_in
from playground.manifests.kube_object import objects_in
from tests.cluster.samples import HELM3, brief, documents, manifest, service, workload
from tests.support.cluster_objects import ADMISSION, crd, held, kube, namespace, policy, rule, stream
from tests.support.engine import on_sample, spots
from tests.support.stack import eventually

DEPLOYMENTS = rule("apps", "deployments")
IN_TEAM, IN_RANGED = {"namespace": "team"}, {"namespace": "ranged"}
LIMITS = {"type": "Container", "max": {"memory": "1Gi"}, "default": {"memory": "100Mi"}}
OBJECTS = [
    kube("Namespace", "apps", metadata={"labels": {"tier": "gold"}}),
    kube("ConfigMap", "most", metadata={"namespace": "policies"}, data={"replicas": "20"}),
    *policy(
        "few-replicas",
        DEPLOYMENTS,
        "object.spec.replicas <= int(params.data.replicas)",
        binding={"paramRef": {"name": "most", "namespace": "policies", "parameterNotFoundAction": "Deny"}},
        paramKind={"apiVersion": "v1", "kind": "ConfigMap"},
    ),
    *policy("never-shrink", rule("apps", "deployments", ["UPDATE"]), "object.spec.replicas >= oldObject.spec.replicas"),
    *policy(
        "no-host",
        rule("", "pods"),
        "!has(object.spec.hostname)",
        binding={"matchResources": {"namespaceSelector": {"matchLabels": {"tier": "gold"}}}},
    ),
    *policy("named", rule("", "services"), "object.metadata.name != namespaceObject.metadata.name", ["Warn"]),
    *policy("calm", rule("lights.example.com", "lanterns"), "object.spec.mode == 'steady'"),
    kube("LimitRange", "range", metadata=IN_RANGED, spec={"limits": [LIMITS]}),
    kube("LimitRange", "range", metadata=IN_TEAM, spec={"limits": [LIMITS]}),
    kube(
        "ResourceQuota",
        "team",
        metadata=IN_TEAM,
        spec={"hard": {"limits.memory": "1000Mi", "services": "1"}},
        status={"used": {"limits.memory": "400Mi"}},
    ),
]
MEMORY = "resources: {{{}: {{memory: {}}}}}"


@pytest.fixture(scope="module")
def admit(clusters):
    contents = Contents(objects_in(documents(stream(*OBJECTS))), definitions_in(documents(stream(crd()))))

    def admit(*texts, to="apps", installed=None):
        own = replace(contents, installed=installed and documents(*installed))
        return clusters.get("1.34").judge(documents(*texts), replace(HELM3, namespace=to), own)

    yield admit
    release_replica()


def replicas(count):
    return workload(spec=f"replicas: {count}")


def test_a_policy_judges_with_its_parameters(admit):
    assert admit(replicas(20)) == []
    [found] = admit(replicas(21))
    assert brief([found]) == [("refused", "policy", "spec.replicas")]
    assert "ValidatingAdmissionPolicy 'few-replicas' with binding 'few-replicas' denied request" in found.message


def test_a_policy_on_pods_lets_the_workload_in_and_follows_the_namespaces_labels(admit):
    assert brief(admit(workload(pod="hostname: a"))) == [("ignored", "policy", "spec.template.spec.hostname")]


def test_a_policy_may_only_warn_and_sees_the_real_namespace(admit):
    assert brief(admit(service("ports: [{port: 80}]", name="apps"))) == [("tolerated", "policy", "metadata.name")]


def test_on_an_upgrade_a_policy_sees_the_installed_object(admit):
    assert admit(replicas(3), installed=[replicas(2)]) == []
    assert "never-shrink" in admit(replicas(1), installed=[replicas(2)])[0].message


def test_a_limit_range_refuses_pods_by_its_bounds_and_by_its_defaults(admit):
    assert admit(workload(MEMORY.format("limits", "1Gi"), "hostname: a"), to="ranged") == []
    for asked in (MEMORY.format("limits", "2Gi"), MEMORY.format("requests", "200Mi")):
        assert brief(admit(workload(asked), to="ranged")) == [("ignored", "limit-range", "spec.template.spec")]


def test_a_quota_counts_every_replica_with_its_defaults_on_top_of_what_is_used(admit):
    assert admit(replicas(3), to="team") == []
    [found] = admit(replicas(5), to="team")
    assert (found.outcome, found.kind) == ("ignored", "quota")
    assert found.detail.startswith("only 3 of 5 fit: exceeded quota: team, requested: limits.memory=200Mi")
    assert found.message.startswith('pods "demo-0" is forbidden')


def test_a_quota_gets_back_what_the_installed_release_uses(admit):
    assert admit(replicas(5), to="team", installed=[replicas(2)]) == []
    assert "only 5 of 6 fit" in admit(replicas(6), to="team", installed=[replicas(2)])[0].detail


def test_a_quota_refuses_an_object_of_the_release_itself(admit):
    services = [service(f"type: NodePort, ports: [{{port: 80, nodePort: 3008{n}}}]", f"s{n}") for n in range(2)]
    [found] = admit(*services, to="team")
    assert (found.outcome, found.kind, found.document.name) == ("refused", "quota", "s1")


def test_a_policy_judges_a_custom_resource(admit):
    lantern = manifest("Lantern", "spec: {mode: blinking}", "lights.example.com/v1")
    assert brief(admit(lantern)) == [("refused", "policy", "spec.mode")]


@pytest.mark.parametrize(
    ("text", "number"), [("1Ki", 1024), ("1500m", 1.5), ("2e3", 2000), ("3E", 3 * 10**18), (4, 4), ("x", 0)]
)
def test_quantities_are_read_as_kubernetes_reads_them(text, number):
    assert amount(text) == number


def webhook(name, matching, **fields):
    return kube("ValidatingWebhookConfiguration", name, ADMISSION, webhooks=[{"rules": [matching], **fields}])


@pytest.mark.parametrize(
    ("objects", "named"),
    [
        ([webhook("guard", rule("", "pods"))], "ValidatingWebhookConfiguration guard"),
        ([kube("ClusterPolicy", "labels", "kyverno.io/v1")], "Kyverno's ClusterPolicy labels"),
        (
            [kube("K8sRequiredLabels", "team", "constraints.gatekeeper.sh/v1beta1")],
            "Gatekeeper's K8sRequiredLabels team",
        ),
        (policy("who", DEPLOYMENTS, "request.userInfo.username == 'ci'"), "who (it depends on who deploys)"),
        (policy("lost", DEPLOYMENTS, "true")[1:], "lost (only its binding was given)"),
        (OBJECTS[2:4], "its parameter, a ConfigMap, was not given"),
    ],
)
def test_admission_that_was_not_run_is_named_and_never_clean(engine, objects, named):
    report = engine.check(on_sample("", cluster=held(*objects)))
    assert report.verdict == "unchecked" and named in report.findings[0].message


def test_admission_that_the_release_never_meets_is_not_named(engine):
    elsewhere = webhook("mesh", rule("", "pods"), namespaceSelector={"matchLabels": {"mesh": "on"}})
    objects = (
        webhook("certificates", rule("cert-manager.io", "*")),
        elsewhere,
        namespace("default"),
        *policy("a", rule("batch", "jobs"), "false"),
    )
    assert engine.check(on_sample("", cluster=held(*objects))).verdict == "clean"


def kyverno(exclude=None, **resources):
    own = {"match": {"any": [{"resources": resources}]}, "exclude": exclude}
    return kube("ClusterPolicy", "own", "kyverno.io/v1", spec={"rules": [own]})


def gatekeeper(kind, **match):
    match["kinds"] = [{"apiGroups": ["*"], "kinds": [kind]}]
    return kube("Labels", "own", "constraints.gatekeeper.sh/v1beta1", spec={"match": match})


def mutating(expression):
    spec = {"matchConstraints": {"resourceRules": [DEPLOYMENTS]}, "matchConditions": [{"expression": expression}]}
    return kube("MutatingAdmissionPolicy", "own", ADMISSION, spec=spec)


TEMPLATE = kube("ConstraintTemplate", "labels", "templates.gatekeeper.sh/v1")


@pytest.mark.parametrize(
    ("objects", "reaches"),
    [
        ([kyverno(kinds=["v1/Pod"], names=["other-*"])], True),  # a pod's name is not known
        ([kyverno(kinds=["ReplicaSet"], namespaces=["def*"])], True),
        ([kyverno(kinds=["Pod"], namespaces=["${TEAM}"], namespaceSelector={"matchLabels": {"a": "b"}})], True),
        ([kyverno({"any": [{"resources": {"namespaces": ["default"], "names": ["a"]}}]}, kinds=["*"])], True),
        ([kyverno(kinds=["batch/*/Job"])], False),
        ([kyverno(kinds=["Deployment"], names=["other-*"])], False),
        ([kyverno(kinds=["Pod"], namespaces=["shop"])], False),
        ([kyverno(kinds=["Pod"], selector={"matchLabels": {"made-by": "other"}})], False),
        ([kyverno({"any": [{"resources": {"namespaces": ["default"]}}]}, kinds=["*"])], False),
        ([TEMPLATE], True),
        ([TEMPLATE, gatekeeper("Pod")], True),
        ([TEMPLATE, gatekeeper("CronJob")], False),
        ([gatekeeper("Pod", excludedNamespaces=["def*"])], False),
        ([mutating("object.metadata.name == 'other' || true")], True),
        ([mutating("object.metadata.name == 'other'")], False),
        ([webhook("own", rule("", "pods/*"), namespaceSelector={"matchLabels": {"a": "b"}})], True),
    ],
)
def test_admission_that_cannot_be_run_counts_where_its_rules_may_reach(engine, objects, reaches):
    violations = engine.evaluate(on_sample("", cluster=held(*objects))).violations
    assert [each.kind for each in violations] == ["not-checked"] * reaches


def test_one_visitors_cluster_never_changes_anothers_verdict_and_is_gone_with_the_check(engine, clusters_folder):
    """All deploy to one namespace at once, and give their objects the same names."""
    release_replica()
    finished = threading.Event()

    def check(*objects):
        values = f"replicaCount: 4\npodLabels: {{run: r{uuid.uuid4().hex}}}\n"  # so that no cache answers
        return engine.check(on_sample(values, cluster=held(*objects), namespace="shop"))

    def meanwhile(*objects):
        verdicts = set()
        while not finished.wait(0.3):
            verdicts.add(tuple(each.rule for each in check(*objects).findings))
        return verdicts

    quota = kube("ResourceQuota", "own", spec={"hard": {"pods": "2"}})
    with ThreadPoolExecutor(4) as pool:
        plain, restricted = pool.submit(meanwhile), pool.submit(meanwhile, namespace(enforce="restricted"))
        denied = pool.submit(check, *policy("own", DEPLOYMENTS, "object.spec.replicas < 4"))
        limited = pool.submit(check, quota, *policy("own", DEPLOYMENTS, "object.spec.replicas == 4 || true"))
        try:
            reports = denied.result(), limited.result()
        finally:
            finished.set()
    assert [[(each.rule, spots(each)[0]) for each in report.findings] for report in reports] == [
        [("admission-policy", "values.yaml:1")],
        [("namespace-limit", "values.yaml:1")],
    ]
    assert (plain.result(), restricted.result()) == ({()}, {("pod-security",)})
    assert eventually(lambda: not list(clusters_folder.glob("*-*.sock")), seconds=5)
