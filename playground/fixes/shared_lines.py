"""Releases can share lines, files and a chart. A fix that was proved for one must do the others no harm."""

import time
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from playground.common.errors import PlaygroundError
from playground.common.values import same
from playground.diagnosis.rule import Candidate
from playground.diagnosis.stand_ins import with_fitted_stand_ins
from playground.evaluate import Evaluation, Run
from playground.fixes.edits import applied
from playground.inputs.release import Release
from playground.report import Edit, Finding, Fix, Place, Report, Setup
from playground.request import CheckRequest
from playground.rules.registry import all_faults


@dataclass(frozen=True)
class Neighbour:
    """Another release of the same paste."""

    request: CheckRequest
    run: Run
    proved: frozenset[tuple[Edit, ...]] = field(default_factory=frozenset)  # the fixes of its own check

    def is_unharmed(self, fix: Fix, own: Setup) -> bool:
        """Where that cannot be told, it is not."""
        with suppress(PlaygroundError):
            return fix.edits in self.proved or self._tolerates(self._concerning(fix, own))
        return False

    @cached_property
    def _as_read(self) -> Evaluation:
        return self.run.evaluate(self.request)

    @cached_property
    def _fitted(self) -> Evaluation:
        return with_fitted_stand_ins(self._as_read)

    def _concerning(self, fix: Fix, own: Setup) -> tuple[Edit, ...]:
        evaluation = self._as_read
        if fix.target == "chart":
            return fix.edits if evaluation.has_chart and evaluation.chart.digest == own.digest else ()
        texts = {file.name: file.text for file in self.request.inputs}
        private = own.location if _are_apart(own.location, evaluation.release.place) else None
        return tuple(edit for edit in fix.edits if edit.file in texts and not _is_inside(edit, private, texts))

    def _tolerates(self, edits: tuple[Edit, ...]) -> bool:
        """It reads or renders as before, or only loses faults."""
        if not edits or _deploys_alike(self._as_read, _edited(self._as_read, edits)):
            return True
        before, after = self._fitted, _edited(self._fitted, edits)
        if not before.render.error and not after.input_errors and before.renderer.same_output(after.render):
            return True
        return _symptoms(after) < _symptoms(before)


def without_harmful_fixes(report: Report, neighbours: Sequence[Neighbour], deadline: float) -> Report:
    def harmed_by(fix: Fix) -> Neighbour | None:
        harmed = (each for each in neighbours if time.monotonic() > deadline or not each.is_unharmed(fix, report.setup))
        return next(harmed, None)

    def safe(finding: Finding) -> Finding:
        harmed = {fix: harmed_by(fix) for fix in finding.fixes}
        kept = tuple(fix for fix in finding.fixes if not harmed[fix])
        if kept or not finding.fixes or not (neighbour := harmed[finding.fixes[0]]):
            return replace(finding, fixes=kept)
        advice = (
            f"This would mend it here: {finding.fixes[0].title}. But `{neighbour.request.resource}` uses the same "
            "lines, and may need them as they are. Make the change for this release alone."
        )
        return replace(finding, fixes=(), ambiguous=False, advice=advice)

    return replace(report, findings=tuple(map(safe, report.findings)))


def _edited(evaluation: Evaluation, edits: tuple[Edit, ...]) -> Evaluation:
    return next(applied(evaluation, Candidate("", edits=edits)))[1]


def _deploys_alike(before: Evaluation, after: Evaluation) -> bool:
    def setting(release: Release) -> object:
        return release.name, release.namespace, release.chart, release.deployer, len(release.problems)

    return (
        before.request.chart_files == after.request.chart_files
        and setting(before.release) == setting(after.release)
        and same(before.release.values, after.release.values)
    )


def _symptoms(evaluation: Evaluation) -> set[Hashable]:
    return {symptom for fault in all_faults(evaluation) if fault.severity != "info" for symptom in fault.symptoms}


def _are_apart(one: Place | None, other: Place | None) -> bool:
    return bool(one and other and (one.file != other.file or one.end_line < other.line or other.end_line < one.line))


def _is_inside(edit: Edit, place: Place | None, texts: Mapping[str, str]) -> bool:
    if not place or place.file != edit.file:
        return False
    first, last = (texts[edit.file].count("\n", 0, offset) + 1 for offset in (edit.start, edit.end))
    return place.line <= first and last <= place.end_line
