"""The one verifier. It evaluates a changed input again, and decides whether the change is a fix."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.effect import closed_switches
from playground.diagnosis.faults import Fault, FaultKind, Step, reached, refusals
from playground.diagnosis.manuals import documented_start
from playground.fixes import unmasking
from playground.fixes.change import EMPTY, Change
from playground.fixes.edits import edits_between
from playground.fixes.postconditions import ON_OUTPUT, first_broken
from playground.render.subcharts import file_of
from playground.render.templates.outline import generalised
from playground.render.templates.reads import Use
from playground.report import CHART_PREFIX
from playground.rules.registry import all_faults, silent_faults

FEWEST_MENDED_LINES = 1


@dataclass(frozen=True)
class Outcome:
    holds: bool
    uncovered: tuple[Fault, ...] = ()  # the faults that were hidden behind the mended one
    leads_to: Fault | None = None  # what a further edit would have to mend, for the two to be a fix


def verify(change: Change) -> Outcome:
    """For a change that meets the postconditions on the input."""
    before, after, fault = change.before, change.after, change.fault
    if fault.step == Step.INPUT and not after.input_errors and not after.has_chart:
        return Outcome(True)  # that the input now reads as meant is all that can be shown
    uncovered: list[Fault] = []
    # The tools' refusals first: they cost one render, and most candidates end there.
    for faults_of in (refusals, silent_faults):
        known, now = _symptoms(faults_of(before)), _symptoms(faults_of(after))
        if any(now[each] > known[each] - count for each, count in _symptoms([fault]).items() if known[each]):
            return Outcome(False, leads_to=_rest(change, faults_of(after)))
        serious = _symptoms(filter(_is_serious, faults_of(before)))
        for other in filter(_is_serious, faults_of(after)):
            if all(now[symptom] <= serious[symptom] for symptom in other.symptoms):
                continue
            if not _was_hidden(change, other):
                return Outcome(False, leads_to=other if reached(after) >= fault.step or change.is_patch else None)
            uncovered.append(other)
        if faults_of is refusals and not before.input_errors and first_broken(ON_OUTPUT, change):
            return Outcome(False)
    is_masked = after.render.error and not after.input_errors and any(pair.is_moved for pair in change.mended)
    return Outcome(_takes_effect(change) and (not is_masked or _holds_behind_error(change)), tuple(uncovered))


def _holds_behind_error(change: Change) -> bool:
    """A further error hides where a moved value lands, so the change is judged again without that error."""
    if change.before.input_errors:
        return _is_evident(change)
    if not (lenient := unmasking.without_schema(change)).after.render.error:
        return _does_no_harm(lenient) and _takes_effect(lenient)
    if (lone := unmasking.alone(change)).after.render.error:
        return _is_evident(change)
    # Alone, a value may be idle for want of another.
    return _does_no_harm(lone, but="no-effect") and (_takes_effect(lone) or _is_evident(change))


def _does_no_harm(change: Change, but: FaultKind | None = None) -> bool:
    known = _symptoms(all_faults(change.before)).keys()
    new = (each for each in all_faults(change.after) if _is_serious(each) and not known >= set(each.symptoms))
    return all(each.kind == but or _was_hidden(change, each) for each in new) and not first_broken(ON_OUTPUT, change)


def _is_evident(change: Change) -> bool:
    """With no output to go by: each moved value keeps its name, and the chart has a place for one of them."""
    renderer, moved = change.after.renderer, [pair for pair in change.mended if pair.is_moved]
    paths = [pair.new.path for pair in moved]
    is_open = (change.context.default(documented_start(renderer.chart, path)) in EMPTY for path in paths)
    return all(pair.keeps_name for pair in moved) and (any(is_open) or any(map(renderer.outline.knows, paths)))


def _takes_effect(change: Change) -> bool:
    """A moved value is read in its new place, and was not put under a switch that is off."""
    moved = [pair for pair in change.mended if pair.is_moved]
    idle = {symptom for fault in silent_faults(change.after) if fault.kind == "no-effect" for symptom in fault.symptoms}
    for pair in moved:
        closed = set(closed_switches(change.after, pair.new.path)) - set(closed_switches(change.before, pair.old.path))
        if closed and (
            ("no-effect", pair.new.path) in idle or pair.new not in change.after.choices or not pair.new.value
        ):
            return False
    return not moved or any(("no-effect", pair.new.path) not in idle for pair in moved)


def _rest(change: Change, faults: list[Fault]) -> Fault | None:
    """What a patch leaves of its fault: a bug that was copied into several templates needs a patch in each."""
    left = [fault for fault in faults if set(fault.symptoms) & set(change.fault.symptoms)]
    is_shrinking = len(left) == 1 and len(left[0].symptoms) <= len(change.fault.symptoms) - len(change.files)
    return left[0] if change.is_patch and left and (is_shrinking or _parses_further(change)) else None


def _parses_further(change: Change) -> bool:
    """Whether a broken object now breaks well below where it did, as when one template has the same bug twice."""
    for old in change.fault.broken[:1]:
        for new in change.successors(old)[:1]:
            if old.error and new.error:
                before, after = (len(each.lines) - each.line_at(each.error.offset) for each in (old, new) if each.error)
                return after < before - FEWEST_MENDED_LINES
    return False


def _was_hidden(change: Change, fault: Fault) -> bool:
    """As opposed to caused: it could not be seen before, and has nothing to do with what was changed."""
    before, own, step = change.before, change.fault, reached(change.before)
    if fault.step == Step.INPUT:
        return step == Step.INPUT and not _is_on_edited_line(change, fault)
    if step == Step.INPUT or _is_inside_respelt_section(change, fault) or _is_slip_come_to_light(change, fault):
        return True
    if fault.kind == "no-effect" and change.added and not change.mended:
        return False  # a setting that the user never wrote may well be what switches theirs off
    if {generalised(each.field) for each in fault.violations} & {generalised(each.field) for each in own.violations}:
        return False
    refused = {each.source for known in refusals(before) if known.severity == "error" for each in known.documents}
    sources = {document.source for document in fault.documents}
    masked = fault.step > step or fault.step == step < Step.OBJECTS or (bool(sources) and sources <= refused)
    if not masked or fault.step < step:
        return False
    patched = {new.name.removeprefix(CHART_PREFIX) for _, new in change.files}
    if fault.failure and own.failure and fault.failure.stack[:1] and fault.failure.file in patched:
        return fault.failure.line != own.failure.line
    if fault.failure and own.failure and change.is_patch and not change.mended and not change.added:
        return not set(map(_position, fault.failure.stack)) & set(map(_position, own.failure.stack))
    if patched & {file_of(before.chart, source) for source in sources} and fault.kind != "invalid":
        return False
    involved = [setting.path for setting in change.edited] or change.context.paths
    return not DiagnosisContext(change.after, fault).involves(involved)


def _position(use: Use) -> tuple[str, str]:
    return use.token.file, use.token.body


def _is_inside_respelt_section(change: Change, fault: Fault) -> bool:
    """A section whose name is now right may hold a key that has no effect for a reason of its own."""
    if not fault.kind == change.fault.kind == "no-effect":
        return False
    inner = {("no-effect", pair.new.path) for pair in change.mended if pair.old_name not in (None, pair.old.path[-1])}
    # So may a section that moved whole, if most of it now has one.
    moved = {("no-effect", pair.new.path) for pair in change.mended if pair.is_moved}
    idle = {symptom for each in silent_faults(change.after) for symptom in each.symptoms} if len(moved) > 3 else moved
    is_few = set(fault.symptoms) <= moved and 3 * len(moved & idle) < len(moved)
    return set(fault.symptoms) < inner or is_few


def _is_slip_come_to_light(change: Change, fault: Fault) -> bool:
    """A key in a section that is off is not held against the chart's documentation until that section is on."""
    kept = {pair.new.path[:length] for pair in change.kept for length in range(len(pair.new.path) + 1)}
    return fault.kind == "misspelt-entry" and bool(change.mended) and kept.issuperset(fault.paths)


def _is_on_edited_line(change: Change, fault: Fault) -> bool:
    assert fault.problem
    for old, new in change.files:
        for edit in edits_between(new, old):
            first = new.text.count("\n", 0, edit.start) + 1
            lines = range(first, first + new.text.count("\n", edit.start, edit.end) + 2)
            if any(place.file == new.name and place.line in lines for place in fault.problem.places):
                return True
    return not fault.problem.places


def _is_serious(fault: Fault) -> bool:
    """A repeat that is tolerated still loses one of its values."""
    return fault.severity != "info" or fault.kind.startswith("duplicate")


def _symptoms(faults: Iterable[Fault]) -> Counter[Hashable]:
    return Counter(symptom for fault in faults for symptom in fault.symptoms)
