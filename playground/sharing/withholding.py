"""What a report may say when its chart or a remote base is not published: nothing that was made from their text."""

from dataclasses import replace
from typing import get_args

from playground.inputs.release import ProblemKind
from playground.report import REMOTE_PREFIX, Finding, Place, Report
from playground.rules.guides import guide
from playground.rules.registry import RULES

FROM_THE_INPUT_ALONE = get_args(ProblemKind)
WITHHELD = "The chart is private and was not published, so the details are left out."
BASE_WITHHELD = "A remote base is private and was not published, so the details are left out."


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


def without_bases(report: Report) -> Report:
    """Of one that is without its chart already. Only the release's names stay."""

    def is_own(place: Place | None) -> bool:
        return place is not None and not place.file.startswith(REMOTE_PREFIX)

    setup = report.setup
    return replace(
        report,
        findings=tuple(_outline(each, [*filter(is_own, each.locations)], BASE_WITHHELD) for each in report.findings),
        setup=replace(setup, location=setup.location if is_own(setup.location) else None, resources=(setup.resource,)),
        compared=BASE_WITHHELD,
        assumptions=(),
    )


def _finding(finding: Finding) -> Finding:
    own = [place for place in finding.locations if place.role == "input"]
    if finding.rule in FROM_THE_INPUT_ALONE:
        fixes = (replace(fix, effects=(), uncovers=()) for fix in finding.fixes if not fix.uncovers)
        return replace(finding, locations=tuple(own), fixes=tuple(fix for fix in fixes if fix.target == "input"))
    return _outline(finding, own, WITHHELD)


def _outline(finding: Finding, places: list[Place], explanation: str) -> Finding:
    return Finding(
        finding.rule,
        finding.severity,
        guide(finding.rule).title if finding.rule in RULES else "The check could not be finished.",
        tuple(replace(place, label="") for place in places),
        explanation=explanation,
        modelled=finding.modelled,
        culprit=finding.culprit,
        ambiguous=finding.ambiguous,
        unchecked=finding.unchecked,
    )
