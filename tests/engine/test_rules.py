import os
from dataclasses import replace
from pathlib import Path

import pytest

from playground import rules
from playground.rules.guides import guide
from playground.rules.registry import FILES, RULES
from tests.support.engine import assert_same_fixes_with_rules_reversed, faults, on_sample

# Only the user can know what these need.
WITHOUT_FIX = {
    *("bad-request", "merge-conflict", "nil-printed", "release-too-large"),
    *("missing-input", "not-checked", "unread-key", "duplicate-object", "immutable-field", "object-deleted"),
    *(
        "broken-yaml",
        "template-error",
        "schema-violation",
        "failed-patch",
        "helm-refusal",
        "invalid-value",
        "values-not-a-map",
    ),
    *("admission-policy", "namespace-limit", "foreign-object", "default-digest"),
}


def assert_snapshot(name, text):
    """With UPDATE_SNAPSHOTS=1, writes it instead."""
    file = Path(__file__).with_name("snapshots") / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        file.write_text(text)
    assert text == file.read_text()


def test_every_rule_file_is_registered():
    files = {path.stem.replace("_", "-") for path in Path(rules.__file__).parent.glob("*/[a-z]*.py")}
    assert files == set(RULES)


@pytest.mark.parametrize("name", RULES)
def test_a_rule_has_a_page_whose_example_shows_it(engine, name):
    page = guide(name)
    assert page.title.endswith(".") and page.markdown

    (finding,) = engine.check(page.example).findings

    assert finding.rule == name
    assert_same_fixes_with_rules_reversed(engine, page.example)
    assert_snapshot(
        name,
        "".join(
            [f"{finding.severity}: {finding.message}\n", *(f"\n{fix.title}\n{fix.patch}" for fix in finding.fixes[:1])]
        ),
    )
    assert bool(finding.fixes) == (name not in WITHOUT_FIX)
    for fix in finding.fixes:
        assert faults(engine.check(engine.applied(page.example, fix))) == []


@pytest.mark.parametrize("name", [name for name in RULES if FILES[name].parent.name in ("templates", "kubernetes")])
def test_a_rule_holds_in_templates_with_crlf_and_further_lines(engine, name):
    example = guide(name).example
    files = [
        replace(file, text=f"{file.text}# end\n".replace("\n", "\r\n")) if "/templates/" in file.name else file
        for file in example.chart_files
    ]

    (finding,) = engine.check(replace(example, chart_files=tuple(files))).findings

    assert (finding.rule, bool(finding.fixes)) == (name, name not in WITHOUT_FIX)


def crash(_):
    raise KeyError("hunter2")


def test_a_rule_that_crashes_loses_only_its_own_diagnosis(engine, monkeypatch):
    monkeypatch.setitem(RULES, "switched-off", replace(RULES["switched-off"], explain=crash))

    report = engine.check(on_sample("replicaCont: 3\n"))

    assert (report.status, [(each.rule, len(each.fixes)) for each in report.findings]) == (
        "complete",
        [("misplaced-key", 1)],
    )


def test_a_detector_that_crashes_keeps_the_verdict_from_being_clean(engine, monkeypatch):
    monkeypatch.setitem(RULES, "list-gap", replace(RULES["list-gap"], detect=crash))

    report = engine.check(on_sample("replicaCount: 3\n"))

    assert report.verdict == "unchecked"
    assert "`list-gap`" in report.findings[0].message and "hunter2" not in str(report)
