from dataclasses import replace
from pathlib import Path

import pytest

from playground import rules
from playground.rules.guides import guide
from playground.rules.registry import RULES
from tests.support.engine import faults

# Only the user can know what these need.
WITHOUT_FIX = {
    *("bad-request", "merge-conflict", "nil-printed", "release-too-large"),
    *("missing-input", "not-checked", "unread-key", "duplicate-object", "immutable-field", "object-deleted"),
    *("broken-yaml", "template-error", "schema-violation", "helm-refusal", "invalid-value", "values-not-a-map"),
}


def test_every_rule_file_is_registered():
    files = {path.stem.replace("_", "-") for path in Path(rules.__file__).parent.glob("*/[a-z]*.py")}
    assert files == set(RULES)


@pytest.mark.parametrize("name", RULES)
def test_a_rule_has_a_page_whose_example_shows_it(engine, name):
    page = guide(name)
    assert page.title.endswith(".") and page.markdown

    (finding,) = engine.check(page.example).findings

    assert finding.rule == name
    assert bool(finding.fixes) == (name not in WITHOUT_FIX)
    for fix in finding.fixes:
        assert faults(engine.check(engine.applied(page.example, fix))) == []


@pytest.mark.parametrize("name", RULES)
def test_a_rule_holds_in_templates_with_crlf_and_further_lines(engine, name):
    example = guide(name).example
    files = [
        replace(file, text=f"{file.text}# end\n".replace("\n", "\r\n")) if "/templates/" in file.name else file
        for file in example.chart_files
    ]

    (finding,) = engine.check(replace(example, chart_files=tuple(files))).findings

    assert (finding.rule, bool(finding.fixes)) == (name, name not in WITHOUT_FIX)
