"""The record of what one release's check read, rendered and judged, and a finding for each thing that it left out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from playground.charts import confirmation
from playground.charts.failures import listed
from playground.evaluate import Evaluation
from playground.inputs.release import Gap, Step
from playground.report import Finding
from playground.verdict import Coverage, Extent


def coverage_of(evaluation: Evaluation, findings: Sequence[Finding]) -> Coverage:
    steps = {gap.step for gap in _gaps(evaluation)}
    if any(problem.leaves_input_unread for problem in evaluation.release.problems):
        steps.add("read")
    if any(finding.unchecked for finding in findings):
        steps.add("judged")

    def extent(step: Step, was_done: bool) -> Extent:
        return "part" if step in steps else "all" if was_done else "none"

    renders = not evaluation.render.error
    return Coverage(extent("read", not evaluation.input_errors), extent("rendered", renders), extent("judged", renders))


def gap_findings(evaluation: Evaluation) -> Iterator[Finding]:
    return map(gap_finding, _gaps(evaluation))


def gap_finding(gap: Gap) -> Finding:
    rule, places = "missing-input" if gap.is_missing_input else "not-checked", (gap.place,) if gap.place else ()
    return Finding(rule, "info", gap.message, places, advice=gap.advice, culprit=gap.culprit, unchecked=True)


def _gaps(evaluation: Evaluation) -> Iterator[Gap]:
    yield from evaluation.release.gaps
    if evaluation.input_errors:
        return
    yield from _of_copy(evaluation)
    if installed := evaluation.installed:
        yield from _of_upgrade(evaluation, installed)


def _of_upgrade(evaluation: Evaluation, installed: Evaluation) -> Iterator[Gap]:
    own, old = evaluation.release, installed.release
    if error := installed.render.error:
        reason = installed.input_errors[0].message if installed.input_errors else error.partition("\n")[0][:300]
        message = f"The upgrade was not checked, because the installed release does not render: {reason}"
        yield Gap("rendered", message, advice="Give the chart and the values that it was installed with.")
    # The lines of the installed side are not the user's input, so no place is given.
    unread = [Gap("read", each.message) for each in old.problems if each.leaves_input_unread]
    known = {*(gap.message for gap in own.gaps), *(problem.message for problem in own.problems)}
    for gap in (gap for gap in (*old.gaps, *unread) if gap.message not in known):
        yield replace(gap, message=f"In the installed release: {gap.message}", place=None)
    if gone := [f"`{name}`" for name in old.resources if name != old.resource and name not in own.resources]:
        yield Gap("judged", f"The installed side also has {listed(gone)}. What removing that deletes was not checked.")
    if installed.has_chart and installed.chart.digest != evaluation.chart.digest:
        yield from _of_copy(installed)


def _of_copy(evaluation: Evaluation) -> Iterator[Gap]:
    if (confirmed := confirmation.of(evaluation.base_chart)) and confirmed.is_overdue:
        chart = evaluation.base_chart
        message = (
            f"A repository is out of reach, so {chart.name} {chart.version} was checked as it was on "
            f"{datetime.fromtimestamp(confirmed.time, UTC):%Y-%m-%d at %H:%M} UTC. It may have been republished since."
        )
        yield Gap("judged", message, culprit="repository")
