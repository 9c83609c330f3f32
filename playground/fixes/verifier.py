"""The one verifier. It applies each candidate, evaluates again, and keeps those that hold."""

from collections import Counter, deque
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from playground.common.values import KeyPath, overlaps
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, Step, reached, refusals
from playground.diagnosis.rule import Candidate, Diagnosis
from playground.diagnosis.wishes import successors
from playground.evaluate import Evaluation
from playground.fixes.edits import applied, changed_files, edits_between
from playground.inputs.release import Rename
from playground.render.printing import shows
from playground.render.subcharts import file_of
from playground.report import CHART_PREFIX
from playground.rules.registry import diagnoses, silent_faults

SWITCHING_OFF = ("truthy-string", "swallowed-zero", "lost-in-merge")
MOST_INPUT_FIXES, MOST_FOLLOWED, LONGEST_CHAIN, MOST_FOLLOW_UPS = 2, 4, 3, 4


@dataclass(frozen=True)
class Attempt:
    """One candidate, or a chain in which each mends what the one before led to."""

    rule: str
    diagnosis: Diagnosis
    candidates: tuple[Candidate, ...]
    title: str
    after: Evaluation

    @property
    def touched(self) -> list[KeyPath]:
        value_edits = [move for candidate in self.candidates for move in candidate.value_edits]
        return [*(move.path for move in value_edits), *(move.to for move in value_edits if isinstance(move, Rename))]


@dataclass(frozen=True)
class Proof:
    attempt: Attempt
    uncovered: list[Fault]


class Verifier:
    def __init__(self, context: DiagnosisContext) -> None:
        self.context, self.before, self.fault = context, context.evaluation, context.fault
        self.fallback: tuple[str, Diagnosis] | None = None  # the first that stands without a proof
        self.proofs: list[Proof] = []
        self._to_follow: deque[tuple[Attempt, Fault]] = deque()

    def run(self) -> None:
        """Stops at the first diagnosis that has a proof. Whatever it has found stays if a limit ends it early."""
        for rule, diagnosis in diagnoses(self.context):
            if diagnosis.certain and not self.fallback:
                self.fallback = rule, diagnosis
            if diagnosis.unchecked:
                return
            if (diagnosis.severity or self.fault.severity) != "info":
                self._try_each(rule, diagnosis)
            if self.proofs:
                return
        for _ in range(MOST_FOLLOWED):
            if self._to_follow and not self.proofs:
                self._follow(*self._to_follow.popleft())

    def _try_each(self, rule: str, diagnosis: Diagnosis) -> None:
        for candidate in diagnosis.candidates:
            patch = is_patch(candidate)
            proved = [proof for proof in self.proofs if is_patch(proof.attempt.candidates[0]) == patch]
            if len(proved) < (1 if patch else MOST_INPUT_FIXES):
                for title, after in applied(self.before, candidate):
                    self._judge(Attempt(rule, diagnosis, (candidate,), title, after))

    def _follow(self, attempt: Attempt, fault: Fault) -> None:
        # One guess may lead to a sure thing, or the reverse. Two guesses can make anything render.
        is_same = set(fault.symptoms) <= set(self.fault.symptoms)
        trusted = ("switched-off", "bad-indentation", *[attempt.rule] * is_same)
        following = (
            (diagnosis, candidate)
            for rule, diagnosis in diagnoses(DiagnosisContext(attempt.after, fault))
            for candidate in diagnosis.candidates
            if attempt.diagnosis.certain or diagnosis.certain or rule in trusted
        )
        for diagnosis, candidate in islice(following, MOST_FOLLOW_UPS):
            copies = [place for place in diagnosis.places if is_same and place.role == "template"]
            told = replace(attempt.diagnosis, places=[*attempt.diagnosis.places, *copies[:1]])
            for title, after in islice(applied(attempt.after, candidate), 1):
                whole = title if title == attempt.title else f"{attempt.title}; then {title[0].lower()}{title[1:]}"
                self._judge(Attempt(attempt.rule, told, (*attempt.candidates, candidate), whole, after))
            if self.proofs:
                return

    def _judge(self, attempt: Attempt) -> None:
        after = attempt.after
        if after.request == self.before.request or any(p.attempt.after.request == after.request for p in self.proofs):
            return
        uncovered: list[Fault] = []
        if self.fault.step == Step.INPUT and not after.input_errors and not after.has_chart:
            # That the input now reads as wished is all that can be shown.
            self.proofs += [Proof(attempt, [])] if self._grants(attempt) else []
            return
        # The tools' refusals first: they cost one render, and most candidates end there.
        for faults_of in (refusals, silent_faults):
            known, now = _symptoms(faults_of(self.before)), _symptoms(faults_of(after))
            if any(now[each] > known[each] - count for each, count in _symptoms([self.fault]).items() if known[each]):
                self._follow_the_rest(attempt, faults_of(after))
                return
            serious = _symptoms(fault for fault in faults_of(self.before) if _is_serious(fault))
            for fault in filter(_is_serious, faults_of(after)):
                if all(now[symptom] <= serious[symptom] for symptom in fault.symptoms):
                    continue
                if not self._was_hidden(attempt, fault):
                    if len(attempt.candidates) < LONGEST_CHAIN and reached(after) >= self.fault.step:
                        self._to_follow.append((attempt, fault))
                    return
                uncovered.append(fault)
            if faults_of is refusals and not self._keeps_wishes(attempt):
                return
        self.proofs.append(Proof(attempt, uncovered))

    def _follow_the_rest(self, attempt: Attempt, faults: list[Fault]) -> None:
        """A bug that was copied into several templates needs a patch in each."""
        left = [fault for fault in faults if set(fault.symptoms) & set(self.fault.symptoms)]
        is_shrinking = len(left) == 1 and len(left[0].symptoms) <= len(self.fault.symptoms) - len(attempt.candidates)
        if is_shrinking and all(map(is_patch, attempt.candidates)):
            self._to_follow.appendleft((attempt, left[0]))

    def _was_hidden(self, attempt: Attempt, fault: Fault) -> bool:
        """As opposed to caused: it could not be seen before, and has nothing to do with what was changed."""
        step = reached(self.before)
        if fault.step == Step.INPUT:
            return step == Step.INPUT and not self._on_edited_line(attempt, fault)
        if step == Step.INPUT:
            return True
        refused = {
            each.source for known in refusals(self.before) if known.severity == "error" for each in known.documents
        }
        sources = {document.source for document in fault.documents}
        masked = fault.step > step or fault.step == step < Step.OBJECTS or (bool(sources) and sources <= refused)
        if not masked or fault.step < step:
            return False
        patched = {new.name.removeprefix(CHART_PREFIX) for _, new in changed_files(self.before, attempt.after)}
        if fault.failure and self.fault.failure and fault.failure.stack[:1] and fault.failure.file in patched:
            return fault.failure.line != self.fault.failure.line
        if patched & {file_of(self.before.chart, source) for source in sources} and fault.kind != "invalid":
            return False
        involved = [*attempt.touched, *(attempt.diagnosis.paths or ())]
        return not any(overlaps(path, own) for path in DiagnosisContext(attempt.after, fault).paths for own in involved)

    def _on_edited_line(self, attempt: Attempt, fault: Fault) -> bool:
        assert fault.problem
        for old, new in changed_files(self.before, attempt.after):
            for edit in edits_between(new, old):
                first = new.text.count("\n", 0, edit.start) + 1
                lines = range(first, first + new.text.count("\n", edit.start, edit.end) + 2)
                if any(place.file == new.name and place.line in lines for place in fault.problem.places):
                    return True
        return not fault.problem.places

    def _grants(self, attempt: Attempt) -> bool:
        return all(candidate.wish(attempt.after) for candidate in attempt.candidates if candidate.wish)

    def _keeps_wishes(self, attempt: Attempt) -> bool:
        """Deleting a setting, or the object that shows it, fixes nothing."""
        after = attempt.after
        if not self._grants(attempt):
            return False
        if self.before.render.error or after.render.error:
            return True
        if self.fault.kind != "unknown-kind" and not all(successors(after, each) for each in self.fault.documents):
            return False
        return not any(self._vanished(attempt))

    def _vanished(self, attempt: Attempt) -> Iterator[bool]:
        before, after = self.before.objects.readable_text, attempt.after.objects.readable_text
        gone = "\n".join(set(before.split("\n")) - set(after.split("\n")))  # spares most settings a search of it all
        touched = [*attempt.touched, *self.fault.paths]
        # Switching a section off, as the user asked, rightly takes its settings out of the output.
        for setting in self.before.release.settings if self.fault.kind not in SWITCHING_OFF else ():
            is_at_risk = isinstance(setting.value, str) and any(line in gone for line in setting.value.split("\n"))
            if is_at_risk and not any(overlaps(setting.path, path) for path in touched):
                yield not shows(after, setting.value) and shows(before, setting.value)


def is_patch(candidate: Candidate) -> bool:
    return any(edit.file.startswith(CHART_PREFIX) for edit in candidate.edits)


def _is_serious(fault: Fault) -> bool:
    """A repeat that is tolerated still loses one of its values."""
    return fault.severity != "info" or fault.kind.startswith("duplicate")


def _symptoms(faults: Iterable[Fault]) -> Counter[Hashable]:
    return Counter(symptom for fault in faults for symptom in fault.symptoms)
