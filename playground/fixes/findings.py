"""Turns faults into findings: each with its cause, its places and its proven fixes, and one for each cause."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from playground.common.errors import LimitExceeded
from playground.common.values import KeyPath, dotted, overlaps
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, Step, reached, refusals
from playground.diagnosis.rule import Diagnosis
from playground.diagnosis.stand_ins import blamed_stand_ins
from playground.evaluate import SCRATCH_CHART, Evaluation
from playground.fixes.edits import edits_between, git_diff
from playground.fixes.hidden import as_hidden, with_errors_mended
from playground.fixes.search import Attempt, Search
from playground.fixes.unserved_kinds import with_unserved_kinds_joined
from playground.render.helm import HelmValues, render
from playground.report import Finding, Fix, Place
from playground.rules.registry import OWNERS, all_faults, silent_faults

SEVERITIES = ("error", "warning", "info")
MOST_PLACES, MOST_VALUE_PLACES, MOST_HIDDEN = 24, 4, 4
LOOK_AHEAD, KEY_SLIPS = 4, ("no-effect", "misspelt-entry")


@dataclass(frozen=True)
class Mended:
    """The input with one finding's best fix."""

    after: Evaluation

    def lacks(self, fault: Fault) -> bool:
        is_seen = self._step >= fault.step and not (fault.step == Step.INPUT and self.after.input_errors)
        return is_seen and self._symptoms.isdisjoint(fault.symptoms)

    @cached_property
    def _step(self) -> Step:
        return reached(self.after)

    @cached_property
    def _symptoms(self) -> set[Hashable]:
        return {symptom for fault in all_faults(self.after) for symptom in fault.symptoms}


class Findings:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        self.found: list[Finding] = []
        self._claimed: list[KeyPath] = []
        self._mended: list[Mended] = []
        self._searches: dict[Fault, Search] = {}  # begun ahead of their turn

    def at_a_glance(self) -> list[Finding]:
        """The tools' verdicts as they are, before any search for their causes."""
        faults = with_unserved_kinds_joined(refusals(self.evaluation))
        ours = [
            fault
            for fault in faults
            if fault.severity != "info" and blamed_stand_ins(DiagnosisContext(self.evaluation, fault))
        ]
        return [_on_stand_in(self._plain(each), each) if each in ours else self._plain(each) for each in faults]

    def diagnosing(self) -> Iterator[Callable[[], list[Finding]]]:
        """Fills `found`. After each step, it offers the findings so far, with the refusals that are still to come."""
        faults = with_unserved_kinds_joined(refusals(self.evaluation))
        pending = sorted(faults, key=lambda fault: SEVERITIES.index(fault.severity))

        def so_far() -> list[Finding]:
            return [*self.found, *(self._plain(fault) for fault in pending if fault in faults)]

        try:
            self.evaluation.run.budget.start_diagnosis()
            if pending and pending[0].severity == "error" and self.evaluation.render.has_output:
                # The cause needs the merged values, and a fix's effect the random lines.
                self.evaluation.renderer.start_merged()
                self.evaluation.renderer.start_volatile()
            while pending and pending[0].severity == "error":
                if self._add(pending.pop(0)):
                    yield so_far
            pending = sorted([*silent_faults(self.evaluation), *pending], key=lambda f: SEVERITIES.index(f.severity))
            while pending:
                self._look_ahead(pending)
                if self._add(fault := pending.pop(0)) and fault.severity != "info":
                    yield so_far
        except LimitExceeded as limit:
            self.found += map(self._plain, pending)
            message = f"The search for causes and fixes stopped early. {limit}"
            self.found.append(Finding("not-checked", "info", message, culprit="playground", unchecked=True))
        else:
            with suppress(LimitExceeded):  # the report is whole without these
                self._add_hidden()

    def _look_ahead(self, pending: list[Fault]) -> None:
        """Slips in keys come in numbers, and seldom share a cause."""
        for fault in pending[:LOOK_AHEAD]:
            if fault.kind in KEY_SLIPS and fault.severity == "warning" and fault not in self._searches:
                self._searches[fault] = Search(DiagnosisContext(self.evaluation, fault))
                if pending[1:] and not self._is_claimed(fault):
                    self._searches[fault].start_first_render()

    def _add_hidden(self) -> None:
        if not (after := with_errors_mended(self.evaluation, self.found)):
            return
        known = {symptom for fault in all_faults(self.evaluation) for symptom in fault.symptoms}
        behind = Findings(after)
        faults = [each for each in all_faults(after) if each.severity != "info" and not known & set(each.symptoms)]
        for fault in sorted(faults, key=lambda fault: SEVERITIES.index(fault.severity))[:MOST_HIDDEN]:
            behind._add(fault)
        self.found += [as_hidden(each, self.evaluation, after) for each in behind.found if each.severity != "info"]

    def _add(self, fault: Fault) -> bool:
        """Whether it became a finding of its own."""
        if not _is_unchecked(fault) and (self._is_claimed(fault) or any(each.lacks(fault) for each in self._mended)):
            return False
        search = self._searches.pop(fault, None) or Search(DiagnosisContext(self.evaluation, fault))
        context = search.context
        self.found.append(self._plain(fault))  # stands if a limit ends the search
        is_ours = fault.severity != "info" and bool(blamed_stand_ins(context))
        # A template's error does not say which value it is about, so a proved fix shows that it was not the stand-in.
        try:
            if not is_ours or fault.failure:
                search.run()
        except LimitExceeded:
            # A nearer fix may be among those not tried, so only the cause stands.
            if search.fallback and not is_ours:
                self.found[-1] = self._finding(context, *search.fallback, [])
            raise
        fixes = search.fixes
        if is_ours and not fixes:
            self.found[-1] = _on_stand_in(self.found[-1], fault)
        elif told := (fixes[0].rule, fixes[0].diagnosis) if fixes else search.fallback:
            self.found[-1] = replace(self._finding(context, *told, fixes), ambiguous=search.is_ambiguous)
            self._mended += [Mended(fix.change.after) for fix in fixes[:1] if fix.change.after.has_chart]
        return True

    def _is_claimed(self, fault: Fault) -> bool:
        """An earlier finding is about the same values."""
        paths = (
            DiagnosisContext(self.evaluation, fault).counterparts
            if fault.kind == "duplicate-key" and self._claimed
            else fault.paths
        )
        claimed = (any(overlaps(path, other) for other in self._claimed) for path in paths)
        return fault.severity != "error" and bool(paths) and all(claimed)

    def _plain(self, fault: Fault) -> Finding:
        context = DiagnosisContext(self.evaluation, fault)
        places = [*(fault.problem.places if fault.problem else ()), *context.rendered_places()]
        places += [place for path in fault.paths for place in context.places_of(path)]
        places += context.template_places() if fault.failure else ()
        return Finding(
            OWNERS[fault.kind],
            fault.severity,
            fault.message,
            tuple(places[:MOST_PLACES]),
            tool_message=self._helm_on_input(fault) or fault.tool_message,
            modelled=any(each.modelled for each in fault.violations)
            or bool(fault.problem and fault.problem.modelled and not self._helm_on_input(fault)),
            objects=tuple(self.evaluation.objects.name_of(document) for document in fault.documents),
            unchecked=_is_unchecked(fault),
        )

    def _finding(self, context: DiagnosisContext, rule: str, diagnosis: Diagnosis, fixes: list[Attempt]) -> Finding:
        paths = list(context.paths if diagnosis.paths is None else diagnosis.paths)
        finding = replace(
            self.found[-1],
            rule=rule,
            severity=diagnosis.severity or context.fault.severity,
            message=diagnosis.message,
            locations=_places(context, diagnosis, paths),
            fixes=tuple(map(_fix, fixes)),
            explanation=diagnosis.explanation,
            advice="" if fixes else diagnosis.advice,
            culprit=diagnosis.culprit,
            values=tuple(dict.fromkeys(map(dotted, paths))),
            unchecked=diagnosis.unchecked or _is_unchecked(context.fault),
        )
        self._claimed += paths if finding.severity != "info" else []
        return finding

    def _helm_on_input(self, fault: Fault) -> str:
        """Helm's own words on input that it reads itself. It needs no real chart or cluster to say them."""
        release = self.evaluation.release
        if not fault.problem or fault.severity != "error" or release.syntax not in ("values", "command"):
            return ""
        given = HelmValues(release.documents, release.flags)
        error = render(SCRATCH_CHART, self.evaluation.offline_target, given).error
        name = fault.problem.places[0].file if fault.problem.places else "the values"
        return re.sub(r"values-\d+\.yaml", lambda _: name, error)


def _fix(attempt: Attempt) -> Fix:
    files = attempt.change.files
    return Fix(
        attempt.title,
        tuple(edit for old, new in files for edit in edits_between(old, new)),
        "chart" if attempt.change.is_patch else "input",
        "".join(git_diff(old, new) for old, new in files),
        attempt.change.after.edit_effects,
        tuple(fault.message for fault in attempt.uncovered),
    )


def _is_unchecked(fault: Fault) -> bool:
    return fault.kind == "not-checked" or bool(fault.problem and fault.problem.leaves_input_unread)


def _on_stand_in(finding: Finding, fault: Fault) -> Finding:
    message = f"Not checked, because a stand-in takes the place of your value. {fault.message}"
    return replace(finding, rule="not-checked", severity="info", message=message, culprit="playground", unchecked=True)


def _places(context: DiagnosisContext, diagnosis: Diagnosis, paths: list[KeyPath]) -> tuple[Place, ...]:
    own = [path for path in paths if context.evaluation.settings_under(path)]
    values = [
        place for path in [*own, *(each for each in paths if each not in own)][:8] for place in context.places_of(path)
    ]
    rendered = list(context.rendered_places())
    rendered[1:1] = [place for place in diagnosis.places if place.role == "rendered"]
    causes = [place for place in diagnosis.places if place.role != "rendered"]
    # No template line is to blame for what we cannot check, and finding one would cost a render.
    templates = [] if diagnosis.unchecked and rendered else list(context.template_places())
    blamed = {(place.file, place.line) for place in diagnosis.places if place.role == "template"}
    if context.fault.broken and blamed:  # the other lines were only suspects
        chains = [chain for chain in context.chains if any((place.file, place.line) in blamed for place in chain)]
        templates = [place for chain in chains for place in chain[1:]]
    leading = list(_distinct([*causes, *values]))
    first = max(len(causes), MOST_VALUE_PLACES)
    entries = (each for path in own[:2] for each in context.evaluation.settings_under(path)[:1] if each.path != path)
    inside = [replace(entry.place, label="in this block") for entry in entries]
    rest = [*rendered[1:2], *templates[3:], *leading[first:]]
    ordered = list(_distinct([*leading[:first], *templates[:3], *rendered[:1], *inside, *rest]))
    return tuple(_distinct([*ordered[:MOST_PLACES], *rendered]))


def _distinct(places: Iterable[Place]) -> Iterator[Place]:
    seen = set()
    for place in places:
        if (place.file, place.line) not in seen:
            seen.add((place.file, place.line))
            yield place
