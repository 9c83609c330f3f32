"""kustomize after Helm: Flux's post-renderers and a kustomization's `helmCharts`. And Flux's own chart versions."""

import hashlib
import json
from dataclasses import replace

import pytest

from playground.charts.archive import pack
from playground.common.values import same
from playground.evaluate import Services
from playground.inputs.kustomize.entry_points import entry_points
from playground.request import File
from tests.support.engine import Engine, faults, on_sample, spots
from tests.support.kustomizations import flux_kustomization, helm_release, really_built, written_to
from tests.support.pastes import read, request_of
from tests.support.repositories import chart_files

LABELLED = {
    "templates/settings.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n  labels:\n"
    "    chart: v{{ .Chart.Version }}\n"
}
FROM_OCI = "chartRef: {kind: OCIRepository, name: own}\n"
CONTROLLER = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: helm-controller}
spec:
  template:
    spec:
      containers:
        - args:
            - --feature-gates=OOMWatch=true,DisableChartDigestTracking=true
"""
SERVICE = "apiVersion: v1\nkind: Service\nmetadata:\n  name: a\n"
SERVICE += "spec:\n  type: {{ .Values.service.type }}\n  ports: [{port: 80}]\n"
HOOK = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: hook\n  annotations: {helm.sh/hook: pre-install}\n"


def post_rendered(*patches, values="replicaCount: 2", kind="Deployment"):
    listed = "".join(f"        - target: {{kind: {kind}}}\n          patch: '- {each}'\n" for each in patches)
    return helm_release(values, spec=f"postRenderers:\n  - kustomize:\n      patches:\n{listed}")


def deployment(evaluation):
    return next(each for each in evaluation.render.documents if each.kind == "Deployment")


def test_a_post_renderer_changes_only_its_own_lines(engine):
    plain = engine.evaluate(on_sample(helm_release()))
    patched = engine.evaluate(on_sample(post_rendered("{op: replace, path: /spec/replicas, value: 7}")))
    assert deployment(patched).text == deployment(plain).text.replace("replicas: 2", "replicas: 7")
    assert len(patched.render.documents) == len(plain.render.documents)


@pytest.mark.parametrize(
    "patch",
    [
        "{op: remove, path: /spec/nope/0}",
        "{op: replace, path: /spec/replicas, value: -1}",
        "{op: add, path: /spec/replicaz, value: 1}",
        "{op: remove, path: /spec/template/spec/containers/0/image}",
    ],
)
def test_the_verdict_is_on_its_output_and_names_the_patch(engine, patch):
    harmless = "{op: add, path: /spec/paused, value: false}"
    found = faults(engine.check(on_sample(post_rendered(harmless, patch, harmless))))[0]
    assert (found.rule, spots(found)[0], found.fixes) == ("failed-patch", "values.yaml:13", ())


def test_a_post_renderer_can_mend_what_the_chart_gets_wrong(engine):
    mending = post_rendered("{op: replace, path: /metadata/labels/chart, value: fine}", kind="ConfigMap")
    assert engine.check(on_sample(f"{mending}  {FROM_OCI}", LABELLED)).verdict == "clean"


def test_a_fault_of_the_values_is_still_traced_and_fixed_behind_a_post_renderer(engine):
    text = post_rendered(
        "{op: add, path: /metadata/labels, value: {a: b}}", values="service:\n  type: Nodeport", kind="Service"
    )
    [found] = faults(engine.check(on_sample(text, {"templates/service.yaml": SERVICE})))
    assert (spots(found)[0], "+      type: NodePort" in found.fixes[0].patch) == ("values.yaml:8", True)


@pytest.mark.parametrize(
    ("spec", "options", "is_patched"),
    [("", {}, True), ("  postRenderStrategy: nohooks\n", {}, False), ("", {"helm_version": "3"}, False)],
)
def test_hooks_pass_through_it_since_helm_4(engine, spec, options, is_patched):
    text = post_rendered("{op: add, path: /type, value: own}", kind="Secret") + spec
    documents = engine.evaluate(on_sample(text, {"templates/hook.yaml": HOOK}, **options)).render.documents
    assert ["type" in each.data for each in documents if each.hooks] == [is_patched]


def test_images_and_common_metadata_are_applied(engine):
    plain = deployment(engine.evaluate(on_sample(helm_release()))).data
    image = plain["spec"]["template"]["spec"]["containers"][0]["image"].partition(":")[0]
    spec = "commonMetadata: {labels: {team: a}}\n"
    spec += f"postRenderers: [{{kustomize: {{images: [{{name: {image}, newTag: v9}}]}}}}]\n"
    data = deployment(engine.evaluate(on_sample(helm_release(spec=spec)))).data
    assert (data["metadata"]["labels"]["team"], data["spec"]["template"]["spec"]["containers"][0]["image"]) == (
        "a",
        f"{image}:v9",
    )


def test_the_digest_of_an_oci_repository_breaks_a_version_label(engine):
    request = on_sample(helm_release(spec=FROM_OCI), LABELLED)
    report = engine.check(request)
    [found] = faults(report)
    assert (found.rule, spots(found)[0], "+" in report.setup.version) == ("version-suffix", "values.yaml:8", False)
    assert not faults(engine.check(engine.applied(request, found.fixes[0])))


def test_a_feature_gate_leaves_the_version_alone():
    gate = File("controller.yaml", CONTROLLER)
    assert read(helm_release(spec=FROM_OCI)).version_suffix
    assert not read(helm_release(spec=FROM_OCI), cluster=(gate,)).version_suffix


@pytest.mark.parametrize(
    ("kind", "fields", "suffix"),
    [
        ("GitRepository", "reconcileStrategy: Revision", "{}"),
        ("GitRepository", "reconcileStrategy: ChartVersion", None),
        ("HelmRepository", "reconcileStrategy: Revision", None),
        ("HelmRepository", "valuesFiles: [values.yaml]", "1"),
        ("GitRepository", "reconcileStrategy: Revision, valuesFiles: [a/values.yaml]", "{}.1"),
    ],
)
def test_flux_adds_to_the_version_of_a_chart_that_it_packs(kind, fields, suffix):
    spec = f"chart: {{spec: {{chart: a, sourceRef: {{kind: {kind}, name: own}}, {fields}}}}}\n"
    found = read(helm_release(spec=spec)).version_suffix
    assert (found and found.text) == suffix


@pytest.mark.parametrize(
    ("version", "source", "spec", "helm", "server_side"),
    [
        ("v2", "v1", "", "4", True),
        ("v2", "v1", "install: {serverSideApply: false}\n", "4", False),
        ("v2", "v1beta2", "", "3", False),
        ("v2beta2", "v1", "", "3", False),
    ],
)
def test_flux_uses_helm_4_unless_its_api_versions_are_older(version, source, spec, helm, server_side):
    oci = f"apiVersion: source.toolkit.fluxcd.io/{source}\nkind: OCIRepository\nmetadata: {{name: own}}\n"
    deployer = read(f"{helm_release(spec=FROM_OCI + spec).replace('/v2', f'/{version}')}---\n{oci}").deployer
    assert (deployer.helm_version[0], deployer.server_side) == (helm, server_side)


@pytest.mark.parametrize(
    ("tag", "verdict"), [("v1.0", "clean"), ("1.0.0_build", "clean"), ("1.0.1", "error"), ("latest", "unchecked")]
)
def test_flux_holds_an_oci_tag_against_its_charts_version(chart_repository, make_chart_source, clusters, tag, verdict):
    digest = f"sha256:{hashlib.sha256(archive := pack(chart_files())).hexdigest()}"
    manifest = json.dumps({"layers": [{"mediaType": "application/tar+gzip", "digest": digest}]}).encode()
    chart_repository.routes |= {f"/v2/demo/manifests/{tag}": manifest, f"/v2/demo/blobs/{digest}": archive}
    source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: OCIRepository\nmetadata: {name: own}\n"
    source += f"spec:\n  url: oci://{chart_repository.host}/demo\n  ref: {{tag: {tag}}}\n"
    request = request_of({"source.yaml": source, "release.yaml": helm_release("", spec=FROM_OCI)})
    report = Engine(Services(make_chart_source(), clusters)).check(request)
    assert report.verdict == verdict
    assert [spots(each) for each in report.findings] == [["source.yaml:6"]] * (verdict != "clean")


@pytest.mark.parametrize(
    ("spec", "refused"),
    [
        ("upgrade: {serverSideApply: disabled}", [True, False]),
        ("install: {serverSideApply: false}\nupgrade: {serverSideApply: enabled}", [False, True]),
        ("install: {serverSideApply: false}\nupgrade: {serverSideApply: auto}", [False, False]),
    ],
)
def test_an_upgrade_has_options_of_its_own(engine, spec, refused):
    chart = {"templates/a.yaml": f"{SERVICE}zzz: 1\n"}
    request = on_sample(helm_release(spec=f"{spec}\n"), chart, "release.yaml")
    upgrade = replace(request, upgrade_from_values=request.inputs)
    assert [engine.check(each).verdict == "error" for each in (request, upgrade)] == refused


def test_the_version_that_is_installed_counts():
    labels = "  labels:\n    app.kubernetes.io/part-of: flux\n    app.kubernetes.io/version: v2.4.0\n"
    namespace = File("cluster.yaml", f"apiVersion: v1\nkind: Namespace\nmetadata:\n  name: flux-system\n{labels}")
    assert read(helm_release(), cluster=(namespace,)).deployer.helm_version == "3.16.4"
    operator = "apiVersion: fluxcd.controlplane.io/v1\nkind: FluxInstance\nmetadata: {name: flux}\nspec:\n"
    files = {
        "flux.yaml": flux_kustomization(),
        "app/release.yaml": helm_release(),
        "system/flux.yaml": f'{operator}  distribution:\n    version: "2.5.x"\n',
    }
    [names] = entry_points(files)
    assert read({name: files[name] for name in names}).deployer.helm_version == "3.17.3"


def test_a_number_that_flux_made_of_a_quoted_variable_is_mended_at_the_variable(engine):
    files = (
        File("flux.yaml", flux_kustomization(spec='postBuild:\n  substitute:\n    BUILD: "42"\n')),
        File("app/release.yaml", helm_release('labels:\n  build: "${BUILD}"')),
    )
    chart = {
        "templates/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"
        "  labels: {{ toJson .Values.labels }}\n"
    }
    [found] = faults(engine.check(replace(on_sample("", chart), inputs=files)))
    assert spots(found)[:2] == ["app/release.yaml:8", "flux.yaml:10"]
    assert {edit.file for edit in found.fixes[0].edits} == {"flux.yaml"}


CHART = {
    "Chart.yaml": "apiVersion: v2\nname: own\nversion: 1.0.0\n",
    "values.yaml": "a: default\nb: default\nlist: [default]\n",
    "templates/all.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\ndata:\n"
    "  all: {{ toJson .Values | quote }}\n  namespace: {{ .Release.Namespace }}\n  typed: yes\n---\n"
    "apiVersion: v1\nkind: Service\nmetadata: {name: other, namespace: elsewhere}\n---\n" + HOOK,
}
FILES = {"first.yaml": "a: first\nc: first\nlist: [first]\n", "last.yaml": "c: last\n"}
INLINE = "valuesInline: {a: inline, b: null, c: inline, list: [inline]}"


@pytest.mark.parametrize(
    ("fields", "own", "above"),
    [
        (f"{INLINE}, valuesFile: first.yaml, additionalValuesFiles: [last.yaml]", "namespace: shop", ""),
        (f"{INLINE}, valuesFile: first.yaml, valuesMerge: merge, namespace: own", "namespace: shop", ""),
        (f"{INLINE}, valuesMerge: merge, skipHooks: true", "", "namespace: prod\nnamePrefix: p-"),
        (f"{INLINE}, valuesFile: first.yaml, valuesMerge: replace", "namespace: shop", "namespace: prod"),
        ("releaseName: app", "labels: [{pairs: {a: b}}]", "patches: [{path: patch.yaml}]"),
    ],
)
def test_helm_charts_render_as_in_kustomize(engine, tmp_path, monkeypatch, fields, own, above):
    files = {
        "prod/kustomization.yaml": f"resources: [../base]\n{above}\n",
        "base/kustomization.yaml": f"helmCharts: [{{name: own, {fields}}}]\n{own}\n",
        "prod/patch.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\ndata: {added: x}\n",
        **{f"base/{name}": text for name, text in FILES.items()},
    }
    monkeypatch.chdir(written_to(tmp_path, files | {f"base/charts/own/{name}": text for name, text in CHART.items()}))
    evaluation = engine.evaluate(request_of(files))
    deployed = (each for each in evaluation.render.documents if evaluation.release.deployer.run_hooks or not each.hooks)
    ours = {each.kind: each.data for each in deployed}
    real = {each["kind"]: each for each in really_built(tmp_path / "prod")}
    assert ours == real and same(ours, real)


@pytest.mark.parametrize(("other", "verdict"), [("", "clean"), (", {name: own, releaseName: b}", "unchecked")])
def test_a_replacement_between_two_charts_is_no_error(engine, other, verdict):
    text = (
        f"helmCharts: [{{name: own, releaseName: a}}{other}]\nreplacements:\n"
        f"  - source: {{kind: ConfigMap, name: {'b' if other else 'a'}}}\n"
        "    targets: [{select: {kind: ConfigMap}, fieldPaths: [data.typed]}]\n"
    )
    chart = {"templates/own.yaml": CHART["templates/all.yaml"].partition("---")[0]}
    assert engine.check(on_sample(text, chart, "kustomization.yaml", resource="a")).verdict == verdict


def test_a_kustomization_without_a_release_gets_no_verdict_and_no_fix(engine):
    report = engine.check(on_sample("resources: [https://git.example/base]\n", name="kustomization.yaml"))
    assert (report.verdict, [each.fixes for each in report.findings]) == ("unchecked", [()])
