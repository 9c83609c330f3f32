"""What a report may say when its chart is not published: nothing that was made from the chart's text."""

from dataclasses import replace
from typing import get_args

from playground.inputs.release import ProblemKind
from playground.report import Finding, Report
from playground.rules.guides import guide
from playground.rules.registry import RULES

FROM_THE_INPUT_ALONE = get_args(ProblemKind)
WITHHELD = "The chart is private and was not published, so the details are left out."


def without_chart(report: Report) -> Report:
    """Built field by field, so that a new one is left out until it is known to be harmless."""
    return Report(
        report.status,
        tuple(map(_finding, report.findings)),
        setup=replace(report.setup, chart="", digest="", confirmed=""),
        compared=WITHHELD,
        assumptions=tuple(each for each in report.assumptions if not each.add_on),  # they tell what the chart uses
        reproduction=report.reproduction,
        coverage=report.coverage,
    )


def _finding(finding: Finding) -> Finding:
    own = [place for place in finding.locations if place.role == "input"]
    if finding.rule in FROM_THE_INPUT_ALONE:
        fixes = (replace(fix, effects=(), uncovers=()) for fix in finding.fixes if not fix.uncovers)
        return replace(finding, locations=tuple(own), fixes=tuple(fix for fix in fixes if fix.target == "input"))
    return Finding(
        finding.rule,
        finding.severity,
        guide(finding.rule).title if finding.rule in RULES else "The check could not be finished.",
        tuple(replace(place, label="") for place in own),
        explanation=WITHHELD,
        modelled=finding.modelled,
        culprit=finding.culprit,
        ambiguous=finding.ambiguous,
        unchecked=finding.unchecked,
    )
