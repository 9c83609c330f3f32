"""What is noise, and what the other side of the diff is."""

from dataclasses import replace
from pathlib import Path

import pytest

from playground.request import CheckRequest, File
from tests.support.repositories import chart_files

POD = """apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
  labels:
    made-by: {{ include "origin" . | quote }}
    {{- range $key, $value := .Values.labels }}
    {{ $key }}: {{ $value | quote }}
    {{- end }}
  annotations:
    shows: {{ .Values.tag | default .Chart.AppVersion | quote }}
    restart: {{ include (print .Template.BasePath "/config.yaml") . | sha256sum | trunc 12 | quote }}
    token: {{ sha1sum (toString .Values.token) | quote }}
spec:
  containers:
    - name: app
      image: app:{{ .Chart.AppVersion }}
"""
FILES = {
    "values.yaml": "level: info\n",
    "templates/pod.yaml": POD,
    "templates/_origin.tpl": '{{ define "origin" }}{{ .Chart.Name }}-{{ .Chart.Version | replace "." "_" }}{{ end }}',
    "templates/config.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: config\ndata:\n"
    "  level: {{ .Values.level }}\n",
}
RANDOM = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\nstringData:\n  word: a{{ randAlpha 7 }}\n"


def files_of(version, files=None):
    metadata = f"apiVersion: v2\nname: app\nversion: {version}\nappVersion: v{version}\n"
    return chart_files("app", version, FILES | (files or {})) | {"Chart.yaml": metadata.encode()}


@pytest.fixture
def folder_of(tmp_path):
    def write(version, files=None):
        for name, content in files_of(version, files).items():
            (path := tmp_path / version / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return str(tmp_path / version)

    return write


def pasted(text, name="values.yaml"):
    return (File(name, text),)


def added(report):
    lines = (line for each in report.diff for hunk in each.hunks for line in hunk.lines if line.kind == "added")
    return {line.text.partition(":")[0].strip(): line.noise for line in lines}


def test_a_label_that_comes_from_the_version_is_noise_and_an_image_is_not(engine, folder_of):
    report = engine.check(CheckRequest(chart=folder_of("2.0.0"), upgrade_from=folder_of("1.0.0")))
    assert added(report) == {"made-by": "version", "shows": "version", "image": ""}


def test_the_users_own_values_are_never_noise(engine, folder_of):
    old, new = (f"tag: v{n}.0.0\nlabels: {{chart: app-{n}.0.0, checksum: {str(n) * 40}a}}\n" for n in (1, 2))
    request = CheckRequest(chart=folder_of("2.0.0"), upgrade_from=folder_of("1.0.0"))
    engine.check(request)  # what it learns must not be taken for these values
    report = engine.check(replace(request, inputs=pasted(new), upgrade_from_values=pasted(old)))
    assert added(report) == {"made-by": "version", "shows": "", "chart": "", "checksum": "", "image": ""}


def test_a_subcharts_version_is_noise_under_its_alias(engine, folder_of):
    def parent(version):
        files = {f"charts/app/{name}": content.decode() for name, content in files_of(version).items()}
        folder = folder_of(version, files | {"templates/pod.yaml": "", "templates/config.yaml": ""})
        with Path(folder, "Chart.yaml").open("a") as metadata:
            metadata.write(f"dependencies:\n- {{name: app, alias: inner, version: {version}}}\n")
        return folder

    assert (
        added(engine.check(CheckRequest(chart=parent("2.0.0"), upgrade_from=parent("1.0.0"))))["made-by"] == "version"
    )


def test_a_checksum_is_noise_only_beside_another_change(engine, folder_of):
    chart = folder_of("1.0.0")
    assert added(engine.check(CheckRequest(pasted("level: debug\n"), chart))) == {"level": "", "restart": "checksum"}
    assert added(engine.check(CheckRequest(pasted("token: new\n"), chart))) == {"token": ""}


def test_an_object_that_another_version_renames_is_removed_and_added(engine, folder_of):
    renamed = {"templates/config.yaml": FILES["templates/config.yaml"].replace("config\n", "settings\n")}
    report = engine.check(CheckRequest(chart=folder_of("2.0.0", renamed), upgrade_from=folder_of("1.0.0")))
    assert {("ConfigMap/config", "removed"), ("ConfigMap/settings", "added")} < {
        (e.object, e.change) for e in report.diff
    }


@pytest.mark.parametrize("other", [None, pasted("")])
def test_a_template_edit_is_a_change_against_the_published_chart(engine, folder_of, other):
    edit = File("chart/templates/login.yaml", RANDOM.replace("{{ randAlpha 7 }}", "bcdefgh"))
    chart = folder_of("1.0.0", {"templates/login.yaml": RANDOM})
    report = engine.check(CheckRequest(chart=chart, chart_files=(edit,), compare_values=other))
    assert added(report) == {"word": ""} and "your edits to the chart" in report.compared


def test_an_edit_that_mends_the_published_chart_is_compared_with_its_own_defaults(engine, folder_of):
    chart = folder_of("1.0.0", {"templates/broken.yaml": "{{ fail `no` }}"})
    edit = File("chart/templates/broken.yaml", "")
    assert "level" in added(engine.check(CheckRequest(pasted("level: debug\n"), chart, chart_files=(edit,))))


@pytest.mark.parametrize("field", ["compare_values", "upgrade_from_values"])
def test_the_version_and_namespace_in_an_old_paste_count(stack, chart_repository, field):
    for version in ("1.0.0", "2.0.0"):
        chart_repository.add(files_of(version))

    def paste(version, namespace):
        text = f"helm install shop app --repo {chart_repository.url} --version {version} -n {namespace}"
        return [{"name": "deploy.sh", "text": text}]

    body = {"inputs": paste("2.0.0", "new"), field: paste("1.0.0", "old")}
    report = stack.http.post("/api/v1/checks?wait=verdict", json=body).json()
    lines = [line for each in report["diff"] for hunk in each["hunks"] for line in hunk["lines"]]
    removed = [line["text"].strip() for line in lines if line["kind"] == "removed" and not line["noise"]]
    assert removed == ["namespace: old", "image: app:v1.0.0"]
    assert "(app 1.0.0; in the namespace old, not new)" in report["compared"]


@pytest.mark.parametrize(
    ("old", "new", "options"),
    [
        ("level: info\n", "helm install shop {} -n prod", {}),
        ("helm install shop {} -n prod", "helm install shop {} -n prod", {"namespace": "trial", "release": "mine"}),
        ("helm install shop {}", "helm install shop {} -n prod", {"namespace": "prod"}),
        ("helm install shop ./moved-away -n prod", "helm install shop {} -n prod", {}),
    ],
)
def test_what_the_old_inputs_do_not_say_follows_the_new(engine, folder_of, old, new, options):
    old, new = (pasted(text.format(folder_of("1.0.0")), "paste") for text in (old, new))
    report = engine.check(CheckRequest(new, upgrade_from_values=old, **options))
    assert (report.verdict, report.diff) == ("clean", ()) and report.compared.startswith("The installed release (app")


def test_of_several_old_releases_the_namesake_is_the_other_side(engine, folder_of):
    def paste(*names):
        block = 'resource "helm_release" "{0}" {{\n  name = "{0}"\n  chart = "./app"\n}}\n'
        return pasted("".join(map(block.format, names)), "main.tf")

    request = CheckRequest(paste("shop"), folder_of("1.0.0"), upgrade_from_values=paste("blog", "shop"))
    assert engine.check(request).diff == ()


def test_an_installed_version_beside_a_chart_with_no_versions_asks_for_that_chart(engine, folder_of):
    own_files = tuple(File(f"chart/{name}", content.decode()) for name, content in files_of("2.0.0").items())
    for request in (CheckRequest(chart=folder_of("2.0.0")), CheckRequest(chart_files=own_files)):
        (finding,) = engine.check(replace(request, upgrade_from_version="1.0.0")).findings
        assert (finding.rule, finding.message[:29]) == ("bad-request", "Which chart is version 1.0.0?")


def test_a_private_chart_never_shows_in_the_diff_of_a_public_one(engine, folder_of):
    own_files = tuple(File(f"chart/{name}", content.decode()) for name, content in files_of("2.0.0").items())
    other = pasted(f"helm install shop {folder_of('1.0.0')}", "old.sh")
    report = engine.check(CheckRequest(chart_files=own_files, compare_values=other))
    assert report.diff == () and "private chart" in report.compared
