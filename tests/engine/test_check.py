import subprocess
from dataclasses import replace

from playground import explore
from playground.check import stages
from playground.common import caches
from playground.report import Finding, Report
from playground.request import CheckRequest, File
from playground.rules.guides import guide
from playground.sharing.withholding import without_chart
from playground.verdict import WHOLE, Coverage
from tests.support.engine import CONFIG_MAP, faults, on_sample

CHANCE = {
    "templates/secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\n  annotations:\n"
    '    made: "{{ now | date `2006-01-02` }}"\ndata:\n'
    "  password: {{ .Values.password | default (randAlphaNum 16) | b64enc }}\n"
}


def changed_lines(report):
    lines = (line for each in report.diff for hunk in each.hunks for line in hunk.lines)
    return [(line.kind, line.text.strip()) for line in lines if line.kind != "same"]


def test_the_diff_is_against_the_defaults_object_by_object(engine):
    report = engine.check(on_sample("replicaCount: 3\nservice:\n  enabled: true\n"))
    assert [(each.object, each.change) for each in report.diff] == [
        ("Service/demo", "added"),
        ("Deployment/demo", "changed"),
    ]
    assert changed_lines(report)[-2:] == [("removed", "replicas: 1"), ("added", "replicas: 3")]


def test_random_output_is_no_change_but_a_chosen_password_is(engine):
    assert [each.object for each in engine.check(on_sample("replicaCount: 3\n", CHANCE)).diff] == ["Deployment/demo"]
    assert changed_lines(engine.check(on_sample("password: chosen\n", CHANCE)))[1] == ("added", "password: Y2hvc2Vu")


def test_defaults_that_do_not_render_borrow_the_fewest_values(engine):
    chart = {"templates/mail.yaml": CONFIG_MAP + "  to: {{ required `who?` .Values.contact }}\n"}
    report = engine.check(on_sample("replicaCount: 3\ncontact: ops\nlogLevel: info\n", chart))
    assert changed_lines(report) == [("removed", "replicas: 1"), ("added", "replicas: 3")]
    assert "`contact`" in report.compared


def test_broken_yaml_is_still_compared(engine):
    report = engine.check(on_sample("extraEnv:\n  A: b\n"))
    assert [(each.object, each.change) for each in report.diff] == [("Deployment/demo", "changed")]
    assert changed_lines(report) == [("added", "A: b")]
    assert "broken YAML" in report.compared


def test_both_sides_of_a_repeated_key_are_in_the_diff(engine):
    report = engine.check(guide("duplicate-key").example)
    shown = [line.text.strip() for hunk in report.diff[0].hunks for line in hunk.lines]
    assert {'log-level: "info"', "log-level: debug"} <= set(shown)


def test_other_values_can_be_the_other_side(engine):
    report = engine.check(on_sample("replicaCount: 3\n", compare_values=(File("old.yaml", "replicaCount: 2\n"),)))
    assert changed_lines(report) == [("removed", "replicas: 2"), ("added", "replicas: 3")]


def test_the_verdict_comes_before_the_fixes(engine):
    *earlier, last = stages(guide("wrong-type").example, engine.services)
    verdict = next(each for each in earlier if each.stage == "verdict")
    assert (verdict.stage, verdict.verdict, verdict.findings[0].fixes) == ("verdict", "error", ())
    assert verdict.diff and last.findings[0].fixes


def test_cached_and_uncached_reports_are_equal(engine):
    requests = [guide(name).example for name in ("default-conflict", "misplaced-key", "bad-indentation")]
    for request in requests:
        engine.check(request)
    cached = [engine.check(request) for request in requests]
    caches.clear_all()
    assert [engine.check(request) for request in requests] == cached


def test_helms_own_words_name_the_users_file(engine):
    (finding,) = engine.check(on_sample("a: [1\n", name="prod.yaml")).findings
    assert finding.tool_message.startswith("failed to parse prod.yaml") and not finding.modelled


def test_input_that_does_not_parse_is_reported_without_a_chart(engine):
    (finding,) = engine.check(CheckRequest((File("values.yaml", "image:\n\ttag: v2\n"),))).findings
    assert (finding.rule, finding.locations[0].line) == ("stray-character", 2)


def test_a_missing_kubernetes_version_renders_as_asked_and_says_who_judged(engine):
    chart = {"templates/version.yaml": CONFIG_MAP + "  version: {{ .Capabilities.KubeVersion }}\n"}
    request = on_sample("", chart, kube_version="1.35")
    assert "judged by 1.34" in engine.check(request).assumptions[-1].message
    assert "version: v1.35.0" in explore.rendered(request, engine.services).manifests[0].text


def test_a_charts_patch_applies_with_git(engine, tmp_path):
    request = guide("bad-indentation").example
    for file in request.chart_files:
        (path := tmp_path / file.name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(file.text)
    patch = engine.check(request).findings[0].fixes[0].patch
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)  # a chart is seldom its repository's root
    subprocess.run(["git", "apply"], input=patch, text=True, cwd=tmp_path / "chart", check=True)
    assert faults(engine.check(replace(request, chart=str(tmp_path / "chart"), chart_files=()))) == []


def test_kinds_with_no_definition_are_one_finding(engine):
    objects = [f"apiVersion: {kind.lower()}.example.com/v1\nkind: {kind}\nmetadata: {{name: a}}\n" for kind in "ABC"]
    report = engine.check(on_sample("", {"templates/others.yaml": "---\n".join(objects)}))
    (finding,) = report.findings
    assert finding.objects == ("A/a", "B/a", "C/a") and "each of A, B and C comes from" in finding.message
    assert (report.verdict, report.coverage) == ("unchecked", Coverage("all", "all", "part"))


def test_only_a_finished_check_is_clean(engine):
    *earlier, last = stages(on_sample("replicaCount: 2\n"), engine.services)
    assert ({each.verdict for each in earlier}, earlier[-1].status, last.verdict) == (
        {"unchecked"},
        "complete",
        "clean",
    )


def test_a_withheld_report_keeps_what_decides_its_verdict_and_its_fixes():
    findings = Finding("wrong-type", "warning", "", ambiguous=True), Finding("not-checked", "info", "", unchecked=True)
    assert [(each.ambiguous, each.unchecked) for each in without_chart(Report("incomplete", findings)).findings] == [
        (True, False),
        (False, True),
    ]
    assert without_chart(Report("complete", coverage=WHOLE)).verdict == "clean"
