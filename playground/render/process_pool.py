"""Helm is slow to start, so it is started ahead and left waiting on `-f -`. It loads the chart only after that."""

import functools
import os
import threading
from collections import deque
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from playground.tools.programs import Program
from playground.tools.sandbox import Finished, Job

CHART_FILE = "chart.tgz"
POOL_SIZE, PROCESSES_PER_COMMAND, IDLE_SECONDS, PAUSE_SECONDS = 4, 2, 600, 0.08
HELM_ENVIRONMENT = {
    # Helm lives for a fraction of a second: collecting less often saves up to a quarter of that on big charts.
    "GOGC": "400",
    "GOMEMLIMIT": "700MiB",
    # A third of its start goes into loading kubectl's help texts, which it never prints. French has only seven.
    "LANG": "fr_FR",
}


@dataclass(frozen=True)
class Command:
    helm: Program
    arguments: tuple[str, ...]

    def start(self) -> Job:
        return Job(self.helm, self.arguments, {CHART_FILE: b""}, HELM_ENVIRONMENT)


class ProcessPool:
    def __init__(self) -> None:
        # One thread starts them all and outlives them: a sandbox dies with the thread that started it.
        self._starter = ThreadPoolExecutor(1, thread_name_prefix="helm-starter")
        self._waiting: list[tuple[Command, Future[Job]]] = []
        self._recent: deque[int] = deque(maxlen=16)
        self._last: Command | None = None
        self._running = 0
        self._lock = threading.Lock()
        self._used = threading.Event()
        threading.Thread(target=self._tend, name="helm-pool", daemon=True).start()

    def run(self, command: Command, files: Mapping[str, bytes]) -> Finished:
        with self._lock:
            self._running += 1
        try:
            return self._take(command).finish(files)
        finally:
            with self._lock:
                self._running -= 1
            self._used.set()

    def _take(self, command: Command) -> Job:
        """Each job serves one render."""
        with self._lock:
            mine = [entry for entry in self._waiting if entry[0] == command]
            if mine:
                self._waiting.remove(mine[0])
            self._recent.append(hash(command))
            self._last = command
            if not mine[1:]:
                self._refill(command)
        if mine and not mine[0][1].exception():
            if (job := mine[0][1].result()).alive:
                return job
            job.discard()
        return command.start()

    def _refill(self, command: Command) -> None:
        # A command seen once, such as a new --set value, may never come again.
        wanted = min(self._recent.count(hash(command)) - 1, PROCESSES_PER_COMMAND)
        for _ in range(wanted - sum(each == command for each, _ in self._waiting)):
            self._waiting.append((command, self._starter.submit(command.start)))
        self._keep(POOL_SIZE)

    def _keep(self, count: int) -> None:
        while len(self._waiting) > count:
            self._starter.submit(lambda started: started.result().discard(), self._waiting.pop(0)[1])

    def _tend(self) -> None:
        """While one process is left, the next starts only in a pause between renders: it would slow one by a tenth."""
        while True:
            is_idle = not self._used.wait(IDLE_SECONDS)
            self._used.clear()
            if not self._used.wait(PAUSE_SECONDS) and not self._running:
                with self._lock, suppress(RuntimeError):  # the starter takes no work once Python is exiting
                    if is_idle:
                        self._keep(0)
                    elif self._last:
                        self._refill(self._last)
                    self._last = None


def run(command: Command, files: Mapping[str, bytes]) -> Finished:
    return _pool(os.getpid()).run(command, files)


@functools.cache
def _pool(pid: int) -> ProcessPool:
    """Once per process id: threads do not survive a fork."""
    return ProcessPool()
