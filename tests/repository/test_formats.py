import json
import re
import shlex
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

from playground.cli.formats.markdown import comment
from playground.report import DiffLine, Finding, Hunk, ObjectDiff, Report
from tests.support.folders import NOTE, PUBLIC, commit, helm_release, write
from tests.web.samples import REFUSED

ROOT = Path(__file__).parents[2]
ODD_NAME = "my apps/a,b.yaml"
SECRET = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {a: {{ .Values.text | quote }}}\n"


def test_sarif_has_the_line_a_fix_that_applies_and_a_fingerprint_that_outlasts_other_edits(run):
    def results(text):
        log = json.loads(run(NOTE | {ODD_NAME: text}, "--format", "sarif", ".").stdout)
        assert log["version"] == "2.1.0"
        return log["runs"][0]["results"]

    text = helm_release("till", PUBLIC)
    [first], [moved] = results(text), results("\ufeff# café 🎈\r\n" + text.replace("\n", "\r\n"))
    assert first["partialFingerprints"] == moved["partialFingerprints"]
    where = moved["locations"][0]["physicalLocation"]
    assert (where["artifactLocation"]["uri"], where["region"]["startLine"]) == ("my%20apps/a%2Cb.yaml", 12)

    lines = text.split("\n")
    for each in reversed(first["fixes"][0]["artifactChanges"][0]["replacements"]):
        region, line = each["deletedRegion"], lines[each["deletedRegion"]["startLine"] - 1]
        new = line[: region["startColumn"] - 1] + each["insertedContent"]["text"] + line[region["endColumn"] - 1 :]
        lines[region["startLine"] - 1] = new
    assert results("\n".join(lines)) == []


def test_annotations_are_escaped_and_a_charts_fault_lies_in_its_template(run):
    *marks, summary = run(NOTE | {ODD_NAME: helm_release("a", PUBLIC)}, "--format", "github", ".").stdout.splitlines()
    assert [each.partition(",col=")[0] for each in marks] == ["::error file=my apps/a%2Cb.yaml,line=11,endLine=11"]
    assert "%0AProven fix: " in marks[0] and summary == "1 error."
    done = run({"charts/note/templates/bad.yaml": "{{ end }}\n"}, "--format", "github", "--chart", "charts/note")
    assert done.stdout.startswith("::error file=charts/note/templates/bad.yaml,line=1,")


def test_a_comment_shows_the_diff_masks_secrets_and_keeps_text_as_text(run, work):
    commit(
        work, NOTE | {"charts/note/templates/secret.yaml": SECRET.replace("}}}", "}} }"), "a.yaml": helm_release("a")}
    )
    edited = helm_release("a", '    labels: {"<img src=x> @team": "```"}\n').replace("text: a", "text: hunter2-x9")
    text = run({"a.yaml": edited}, "--base", "main", "--format", "markdown", ".").stdout
    html = MarkdownIt().enable("table").render(text)
    assert "```diff" in text and "hunter2" not in text and "@team" in text
    assert "<img" not in html and "@team" not in re.sub(r"(?s)<code.*?</code>", "", html)


def test_a_huge_comment_keeps_its_verdict_and_says_what_was_left_out():
    hunk = Hunk(tuple(DiffLine("added", f"é{'x' * 70}", after=1) for _ in range(2000)))
    diffs = tuple(ObjectDiff("ConfigMap/a", "added", (hunk,), release=str(at)) for at in range(10))
    findings = tuple(Finding("wrong-type", "error", f"{at} {'é' * 3000}") for at in range(100))
    text = comment(Report("complete", findings=findings, diff=diffs), with_diff=True, with_noise=False)
    assert len(text.encode()) < 65_536 and "100 errors." in text
    assert re.search(r"Left out.*: \d+ findings, 10 diffs", text)


def test_a_bug_report_gets_a_reply(run):
    issue = f"### What happened?\n\nThe install fails with these values:\n\n```yaml\n{REFUSED}```\n"
    text = run(NOTE | {"issue.md": issue}, "--format", "markdown", "--chart", "charts/note", "issue.md").stdout
    assert "Thanks for the report. I can reproduce this" in text and '+  public: "true"' in text


@pytest.mark.parametrize(
    ("values", "verdict", "status", "words"),
    [
        ("txet: a  # chart-playground: ignore[misplaced-key, unread-key]\n", "clean", 0, "Silenced: 1 warning."),
        ("labels:\r\n  # chart-playground: ignore[wrong-type]\r\n  a: true\r\n", "unchecked", 0, "Silenced: 1 error."),
        ("labels:\n  a: true  # chart-playground: ignore[unread-key]\n", "error", 1, "1 error."),
        ("labels:\n  a: true  # chart-playground: ignore[wrong-type]\n  b: true\n", "error", 1, "1 error."),
    ],
)
def test_a_comment_silences_one_rule_on_one_line(run, report, values, verdict, status, words):
    arguments = "--chart", "charts/note", "values.yaml"
    assert report(NOTE | {"values.yaml": values}, *arguments)["verdict"] == verdict
    done = run({}, *arguments)
    assert done.exit_code == status and words in done.stdout


def test_the_hooks_and_the_documented_workflows_run(run, work):
    commit(work, NOTE | {"a.yaml": helm_release("a")})
    write(work, {"a.yaml": helm_release("a", PUBLIC)})
    for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text()):
        assert "a.yaml:11" in run({}, *shlex.split(hook["entry"])[2:], *hook["args"]).stdout
    blocks = re.findall(r"(?s)```yaml\n(on:.*?)```", (ROOT / "docs/repositories.md").read_text())
    scripts = [
        step.get("run", "") for text in blocks for job in yaml.safe_load(text)["jobs"].values() for step in job["steps"]
    ]
    assert len(blocks) == 2 and not any("${{" in script for script in scripts)  # a stranger's text would be run
