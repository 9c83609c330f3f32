"""A comment in the user's file silences one rule on one line. The finding stays, as a note that says so."""

import re
from collections.abc import Iterable
from dataclasses import replace

from playground import verdict
from playground.report import Finding, Place, Report, by_urgency
from playground.request import File

COMMENT = re.compile(r"(?:#|//|/\*)[ \t]*chart-playground:[ \t]*ignore\[([\w\s,-]+)\]", re.IGNORECASE)
ONLY_COMMENT = re.compile(r"\ufeff?\s*(?:#|//|(?:\{\{-? *)?/\*)")


def with_silenced(report: Report, inputs: Iterable[File]) -> Report:
    """The deployer still refuses what a silenced error is about, so such a report is never clean."""
    lines = {file.name: file.text.split("\n") for file in inputs if COMMENT.search(file.text)}
    findings = tuple(_as_note(each) if _is_silenced(each, lines) else each for each in report.findings)
    if findings == report.findings:
        return report
    coverage = report.coverage
    if any(each.silenced == "error" for each in findings):
        coverage = replace(coverage, judged="part")
    status = report.status if report.status == "failed" else verdict.status_of(coverage, findings)
    return replace(report, findings=by_urgency(findings), coverage=coverage, status=status)


def _is_silenced(finding: Finding, lines: dict[str, list[str]]) -> bool:
    """A finding about several values needs a comment on the line of each."""
    if finding.severity == "info" or finding.rule == "bad-request":
        return False
    written = [place for place in finding.locations if place.role == "input"]
    places = {(each.file, each.line): each for each in written or finding.locations[:1]}.values()
    marked = sum(finding.rule in _rules_at(place, lines) for place in places)
    return marked >= max(min(len(finding.values), len(places)), 1)


def _rules_at(place: Place, lines: dict[str, list[str]]) -> set[str]:
    """From the line itself, and from a comment alone on the line above it."""
    if own := lines.get(place.file):
        above = [line for line in own[max(place.line - 2, 0) : place.line - 1] if ONLY_COMMENT.match(line)]
        texts = [*above, *own[place.line - 1 : place.line]]
    else:
        texts = place.snippet.split("\n")[:1] if place.role in ("template", "default") else []
    return {rule.strip().lower() for text in texts for names in COMMENT.findall(text) for rule in names.split(",")}


def _as_note(finding: Finding) -> Finding:
    return replace(
        finding,
        severity="info",
        message=f"A comment silences this {finding.severity}: {finding.message}",
        fixes=(),
        ambiguous=False,
        silenced=finding.severity,
        unchecked=finding.severity == "error",
    )
