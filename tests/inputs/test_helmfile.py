import json
import subprocess

import pytest
import yaml

from playground.charts.reference import ChartReference
from playground.cli.named_files import with_named_files
from playground.explore import missing_files
from playground.inputs.release import Put, Rename
from playground.inputs.several import readable_releases, release_requests
from playground.tools import programs
from tests.inputs.test_applicationsets import releases
from tests.support.engine import faults, on_sample, spots
from tests.support.pastes import moved, read, repaired, request_of

ONE = "releases:\n  - name: app\n    chart: ./chart\n%s"
PROJECT = {
    "helmfile.yaml.gotmpl": """\
bases: [environments.yaml]
---
values: [{size: tiny, region: nowhere}]
---
helmfiles:
  - path: more/*.yaml
    values: [{given: {{ .Values.size }}}]
templates:
  common:
    chart: ./chart
    namespace: shared
    values: ["values/{{`{{ .Release.Name }}`}}.yaml.gotmpl"]
releases:
  - name: web
    namespace: own
    inherit: [{template: common}]
    valuesTemplate: [{self: "{{`{{ .Release.Namespace }}`}}"}]
    values:
      - answer: yes
        size: {{ .Values.size }}
        nested: {b: 2}
    set:
      - {name: list, values: [1, "a,b"]}
      - {name: tag, value: 1.10}
      - {name: count, value: 3}
      - {name: note, file: note.txt}
    setString:
      - {name: count, value: 4}
{{- range .Values.workers }}
  - name: {{ . }}
    chart: ./chart
    condition: workersOn.enabled
{{- end }}
  - {name: gone, chart: ./chart, installed: false}
""",
    "environments.yaml": """\
environments:
  dev:
    values: [env/all.yaml]
  prod:
    values: [env/all.yaml, env/prod.yaml.gotmpl, {workersOn: {enabled: true}}]
""",
    "env/all.yaml": "size: small\nworkers: [mail]\nworkersOn: {enabled: false}\nlimits:\n  cpu: 1\n  memory: 1Gi\n",
    "env/prod.yaml.gotmpl": "size: large\nregion: {{ .Environment.Name }}-eu\nlimits: {cpu: 2}\n",
    "values/web.yaml.gotmpl": """\
host: {{ .Release.Name }}.{{ .Values.region }}
answered: yes
nested:
  a: {{ .Values | get "no.such" 7 }}
limits:
  {{- toYaml .Values.limits | nindent 2 }}
text: {{ readFile "../note.txt" | quote }}
""",
    "note.txt": "one, two",
    "more/a.yaml": "environments: {dev: {}, prod: {}}\n---\n"
    "releases:\n- name: sub\n  chart: ../chart\n  values: [a.gotmpl]\n",
    "more/a.gotmpl": "given: {{ .Values.given }}\n",
}
CHART = {
    "chart/Chart.yaml": "apiVersion: v2\nname: chart\nversion: 1.0.0\n",
    "chart/templates/all.yaml": "{name: {{ .Release.Name }}, at: {{ .Release.Namespace }}, all: {{ toJson .Values }}}",
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name, text in (PROJECT | CHART).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    first = request_of({"helmfile.yaml.gotmpl": PROJECT["helmfile.yaml.gotmpl"]})
    return with_named_files(first, missing_files, pytest.fail)


def test_each_environments_releases_are_what_helmfile_hands_to_helm(project, tmp_path):
    real = {}
    settings = {
        "HOME": str(tmp_path),
        "PATH": str(programs.helm("3").path().parent),
        "HELMFILE_UPGRADE_NOTICE_DISABLED": "1",
    }
    for environment in "dev", "prod":
        command = [programs.HELMFILE.path(), "-e", environment, "template", "--skip-deps"]
        done = subprocess.run(command, env=settings, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        printed = filter(None, yaml.safe_load_all(done.stdout))
        real |= {f"{environment}/{each['name']}": (each["at"], each["all"]) for each in printed}
    found = list(readable_releases(release_requests(project)))
    assert {each.resource: (each.namespace, json.loads(json.dumps(each.values))) for each in found} == real
    assert len(real) == 5 and {(each.chart, each.gaps, each.problems) for each in found} == {
        (ChartReference("./chart"), (), ())
    }


@pytest.mark.parametrize(
    ("move", "file", "old", "new"),
    [
        (Put(("size",), "huge"), "env/prod.yaml.gotmpl", "large", "huge"),
        (Put(("limits", "memory"), "2Gi"), "env/all.yaml", "1Gi", "2Gi"),
        (Rename(("host",), ("hostname",)), "values/web.yaml.gotmpl", "host:", "hostname:"),
        (Put(("nested", "b"), 3), "helmfile.yaml.gotmpl", "b: 2", "b: 3"),
        (Put(("tag",), "v2"), "helmfile.yaml.gotmpl", "1.10", "v2"),
    ],
)
def test_a_value_is_edited_where_it_is_written(project, move, file, old, new):
    files = {each.name: each.text for each in project.inputs}
    assert moved(files, move, resource="prod/web") == files | {file: files[file].replace(old, new)}


@pytest.mark.parametrize(
    ("repository", "chart", "expected"),
    [
        ("{name: own, url: https://c.test}", "own/app", ChartReference("app", "https://c.test", "1.10")),
        ("{name: own, url: r.test/team, oci: true}", "own/app", ChartReference("app", "oci://r.test/team", "1.10")),
        ("{name: own, url: https://c.test}", "oci://r.test/app", ChartReference("oci://r.test/app", version="1.10")),
        ("{name: own, url: https://c.test}", "charts/app", ChartReference("./deploy/charts/app")),
    ],
)
def test_the_chart_comes_from_the_helmfiles_repositories_or_its_folder(repository, chart, expected):
    text = f"repositories: [{repository}]\nreleases:\n  - {{name: app, chart: {chart}, version: 1.10}}\n"
    assert read({"deploy/helmfile.yaml": text}).chart == expected


def test_a_template_reaches_nothing_of_this_machine(monkeypatch, tmp_path):
    monkeypatch.setenv("CANARY", "leaked")
    (canary := tmp_path / "canary").write_text("leaked")
    calls = ['requiredEnv "CANARY"', f'exec "cat" (list "{canary}")', 'env "CANARY" | default "unset"']
    text = ONE % "    values:\n      - all:\n" + "".join(f"        - {{{{ {call} }}}}\n" for call in calls)
    release = read({"helmfile.yaml.gotmpl": text + "        - ref+vault://a/b#/c\n"})
    assert "leaked" not in str(release.values) and release.values["all"][2] == "unset"
    assert [each.stand_in for each in release.settings] == [True, True, False, True]
    for call in (
        f'readFile "{canary}"',
        f'tpl `{{{{ readFile "{canary}" }}}}` .',
        'tpl `{{ exec "/bin/helmfile" list }}` .',
    ):
        release = read({"helmfile.yaml.gotmpl": ONE % f"    values: [{{a: {{{{ {call} }}}}}}]\n"})
        assert release.values == {} and release.refusal


def test_a_helmfile_from_before_version_1_reads_its_own_environment():
    text = (
        "environments:\n  default:\n    values: [{port: 80}]\n"
        + ONE % "    values:\n      - port: {{ .Values.port }}\n"
    )
    assert read({"helmfile.yaml": text.replace("\n", "\r\n")}).values == {"port": 80}


@pytest.mark.parametrize(
    ("more", "step"),
    [
        ("    secrets: [secrets.yaml]\n", "read"),
        ("    values: [absent.yaml]\n", "read"),
        ("    values: [absent.yaml]\n    missingFileHandler: Warn\n", "judged"),
        ("    values: [https://example.test/values.yaml]\n", "read"),
        ("    jsonPatches: [{target: {}}]\n", "rendered"),
    ],
)
def test_what_is_left_out_is_recorded(more, step):
    assert [gap.step for gap in read(ONE % more).gaps] == [step]


def test_one_helmfile_that_cannot_be_run_stops_no_other():
    files = {
        "helmfile.yaml": "helmfiles: [a/helmfile.yaml.gotmpl, helmfile.d/b.yaml, git::https://example.test/c.git]\n",
        "a/helmfile.yaml.gotmpl": ONE % "    version: {{ .Values.given }}\n",
        "helmfile.d/b.yaml": ONE % "    values: [{a: 1}]\n",
    }
    first, second, third = releases(files).values()
    assert (first.refusal.place.line, second.values, second.gaps) == (4, {"a": 1}, ())
    assert 'no entry for key "given"' in first.refusal.message and "remote" in third.refusal.message


def test_a_bug_reports_helmfile_is_read_and_names_nothing_on_this_machine():
    block = ONE % "    values: [{a: 1}, own.yaml]\n"
    report = f"The chart fails when I deploy this:\n\n```yaml\n{block}```\n"
    assert (read(report).values, missing_files(request_of(report))) == ({"a": 1}, [])


def test_helmfiles_in_a_circle_end():
    files = {"helmfile.yaml": "helmfiles: [a.yaml]\n", "a.yaml": "bases: [a.yaml]\nreleases: []\n"}
    assert "circle" in read(files).refusal.message


def test_a_misspelt_field_is_an_error():
    assert repaired(ONE % "    valuse: [{a: 1}]\n") == ONE % "    values: [{a: 1}]\n"


def test_a_fault_of_one_environment_is_mended_in_it(engine):
    environments = "environments:\n  dev: {values: [{policy: Always}]}\n  prod: {values: [{policy: always}]}\n---\n"
    text = environments + ONE % "    values:\n      - image:\n          pullPolicy: {{ .Values.policy }}\n"
    request = on_sample(text, name="helmfile.yaml.gotmpl")
    (finding,) = faults(engine.check(request))
    assert finding.releases == ("prod/app",) and "helmfile.yaml.gotmpl:3" in spots(finding)
    assert engine.applied(request, finding.fixes[0]).inputs[0].text == text.replace("always", "Always")
