import pytest

from playground.charts.reference import ChartReference
from playground.inputs.release import Put
from tests.support.pastes import moved, read, repaired

CHART = (
    "  chart:\n    spec:\n      chart: web\n      version: 1.10\n      sourceRef: {kind: HelmRepository, name: ex}\n"
)


def manifest(api, kind, body, name="ex"):
    return f"---\napiVersion: {api}\nkind: {kind}\nmetadata:\n  name: {name}\n{body}"


def helm_release(spec):
    return manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "spec:\n" + spec, "app")


def source(kind, spec):
    return manifest("source.toolkit.fluxcd.io/v1", kind, f"spec: {spec}\n")


def application(helm, where="repoURL: r.io/charts\n    chart: web\n    targetRevision: 1.10"):
    return manifest("argoproj.io/v1alpha1", "Application", f"spec:\n  source:\n    {where}\n    helm:\n{helm}", "app")


def parameter(value, more=""):
    return application(f"      parameters:\n        - name: a\n          value: {value}\n{more}")


@pytest.mark.parametrize(
    ("paste", "chart"),
    [
        (helm_release(CHART) + source("HelmRepository", "{url: https://c.io}"), ("web", "https://c.io", "1.10")),
        (helm_release(CHART), ("ex/web", "", "1.10")),
        (
            helm_release(CHART.replace("HelmRepo", "GitRepo"))
            + source("GitRepository", "{url: https://g.io/r, ref: {tag: v1}}"),
            ("web", "git+https://g.io/r", "v1"),
        ),
        (
            helm_release("  chartRef: {kind: OCIRepository, name: ex}\n")
            + source("OCIRepository", "{url: oci://r.io/web, ref: {semver: 1.x}}"),
            ("oci://r.io/web", "", "1.x", ""),
        ),
        (application(""), ("web", "oci://r.io/charts", "1.10")),
        (
            application("", "repoURL: git@g.io:o/r.git\n    path: web\n    targetRevision: HEAD"),
            ("web", "git+https://g.io/o/r.git", ""),
        ),
    ],
)
def test_the_chart_is_found_through_its_source(paste, chart):
    assert (read(paste).chart, read(paste).problems) == (ChartReference(*chart), ())


def test_flux_names_the_release_and_applies_server_side_only_with_helm_4():
    paste = helm_release("  targetNamespace: prod\n")
    assert (read(paste).name, read(paste).namespace, read(paste).deployer.server_side) == ("prod-app", "prod", True)
    assert not read(paste, helm_version="3").deployer.server_side


def test_values_from_merge_in_order_below_the_inline_values():
    references = (
        "  valuesFrom:\n  - {kind: ConfigMap, name: ex}\n"
        "  - {kind: Secret, name: ex, valuesKey: k, targetPath: s}\n"
        "  - {kind: Secret, name: gone, optional: true}\n"
    )
    config = manifest("v1", "ConfigMap", "data:\n  values.yaml: |\n    a: 1\n    b: 1.10\n")
    paste = helm_release(references + "  values: {a: 2}\n") + config + manifest("v1", "Secret", "data: {k: dHJ1ZQ==}\n")
    assert [(s.value, s.place.line, s.sensitive) for s in read(paste).settings] == [
        (2, 11, False),
        (1.1, 20, False),
        (True, 26, True),
    ]
    assert moved(paste, Put(("b",), "1.10")) == paste.replace("1.10", '"1.10"')
    assert read(moved(paste, Put(("s",), "true"))).values["s"] == "true"


@pytest.mark.parametrize(("target", "values"), [("a", {"a": {"b": 1}}), ("a.b", {"a": {"b": 2}})])
def test_a_target_path_beats_inline_values_only_inside_a_map(target, values):
    reference = f"  valuesFrom: [{{kind: ConfigMap, name: ex, valuesKey: k, targetPath: {target}}}]\n"
    reference += "  values: {a: {b: 1}}\n"
    assert read(helm_release(reference) + manifest("v1", "ConfigMap", "data: {k: '2'}\n")).values == values


def test_argo_cd_orders_files_values_and_parameters():
    paste = manifest("argoproj.io/v1alpha1", "Application", """\
spec:
  destination: {namespace: prod}
  syncPolicy: {syncOptions: [ServerSideApply=true]}
  sources:
    - {repoURL: "https://g.io/r", ref: own}
    - repoURL: https://c.io
      chart: web
      helm:
        valueFiles: [$own/env/v.yaml]
        values: "b: 2"
        parameters:
          - {name: c, value: "3", forceString: true}
          - {name: c, value: "4"}
          - {name: d, value: "x,y $ARGOCD_APP_NAME $$"}
""")  # fmt: skip
    release = read({"app.yaml": paste, "v.yaml": "a: 1\nb: 1\n"})
    assert release.values == {"a": 1, "b": 2, "c": "3", "d": "x,y ex $"}
    assert (release.namespace, release.deployer.server_side, release.reshaped) == ("prod", True, ())
    assert [entry.cause for entry in release.overridden] == ["later", "precedence"]


def test_a_parameter_keeps_its_text_when_only_its_type_is_wrong():
    assert moved(parameter('"false"'), Put(("a",), "false")) == parameter('"false"', "          forceString: true\n")


def test_a_dollar_sign_that_argo_cd_expands_is_doubled():
    (reshaped,) = read(parameter("pa$word")).reshaped
    assert (read(parameter("pa$word")).values, reshaped.cause) == ({"a": "pa"}, "expansion")
    assert moved(parameter("pa$word"), Put(reshaped.path, reshaped.text)) == parameter('"pa$$word"')


@pytest.mark.parametrize(
    ("paste", "severity", "values"),
    [
        (helm_release(CHART + "      values:\n        a: 1\n"), "warning", {"a": 1}),
        (helm_release(CHART + "values:\n  a: 1\n"), "warning", {"a": 1}),
        (helm_release("  value:\n    a: 1\n"), "warning", {"a": 1}),
        (helm_release("  values:\n    a: 1\n  image:\n    tag: x\n"), "warning", {"a": 1, "image": {"tag": "x"}}),
        (helm_release("  values: |\n    a: 1\n"), "error", {"a": 1}),
        (
            helm_release("  valuesFrom: [{kind: ConfigMap, name: ex}]\n")
            + manifest("v1", "ConfigMap", "data: {v: 'a: 1'}\n"),
            "error",
            {"a": 1},
        ),
        (
            application("      values: |\n        a: 1\n        b: 1\n      valuesObject:\n        b: 2\n"),
            "warning",
            {"a": 1, "b": 2},
        ),
        (application("      valueObject:\n        a: 1\n"), "warning", {"a": 1}),
        (application("      releaseName: x\n    values: |\n      a: 1\n"), "warning", {"a": 1}),
        (application("      values:\n        a: 1\n"), "error", {"a": 1}),
        (
            application("      values: |\n        a:\n          b: 1\n           c: 2\n"),
            "error",
            {"a": {"b": 1, "c": 2}},
        ),
        (parameter("true"), "error", {"a": True}),
    ],
)
def test_values_that_would_be_ignored_or_refused_can_be_mended(paste, severity, values):
    assert [problem.severity for problem in read(paste).problems] == [severity]
    assert (read(repaired(paste)).values, read(repaired(paste)).problems) == (values, ())


def test_a_misspelt_kind_is_an_error():
    (problem,) = read(application("").replace("Application", "application")).problems
    assert (problem.kind, problem.places[0].line) == ("invalid-resource", 3)


def test_values_that_only_resemble_an_application_are_values():
    assert read("spec:\n  source:\n    repoURL: https://g.io/r\n").syntax == "values"


def test_a_target_path_that_loses_to_the_inline_values_loses_by_precedence():
    holder = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata: {k: x}\n---\n"
    reference = "{kind: ConfigMap, name: c, valuesKey: k, targetPath: a}"
    paste = f"{holder}kind: HelmRelease\nspec:\n  values: {{a: z}}\n  valuesFrom: [{reference}]\n"
    assert [each.cause for each in read(paste).overridden] == ["precedence"]
