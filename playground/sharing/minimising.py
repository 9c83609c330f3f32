"""Shrinks the inputs to the few lines that still give one finding."""

import re
import time
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace

from playground import check
from playground.common import limits
from playground.common.errors import PlaygroundError
from playground.common.text import edit_files
from playground.common.values import dotted
from playground.diagnosis.bisect import minimal_subset
from playground.diagnosis.faults import Fault, refusals
from playground.evaluate import Evaluation, Run, Services, evaluated
from playground.inputs.release import Release, Remove
from playground.inputs.source import tidied
from playground.report import Edit, Finding
from playground.request import CheckRequest, File
from playground.rules.registry import all_faults
from playground.sharing.findings import survivor

Cut = tuple[Edit, ...]
CLOSES = re.compile(r"\s*(?:[\]})]+,?|EO[A-Z]+|YAML)\s*")
HEADING = re.compile(r"kind: (?:HelmRelease|Application)|apiVersion: (?:helm\.toolkit|argoproj)")
DEEPEST = 12


@dataclass(frozen=True)
class Minimised:
    inputs: tuple[File, ...]
    lines_before: int
    lines_after: int


def faults_behind(finding: Finding, evaluation: Evaluation) -> list[Fault]:
    """A finding does not name its fault, but repeats its words or its values."""
    faults = all_faults(evaluation)

    def about_its_values(fault: Fault) -> bool:
        return any(dotted(path[: end + 1]) in finding.values for path in fault.paths for end in range(len(path)))

    said = [fault for fault in faults if fault.tool_message and fault.tool_message == finding.tool_message]
    same = [fault for fault in said or faults if fault.message == finding.message or about_its_values(fault)]
    return same or said or [fault for fault in faults if fault.severity == finding.severity]


def minimise(request: CheckRequest, finding: Finding, services: Services, seconds: float) -> Minimised:
    """The best that was reached within the time. It is checked in full, and if that disagrees nothing is removed."""
    inputs = request.inputs
    if faults := _faults(finding, evaluated(request, services)):
        search = _Search(evaluated(request, services), faults, time.monotonic() + seconds)
        search.remove_values()
        search.remove_lines()
        smaller = search.best.request
        if smaller != request and survivor(finding, check.check(smaller, services)):
            inputs = smaller.inputs
    return Minimised(inputs, _lines(request.inputs), _lines(inputs))


def _faults(finding: Finding, evaluation: Evaluation) -> list[Fault]:
    try:
        return faults_behind(finding, evaluation)
    except PlaygroundError:
        return []


@dataclass
class _Search:
    best: Evaluation
    faults: list[Fault]
    deadline: float
    _tries: int = 0
    _errors: set[Hashable] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._errors = _symptoms([fault for fault in refusals(self.best) if fault.severity == "error"])

    def remove_values(self) -> None:
        """Through the readers, which know how to take one value out of a line that has several."""
        for depth in range(1, DEEPEST):
            release = self.best.release
            paths = dict.fromkeys(each.path[:depth] for each in release.settings if len(each.path) >= depth)
            ways = (release.write(Remove(path)) for path in paths if self._has_time)
            self._cut([way[0].edits for way in ways if way])

    def remove_lines(self) -> None:
        """Comments, prose, other resources, and whatever the readers could not remove."""
        for depth in range(DEEPEST):
            self._cut([cut for file in self.best.request.inputs for cut in _blocks(file, depth)])
        request = self.best.request
        filled = tuple(file for file in request.inputs if file.text.strip() not in ("", "{}"))
        self.best = self._tried(replace(request, inputs=filled)) or self.best

    def _cut(self, cuts: list[Cut]) -> None:
        request, best = self.best.request, self.best

        def suffices(kept: list[Cut]) -> bool:
            nonlocal best
            edits = tidied(tuple(edit for cut in set(cuts) - set(kept) for edit in cut))
            if smaller := self._tried(replace(request, inputs=edit_files(request.inputs, edits))):
                best = min(best, smaller, key=lambda each: sum(len(file.text) for file in each.request.inputs))
            return smaller is not None

        minimal_subset(cuts, suffices)
        self.best = best

    @property
    def _has_time(self) -> bool:
        return time.monotonic() < self.deadline and self._tries < limits.RENDERS_PER_CHECK.value

    def _tried(self, request: CheckRequest) -> Evaluation | None:
        if not self._has_time:
            return None
        try:
            evaluation = Run(self.best.run.services, charts=self.best.run.charts).evaluate(request)
            return evaluation if self._shows_the_fault(evaluation) else None
        except PlaygroundError:
            return None

    def _shows_the_fault(self, evaluation: Evaluation) -> bool:
        release, best = evaluation.release, self.best.release
        if _deployment(evaluation) != _deployment(self.best):
            return False
        if _reading(release) == _reading(best) and not release.problems and not best.problems:
            return True
        self._tries += not evaluation.input_errors
        refused, wanted = refusals(evaluation), _symptoms(self.faults)
        if _symptoms([fault for fault in refused if fault.severity == "error"]) - self._errors:
            return False
        is_refusal = wanted & self._errors
        return bool(wanted & _symptoms(refused if is_refusal else all_faults(evaluation)))


def _symptoms(faults: list[Fault]) -> set[Hashable]:
    return {symptom for fault in faults for symptom in fault.symptoms}


def _deployment(evaluation: Evaluation) -> object:
    """We could do without a manifest's heading and its chart's name, but a reader could not."""
    release, texts = evaluation.release, (file.text for file in evaluation.request.inputs)
    named = {line for text in texts for line in HEADING.findall(text)}, not release.chart_place
    return release.syntax, release.chart, release.deployer, release.name, release.namespace, release.kube_version, named


def _reading(release: Release) -> object:
    return (
        [(each.path, each.written, each.value) for each in release.settings],
        len(release.overridden),
        len(release.reshaped),
    )


def _blocks(file: File, depth: int) -> Iterator[Cut]:
    """Each line at this depth of indentation, with what is indented under it and the bracket that closes it."""
    indents: list[int] = []
    start: int | None = None
    for line in re.finditer(r"([ \t]*)(.*)\n?", file.text):
        indent = len(line[1])
        if line[0] and indents and CLOSES.fullmatch(line[2]) and indent >= indents[min(depth, len(indents) - 1)]:
            continue
        is_blank = not line[2].strip()
        while indents and indents[-1] >= indent and not is_blank:
            indents.pop()
        if start is not None and (not line[0] or (len(indents) <= depth and not is_blank)):
            yield (Edit(file.name, start, line.start(), ""),)
            start = None
        if is_blank and line[0] and depth == DEEPEST - 1:
            yield (Edit(file.name, *line.span(), ""),) if start is None else ()
        elif not is_blank:
            start = line.start() if len(indents) == depth else start
            indents.append(indent)


def _lines(files: tuple[File, ...]) -> int:
    return sum(len(file.text.splitlines()) for file in files)
