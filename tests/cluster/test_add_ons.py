from dataclasses import replace

import pytest

from playground.request import File
from tests.support.cluster_objects import crd, custom_resource, held, stream
from tests.support.engine import faults, on_sample, spots

GROUP, CHART = "monitoring.coreos.com", "prometheus-operator-crds"
MONITOR = {"templates/monitor.yaml": custom_resource(f"{GROUP}/v1", "ServiceMonitor")}


def demanding(api):
    return f'{{{{ if not (.Capabilities.APIVersions.Has "{api}") }}}}{{{{ fail "Install it first." }}}}{{{{ end }}}}\n'


def listing(*apis):
    """A template that prints which of these the cluster has."""
    lines = [f'  a{number}: "{{{{ .Capabilities.APIVersions.Has "{api}" }}}}"' for number, api in enumerate(apis)]
    return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: seen\ndata:\n" + "\n".join(lines)


def seen(engine, *apis, files=None, values="", **options):
    request = on_sample(values, {"templates/seen.yaml": listing(*apis), **(files or {})}, **options)
    return [
        answer == "true" for answer in engine.evaluate(request).objects.by_name["ConfigMap/seen"].data["data"].values()
    ]


def add_ons(report):
    return {each.add_on: each.value for each in report.assumptions if each.add_on}


@pytest.fixture
def prometheus(mirror):
    mirror.publish(CHART, "1.0.0", crd("ServiceMonitor", GROUP, modes=["keep"]))
    mirror.publish(CHART, "2.0.0", crd("ServiceMonitor", GROUP, modes=["keep", "drop"]))
    return mirror


def test_the_newest_version_judges_and_a_fault_gets_its_line_and_a_fix(prometheus):
    request = on_sample("replicaCount: 2\nmode: dorp\n", MONITOR)
    report = prometheus.check(request)
    [finding] = report.findings
    assert (finding.severity, spots(finding)[0], add_ons(report)) == (
        "error",
        "values.yaml:2",
        {"prometheus-operator": "2.0.0"},
    )
    assert prometheus.check(prometheus.applied(request, finding.fixes[0])).verdict == "clean"


def test_a_misspelt_field_and_kind_are_mended_from_the_add_ons_schema(prometheus):
    template = MONITOR["templates/monitor.yaml"].replace("Monitor", "Monitr")
    [finding] = prometheus.check(on_sample("mode: drop\n", {"templates/monitor.yaml": template})).findings
    assert finding.rule == "unknown-kind" and "+kind: ServiceMonitor" in finding.fixes[0].patch
    template = MONITOR["templates/monitor.yaml"].replace("  mode: {{ .Values.mode }}", "  {{ toYaml .Values.spec }}")
    [finding] = prometheus.check(on_sample("spec:\n  mdoe: drop\n", {"templates/monitor.yaml": template})).findings
    assert "+  mode: drop" in finding.fixes[0].patch


def test_a_version_can_be_pinned_and_the_add_on_switched_off(prometheus):
    request = on_sample("mode: drop\n", MONITOR)
    pinned = prometheus.with_add_ons(request, "Prometheus-Operator=1.0.0")
    assert (pinned.verdict, add_ons(pinned)) == ("error", {"prometheus-operator": "1.0.0"})
    off = prometheus.with_add_ons(request, "prometheus-operator=off")
    assert (off.verdict, add_ons(off)) == ("unchecked", {})


@pytest.mark.parametrize(
    ("entry", "said"), [("prometheus-operator=9", "no version matching"), ("cert-manger", "Did you mean cert-manager")]
)
def test_a_mistaken_add_on_is_refused(prometheus, entry, said):
    [finding] = prometheus.with_add_ons(on_sample(""), entry).findings
    assert finding.rule == "bad-request" and said in finding.message


def test_any_chart_can_be_the_source_even_with_its_crds_behind_a_switch(mirror):
    template = f"{{{{ if .Values.installCRDs }}}}\n{stream(crd())}{{{{ end }}}}"
    source = mirror.publish(
        "lanterns", "3.0.0", files={"templates/crd.yaml": template, "values.yaml": "installCRDs: false"}
    )
    request = on_sample("mode: stedy\n", {"templates/lantern.yaml": custom_resource()})
    assert mirror.check(request).verdict == "unchecked"
    assert "steady" in mirror.with_add_ons(request, source).findings[0].fixes[0].patch


def test_an_add_on_that_is_published_as_a_release(mirror):
    route = crd("HTTPRoute", "gateway.networking.k8s.io")
    route["metadata"]["annotations"] = {"gateway.networking.k8s.io/bundle-version": "v1.6.1"}
    path = "/kubernetes-sigs/gateway-api/releases/latest/download/experimental-install.yaml"
    mirror.repository.routes[mirror.repository.path + path] = stream(route).encode()
    report = mirror.check(
        on_sample("mode: fast\n", {"templates/r.yaml": custom_resource("gateway.networking.k8s.io/v1", "HTTPRoute")})
    )
    assert (report.verdict, add_ons(report)) == ("error", {"gateway-api": "1.6.1"})


def test_an_api_that_the_newest_version_has_dropped_is_an_error_only_once_that_is_pinned(mirror):
    mirror.publish("external-secrets", "0.16.2", crd("ExternalSecret", "external-secrets.io", ("v1", "v1beta1")))
    mirror.publish("external-secrets", "2.0.0", crd("ExternalSecret", "external-secrets.io"))

    def request(version):
        return on_sample(
            "mode: steady\n", {"templates/s.yaml": custom_resource(f"external-secrets.io/{version}", "ExternalSecret")}
        )

    report = mirror.check(request("v1beta1"))
    assert (report.verdict, add_ons(report)) == ("clean", {"external-secrets": "0.16.2"})
    assert mirror.check(request("v1alpha1")).verdict == "unchecked"
    assert mirror.with_add_ons(request("v1beta1"), "external-secrets=2.0.0").findings[0].rule == "removed-api"


def test_an_add_on_out_of_reach_leaves_its_objects_unchecked_and_hides_no_error(engine):
    chart = {"templates/monitor.yaml": demanding(f"{GROUP}/v1") + MONITOR["templates/monitor.yaml"]}
    report = engine.check(on_sample("mode: drop\npodLabels: {a: b c}\n", chart))
    assert [each.rule for each in report.findings] == ["invalid-value", "not-checked"]
    assert report.status == "incomplete" and "PLAYGROUND_OFFLINE" in report.findings[1].message


def test_a_given_crd_counts_before_the_add_ons_and_before_one_in_crds(prometheus):
    own = held(crd("ServiceMonitor", GROUP, modes=["mine"]))
    chart = MONITOR | {"crds/monitor.yaml": stream(crd("ServiceMonitor", GROUP))}
    assert prometheus.check(on_sample("mode: mine\n", MONITOR, cluster=own)).verdict == "clean"
    assert prometheus.check(on_sample("mode: mine\n", chart, cluster=own)).verdict == "clean"
    assert prometheus.check(on_sample("mode: mine\n", chart, cluster=own, deployer="argocd")).verdict == "error"
    assert prometheus.repository.requests == []


def test_a_release_that_installs_the_add_on_is_judged_without_it(prometheus):
    request = on_sample("mode: steady\n", MONITOR | {"templates/crd.yaml": stream(crd("ServiceMonitor", GROUP))})
    assert "not installed first" in faults(prometheus.check(request))[0].message
    assert prometheus.check(replace(request, upgrade_from_values=request.inputs)).verdict == "clean"
    assert prometheus.repository.requests == []


def test_a_chart_gets_the_apis_of_add_ons_and_no_others(engine):
    given = ["cert-manager.io/v1/Certificate", "lights.example.com/v1"]
    withheld = [
        "cert-manager.io/v1alpha2",
        "lights.example.com/v1beta1",
        "route.openshift.io/v1",
        "networking.k8s.io/v1beta1",
    ]
    assert seen(engine, *given, *withheld) == [True] * 2 + [False] * 4
    assert seen(engine, *given, add_ons=("cert-manager=off",)) == [False, True]
    assert seen(engine, *given, add_ons=("all=off",), api_versions=("a.b/v1,lights.example.com/v1",)) == [False, True]
    assert seen(engine, *withheld[:2], cluster=held(crd(versions=["v1beta1"]))) == [False, True]


def test_a_chart_gets_the_api_of_its_own_crd_only_while_it_does_not_install_that(engine):
    files = {"templates/crd.yaml": f"{{{{ if .Values.crds }}}}\n{stream(crd())}{{{{ end }}}}"}
    answers = [seen(engine, "lights.example.com/v1", files=files, values=f"crds: {on}") for on in ("true", "false")]
    assert answers == [[False], [True]]


def test_a_charts_refusal_is_an_error_once_it_is_known_what_the_cluster_has(engine):
    request = on_sample("", {"templates/a.yaml": demanding("lights.example.com/v1")})
    assert add_ons(engine.check(request)) == {"lights.example.com": ""}
    assert engine.check(replace(request, add_ons=("lights.example.com=off",))).verdict == "error"
    request = on_sample("", {"templates/a.yaml": demanding("route.openshift.io/v1")})
    assert engine.check(request).verdict == "unchecked"
    command = File("deploy.sh", "helm template demo ./chart -a route.openshift.io/v1")
    assert engine.check(replace(request, inputs=(command,))).verdict == "clean"
