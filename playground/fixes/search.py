"""Finds a fault's best fix. Every rule that applies proposes, and the nearest proposals are verified first."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from playground.diagnosis.complaints import Required
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, refusals
from playground.diagnosis.rule import Diagnosis
from playground.diagnosis.stand_ins import with_fitted_stand_ins
from playground.evaluate import Evaluation
from playground.fixes.change import Change
from playground.fixes.edits import applied
from playground.fixes.postconditions import ON_INPUT, first_broken
from playground.fixes.ranking import EQUAL, distance
from playground.fixes.verifier import verify
from playground.rules.registry import NAMES, diagnoses

MOST_INPUT_FIXES, MOST_READINGS, MOST_FOLLOWED, LONGEST_CHAIN, MOST_FOLLOW_UPS = 2, 4, 4, 3, 4
FURTHER_STEP = 0.3  # what a second edit is taken to add to a distance, before it is known


@dataclass(frozen=True, eq=False)
class Attempt:
    """One candidate, or a chain in which each mends what the one before led to."""

    rule: str
    diagnosis: Diagnosis
    title: str
    change: Change
    length: int = 1
    is_likeliest: bool = False
    uncovered: tuple[Fault, ...] = ()

    @cached_property
    def distance(self) -> float:
        # A further fault may have the same cause, which a less near fix mends.
        return distance(self.change) + (2 * FURTHER_STEP if self.uncovered else 0)

    @property
    def left_over(self) -> tuple[bool, int]:
        """After one that leaves only warnings, the release deploys."""
        return any(each.severity == "error" for each in self.uncovered), len(self.uncovered)

    @cached_property
    def size(self) -> int:
        """How many characters it adds or takes away."""
        return sum(abs(len(new.text) - len(old.text)) for old, new in self.change.files)

    @property
    def texts(self) -> list[str]:
        """Tells it from any other attempt, whichever rule made them."""
        return [new.text for _, new in self.change.files]


@dataclass(order=True)
class Proposal:
    """One diagnosis with its attempts, and the rule's less likely diagnoses."""

    distance: float
    order: int
    attempts: list[Attempt] = field(compare=False)
    rest: Iterator[Diagnosis] = field(compare=False)


class Search:
    def __init__(self, context: DiagnosisContext) -> None:
        self.context = context
        self._readings: list[list[Attempt]] = []  # the proved attempts of each diagnosis that has any
        self._certain: dict[int, tuple[str, Diagnosis]] = {}  # by the rule's place in the registry
        self._unfinished: list[tuple[Attempt, Fault]] = []

    def start_first_render(self) -> None:
        """On another core, while an earlier search runs."""
        for proposal in self._proposals[:1]:
            proposal.attempts[0].change.start_render()

    def run(self) -> None:
        queue = self._proposals
        if any(diagnosis.unchecked for _, diagnosis in self._certain.values()):
            return
        while queue and queue[0].distance < self._nearest + EQUAL:
            proposal = heapq.heappop(queue)
            rule = proposal.attempts[0].rule
            if not self._prove(proposal.attempts) and (following := self._propose(proposal.order, rule, proposal.rest)):
                heapq.heappush(queue, following)
        for _ in range(MOST_FOLLOWED):
            self._unfinished.sort(key=lambda pair: (-pair[0].length, pair[0].distance, pair[0].size, pair[0].texts))
            if self._unfinished and self._unfinished[0][0].distance + FURTHER_STEP < self._nearest:
                self._follow(*self._unfinished.pop(0))

    @property
    def fallback(self) -> tuple[str, Diagnosis] | None:
        """The diagnosis that stands without a proof."""
        return self._certain[min(self._certain)] if self._certain else None

    @cached_property
    def fixes(self) -> list[Attempt]:
        """The readings that are as good as each other, then the other ways to mend the first one's cause."""
        if not self._readings:
            return []
        nearest = [each for each in self._readings if min(a.distance for a in each) < self._nearest + EQUAL]
        best, *others = sorted(
            map(_ranked, nearest), key=lambda each: (*_cost(each[0]), each[0].texts, NAMES.index(each[0].rule))
        )
        rivals = [best[0]]
        for attempt in [*best[1:], *(each for reading in others for each in reading)]:
            if _is_rival(attempt, best[0]) and not any(_deploys_alike(attempt, each) for each in rivals):
                rivals.append(attempt)
        return [*rivals[:MOST_READINGS], *(each for each in best if each not in rivals)]

    @property
    def is_ambiguous(self) -> bool:
        return len(self.fixes) > 1 and _is_rival(self.fixes[1], self.fixes[0]) and not _deploys_alike(*self.fixes[:2])

    @cached_property
    def _proposals(self) -> list[Proposal]:
        rules = enumerate([*diagnoses(self.context), *self._of_dropped_fields()])
        return sorted(filter(None, (self._propose(order, *rule) for order, rule in rules)))

    @property
    def _nearest(self) -> float:
        return min((each.distance for reading in self._readings for each in reading), default=float("inf"))

    def _of_dropped_fields(self) -> Iterator[tuple[str, Iterator[Diagnosis]]]:
        """A field that is required may be there, misspelt or misplaced, as one that the server does not know."""
        evaluation, own = self.context.evaluation, self.context.fault
        others = refusals(evaluation) if own.kind == "invalid" and own.says(Required) else []
        dropped = [each for each in others if each.kind == "unknown-field" and own.documents[0] in each.documents]
        for fault in dropped[:MOST_FOLLOWED]:
            for rule, proposed in diagnoses(DiagnosisContext(evaluation, replace(fault, severity=own.severity))):
                yield rule, (replace(each, certain=False, severity=None) for each in proposed)

    def _propose(self, order: int, rule: str, rest: Iterator[Diagnosis]) -> Proposal | None:
        """The rule's next diagnosis that has a candidate worth running."""
        for diagnosis in rest:
            if diagnosis.culprit == "chart" and self.context.misshapen:
                continue
            if diagnosis.certain:
                self._certain.setdefault(order, (rule, diagnosis))
            if (diagnosis.severity or self.context.fault.severity) == "info":
                continue
            if attempts := list(self._attempts(rule, diagnosis, self.context.evaluation)):
                return Proposal(min(each.distance for each in attempts), order, attempts, rest)
        return None

    def _attempts(self, rule: str, diagnosis: Diagnosis, start: Evaluation) -> Iterator[Attempt]:
        for candidate in diagnosis.candidates:
            for title, after in applied(start, candidate):
                change = self._change_to(after)
                if change.files and not first_broken(ON_INPUT, change):
                    yield Attempt(rule, diagnosis, title, change, is_likeliest=candidate.is_likeliest)

    def _change_to(self, after: Evaluation) -> Change:
        return Change(self.context, replace(after, edited_from=self.context.evaluation))

    def _prove(self, attempts: list[Attempt]) -> bool:
        proved: list[Attempt] = []
        for attempt in attempts[1:MOST_INPUT_FIXES]:  # mostly tried even if the first holds
            attempt.change.start_render()
        for attempt in attempts:
            alike = [each for each in proved if each.change.is_patch == attempt.change.is_patch]
            is_as_near = any(attempt.distance < each.distance + EQUAL for each in alike)
            enough = 1 if attempt.change.is_patch else MOST_READINGS if is_as_near else MOST_INPUT_FIXES
            if len(alike) >= enough or any(each.texts == attempt.texts for each in proved):
                continue
            # A stand-in that the fix moves may have to fit another field.
            if (fitted := with_fitted_stand_ins(attempt.change.after)) is not attempt.change.after:
                attempt = replace(attempt, change=self._change_to(fitted))
            outcome = verify(attempt.change)
            if outcome.holds:
                proved.append(replace(attempt, uncovered=outcome.uncovered))
            elif outcome.leads_to and attempt.length < LONGEST_CHAIN:
                self._unfinished.append((attempt, outcome.leads_to))
        has_likeliest = any(each.is_likeliest for each in attempts[0].diagnosis.candidates) and attempts[0].length == 1
        if has_likeliest and not any(each.is_likeliest for each in proved):
            return False
        self._readings += [proved] if proved else []
        return bool(proved)

    def _follow(self, first: Attempt, fault: Fault) -> None:
        is_same = set(fault.symptoms) <= set(self.context.fault.symptoms)
        seconds = [
            second
            for rule, proposed in diagnoses(DiagnosisContext(first.change.after, fault))
            for diagnosis in islice(proposed, MOST_FOLLOW_UPS)
            for second in self._attempts(rule, diagnosis, first.change.after)
            if _may_chain(first, second)
        ]
        for second in sorted(seconds, key=lambda each: each.distance)[:MOST_FOLLOW_UPS]:
            copies = [place for place in second.diagnosis.places if is_same and place.role == "template"]
            diagnosis = replace(first.diagnosis, places=[*first.diagnosis.places, *copies[:1]])
            title = first.title
            if second.title != title:
                title += f"; then {second.title[0].lower()}{second.title[1:]}"
            if self._prove([Attempt(first.rule, diagnosis, title, second.change, first.length + 1)]):
                return


def _may_chain(first: Attempt, second: Attempt) -> bool:
    """Never chain two guesses at the user's values: together they can silence any error."""
    adds_settings = len(second.change.added) > len(first.change.added)
    only_patches = second.change.after.request.inputs == second.change.before.request.inputs
    # A guess that the chart must be patched to suit is a wrong one.
    follows = second.diagnosis.certain and not adds_settings and second.change.is_patch == first.change.is_patch
    return first.diagnosis.certain or follows or only_patches


def _ranked(reading: list[Attempt]) -> list[Attempt]:
    fewest = min(each.left_over for each in reading)
    return sorted((each for each in reading if each.left_over == fewest), key=_cost)


def _cost(attempt: Attempt) -> tuple[tuple[bool, int], bool, int, int]:
    """Not everyone can change the chart, so an edit of the input comes before a patch."""
    changed = sum(each.added + each.removed for each in attempt.change.after.edit_effects)
    return attempt.left_over, attempt.change.is_patch, round(attempt.distance / (2 * EQUAL)), changed


def _is_rival(attempt: Attempt, best: Attempt) -> bool:
    """Whether it is another reading of the input, and as good. One diagnosis may have several ways to the same keys."""
    if _cost(attempt)[:3] != _cost(best)[:3] or attempt.change.is_patch:
        return False
    keys = [{setting.path for setting in each.change.after.release.settings} for each in (attempt, best)]
    return attempt.diagnosis is not best.diagnosis or keys[0] != keys[1]


def _deploys_alike(one: Attempt, other: Attempt) -> bool:
    first, second = one.change.after, other.change.after
    if first.release.values == second.release.values or not first.has_chart:
        return True
    return not (first.render.error or second.render.error) and first.renderer.same_output(second.render)
