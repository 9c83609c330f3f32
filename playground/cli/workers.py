"""Checks a folder's releases side by side: in further processes that share one API server, or on a server."""

import queue
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from operator import methodcaller
from typing import Any, TypeVar

from playground.cli.checker import Checker, Lane
from playground.cli.secrets import SecretMasker
from playground.common.errors import PlaygroundError
from playground.failure import failed
from playground.report import Report
from playground.repository.running import Definitions, Task

T = TypeVar("T")
LEFT_TO_LANE = 2  # a lane checks so many more releases of its chart before another has read that chart


class SideBySide:
    """A lane keeps to one chart as long as it can, since it holds that chart's parsed templates and renders."""

    def __init__(self, checker: Checker, masker: SecretMasker | None, with_diff: bool) -> None:
        self._checker, self._masker, self._with_diff = checker, masker, with_diff
        self._last_lane: dict[str, int] = {}  # by chart
        self._busy: dict[int, str] = {}  # each lane's chart
        self._turn = threading.Condition()

    def check(self, tasks: Sequence[Task]) -> Iterator[tuple[Task, Report]]:
        for task, outcome in self._run(tasks, lambda task: partial(_check, task, bool(self._masker), self._with_diff)):
            report, secrets = (failed(outcome), set()) if isinstance(outcome, PlaygroundError) else outcome
            if self._masker:
                self._masker.texts |= secrets
            yield task, report

    def definitions(self, tasks: Sequence[Task], kinds: tuple[str, ...]) -> Iterator[tuple[Task, Definitions]]:
        """A release that cannot be had defines nothing, so its kinds stay unchecked."""
        for task, outcome in self._run(tasks, lambda task: partial(_definitions, task, kinds)):
            yield task, [] if isinstance(outcome, PlaygroundError) else outcome

    def _run(
        self, tasks: Sequence[Task], work: Callable[[Task], Callable[[Checker], T]]
    ) -> Iterator[tuple[Task, T | PlaygroundError]]:
        waiting = list(tasks)
        ended: queue.SimpleQueue[tuple[Task, Any]] = queue.SimpleQueue()

        def serve(number: int, lane: Lane) -> None:
            while lane.is_ready() and (task := self._next(waiting, number)):
                try:
                    ended.put((task, lane.run(work(task))))
                except Exception as error:
                    ended.put((task, error))
            with self._turn:
                self._busy.pop(number, None)
                self._turn.notify_all()
            with suppress(PlaygroundError):
                lane.run(methodcaller("rest"))

        for pair in enumerate(self._checker.lanes([task.request for task in tasks]) if tasks else ()):
            threading.Thread(target=serve, args=pair, daemon=True).start()
        try:
            for _ in tasks:
                task, outcome = ended.get()
                if isinstance(outcome, Exception) and not isinstance(outcome, PlaygroundError):
                    raise outcome
                yield task, outcome
        finally:
            with self._turn:
                waiting.clear()

    def _next(self, waiting: list[Task], lane: int) -> Task | None:
        """One of its own charts, else one that no lane has had, else any that is worth reading its chart for."""

        def distance(at: int) -> int:
            return {lane: 0, None: 1}.get(self._last_lane.get(waiting[at].release.chart), 2)

        def on_offer(own: str | None) -> list[int]:
            left = Counter(each.release.chart for each in waiting)
            kept = {chart for chart in self._busy.values() if left[chart] <= LEFT_TO_LANE} - {own}
            return [at for at, each in enumerate(waiting) if each.release.chart not in kept]

        with self._turn:
            own = self._busy.pop(lane, None)
            self._turn.notify_all()
            while waiting and not on_offer(own):
                self._turn.wait()
            if not waiting:
                return None
            task = waiting.pop(min(on_offer(own), key=distance))
            self._last_lane.setdefault(task.release.chart, lane)
            self._busy[lane] = task.release.chart
            return task


def _check(task: Task, is_masked: bool, with_diff: bool, checker: Checker) -> tuple[Report, set[str]]:
    report, masker = checker.check_among(task.request, task.neighbours, with_diff), SecretMasker(checker.rendered)
    return masker.masked(report, task.request) if is_masked else report, masker.texts


def _definitions(task: Task, kinds: tuple[str, ...], checker: Checker) -> Definitions:
    return checker.definitions(task.request, kinds)
