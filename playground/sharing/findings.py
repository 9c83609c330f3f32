"""Tells which findings are the same, in checks of one request, of its masked form and of its minimised form."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass

from pydantic import ConfigDict, with_config

from playground.common.errors import BadRequest
from playground.report import Finding, Place, Report


@with_config(ConfigDict(extra="ignore"))
@dataclass(frozen=True)
class Position:
    file: str
    line: int
    column: int = 1


@with_config(ConfigDict(extra="ignore"))
@dataclass(frozen=True)
class FindingId:
    """The fields of a finding that identify it, so a whole finding from a report serves as one."""

    rule: str
    locations: tuple[Position, ...] = ()
    values: tuple[str, ...] = ()

    @staticmethod
    def of(finding: Finding) -> "FindingId":
        places = tuple(Position(each.file, each.line, each.column) for each in finding.locations[:1])
        return FindingId(finding.rule, places, finding.values)

    def fits(self, finding: Finding) -> bool:
        is_placed = not self.locations or FindingId.of(finding).locations == self.locations[:1]
        return finding.rule == self.rule and is_placed and self.values in ((), finding.values)


def chosen_finding(report: Report, choice: FindingId | int) -> Finding:
    """A number is an index into the report's findings."""
    if isinstance(choice, FindingId):
        if finding := next(filter(choice.fits, report.findings), None):
            return finding
        raise BadRequest(f"There is no finding of {choice.rule[:60]!r} at that place any more. Choose one again.")
    if not 0 <= choice < len(report.findings):
        raise BadRequest(f"There is no finding {choice} to minimise for: this check has {len(report.findings)}.")
    return report.findings[choice]


def counterpart(finding: Finding, original: Report, masked: Report) -> Finding:
    """The same finding once the request is masked."""

    def alike(report: Report) -> list[Finding]:
        same = [each for each in report.findings if _gist(each) == _gist(finding)]
        return sorted(same, key=lambda each: [place.column for place in _written_at(each)])

    if len(alike(masked)) != len(alike(original)):
        raise BadRequest("Masking changes that finding, so there is nothing to minimise for. Keep the text it needs.")
    return alike(masked)[alike(original).index(finding)]


def survivor(finding: Finding, minimised: Report) -> Finding | None:
    """The same finding once other lines are gone. With fewer keys around it, an unread key may turn out misspelt."""
    same_rule = [each for each in minimised.findings if each.rule == finding.rule]
    about_its_values = [each for each in minimised.findings if finding.values and _keys(each) == _keys(finding)]
    alike = [each for each in same_rule if _traits(each) & _traits(finding)]
    return next(iter([each for each in about_its_values if each in same_rule] or about_its_values or alike), None)


def _keys(finding: Finding) -> set[str]:
    """Without indexes, which shift when a list's other items go."""
    return {re.sub(r"\[\d+\]", "[]", path) for path in finding.values}


def _traits(finding: Finding) -> set[str]:
    """Its values or, if it has none, the line that it is about and its message without numbers."""
    return _keys(finding) or {*(place.snippet for place in finding.locations[:1]), re.sub(r"\d+", "", finding.message)}


def distance(original: Report, masked: Report) -> int:
    """How many findings, or facts that were read from the paste, differ."""
    before, after = _outline(original), _outline(masked)
    return (before - after).total() + (after - before).total()


def _outline(report: Report) -> Counter[Hashable]:
    setup, reproduced = report.setup, report.reproduction and report.reproduction.reproduced
    facts = setup.syntax, setup.deployer, setup.helm_version, setup.kube_version.split(".")[:2], reproduced
    return Counter([*map(_gist, report.findings), repr(facts)])


def _gist(finding: Finding) -> Hashable:
    """Messages quote values, so they differ; masking keeps every line where it was."""
    return finding.rule, finding.severity, *(place.line for place in _written_at(finding))


def _written_at(finding: Finding) -> list[Place]:
    return [place for place in finding.locations if place.role != "rendered"][:1]
