"""SARIF 2.1.0, for code scanning and editors."""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import quote

from playground.cli.formats.places import is_own, own_places
from playground.cli.formats.words import description, is_worth_a_mark
from playground.common.encodings import encoding_of
from playground.report import Edit, Finding, Fix, Place, Report
from playground.rules.guides import guide
from playground.rules.registry import RULES

Json = dict[str, Any]
SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
LEVELS = {"error": "error", "warning": "warning", "info": "note"}
FINGERPRINT = "chartPlayground/v1"  # a change to what it is made of needs a new version


def log(report: Report) -> str:
    findings = [each for each in report.findings if is_worth_a_mark(each)]
    placed = [(each, places) for each in findings if (places := own_places(report, each))]
    rules = sorted({each.rule for each, _ in placed})
    seen: Counter[str] = Counter()
    results = {
        id(each): _result(each, places, seen) for each, places in sorted(placed, key=lambda pair: pair[1][0].line)
    }
    # Code scanning refuses a result with no location.
    notes = [
        {"level": LEVELS[each.severity], "message": _text(description(each))}
        for each in findings
        if id(each) not in results
    ]
    run = {
        "tool": {
            "driver": {
                "name": "Chart Playground",
                "version": version("chart-playground"),
                "rules": [*map(_rule, rules)],
            }
        },
        "invocations": [{"executionSuccessful": report.status != "failed", "toolExecutionNotifications": notes}],
        "columnKind": "unicodeCodePoints",
        "results": [results[id(each)] | {"ruleIndex": rules.index(each.rule)} for each, _ in placed],
        "properties": {"verdict": report.verdict},
    }
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _rule(name: str) -> Json:
    if name not in RULES:
        return {"id": name}
    found = guide(name)
    help = {"text": found.markdown or found.title, "markdown": found.markdown or found.title}
    return {"id": name, "shortDescription": {"text": found.title}, "help": help}


def _result(finding: Finding, places: list[Place], seen: Counter[str]) -> Json:
    """Its fingerprint has no line number, so it outlasts edits around it."""
    first, *others = places
    identity = finding.rule, first.file, first.snippet.partition("\n")[0].strip(), finding.values
    what = identity if finding.values else (*identity, re.sub(r"\d+", "", finding.message))
    digest = hashlib.sha256(json.dumps(what).encode()).hexdigest()[:32]
    seen[digest] += 1
    result = {
        "ruleId": finding.rule,
        "level": LEVELS[finding.severity],
        "message": _text(description(finding)),
        "locations": [_location(first)],
        "relatedLocations": [_location(place) | {"id": number} for number, place in enumerate(others, 1)],
        "partialFingerprints": {FINGERPRINT: f"{digest}:{seen[digest]}"},
        "fixes": list(_fixes(finding.fixes)),
        "suppressions": [{"kind": "inSource"}] if finding.silenced else [],
    }
    return {name: value for name, value in result.items() if value}


def _text(text: str) -> Json:
    """A single brace starts a placeholder, and brackets make links."""
    return {"text": re.sub(r"(?<=\])(?=\()", " ", text).replace("{", "{{").replace("}", "}}")}


def _artifact(file: str) -> Json:
    return {"uri": quote(os.fsencode(file))}


def _location(place: Place) -> Json:
    region = {"startLine": place.line, "endLine": place.end_line}
    if (place.end_line, place.end_column) > (place.line, place.column):
        mark = place.line == 1 and place.snippet.startswith("\ufeff")  # which SARIF does not count
        end = place.end_column - (mark and place.end_line == 1)
        region |= {"startColumn": max(place.column - mark, 1), "endColumn": max(end, 1)}
    location: Json = {"physicalLocation": {"artifactLocation": _artifact(place.file), "region": region}}
    return location | ({"message": _text(place.label)} if place.label else {})


def _fixes(fixes: tuple[Fix, ...]) -> Iterator[Json]:
    for fix in fixes:
        if fix.edits and all(is_own(Place(edit.file, 1, 1)) for edit in fix.edits):
            by_file = groupby(sorted(fix.edits, key=lambda edit: (edit.file, edit.start)), lambda edit: edit.file)
            yield {"description": _text(fix.title), "artifactChanges": [_change(file, [*own]) for file, own in by_file]}


def _change(file: str, edits: list[Edit]) -> Json:
    content = Path(file).read_bytes()
    text = content.decode(encoding_of(content), "replace")

    def position(offset: int) -> tuple[int, int]:
        before = text[:offset].removeprefix("\ufeff")
        return before.count("\n") + 1, len(before) - before.rfind("\n")

    def replacement(edit: Edit) -> Json:
        names = "startLine", "startColumn", "endLine", "endColumn"
        region = dict(zip(names, (*position(edit.start), *position(edit.end)), strict=True))
        return {"deletedRegion": region, "insertedContent": {"text": edit.text}}

    return {"artifactLocation": _artifact(file), "replacements": [*map(replacement, edits)]}
