"""Keeps long-running child processes up, and leaves none behind."""

import contextlib
import ctypes
import logging
import os
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from pathlib import Path

log = logging.getLogger(__name__)

PR_SET_PDEATHSIG = 1
WATCH_SECONDS, GRACE_SECONDS, STEADY_SECONDS, LONGEST_PAUSE_SECONDS = 0.1, 3, 10, 15
_prctl = ctypes.CDLL(None).prctl


@dataclass
class Child:
    name: str
    command: Sequence[str]
    scratch: Path  # its TMPDIR, emptied at each start: what a killed process left there may hold a paste
    _process: subprocess.Popen[bytes] | None = None
    _started: float = 0
    _due: float = 0
    _pause: float = 0

    def tend(self) -> None:
        """Starts it if it is not running. One that keeps dying young waits longer each time."""
        now = time.monotonic()
        if self._process and (status := self._process.poll()) is not None:
            log.warning("The %s stopped with status %d. Starting it again.", self.name, status)
            self._process = None
            self._pause = 0 if now - self._started > STEADY_SECONDS else self._pause
            self._due = now + self._pause
            self._pause = min(self._pause * 2 + 0.5, LONGEST_PAUSE_SECONDS)
        if not self._process and now >= self._due:
            self._start()

    def ask_to_stop(self) -> None:
        if self._process:
            self._process.terminate()

    def stop(self, deadline: float) -> None:
        if self._process:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(deadline - time.monotonic())
            self._process.kill()
            self._process.wait()

    def _start(self) -> None:
        self._started = time.monotonic()
        shutil.rmtree(self.scratch, ignore_errors=True)
        try:
            self.scratch.mkdir()
            self._process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,  # logs go to standard error, and only Celery's farewells here
                env={**os.environ, "TMPDIR": str(self.scratch)},
                start_new_session=True,  # Ctrl-C reaches only the parent, which stops the children in order
                preexec_fn=lambda: _prctl(PR_SET_PDEATHSIG, signal.SIGKILL),
            )
        except OSError as error:
            log.error("The %s could not start: %s.", self.name, error.strerror)
            self._due = self._started + STEADY_SECONDS


def keep_running(*tiers: Sequence[Child]) -> Generator[None, None, None]:
    """Yields after each look at the children, until a signal to stop. Later tiers are stopped first."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, lambda *_: stopping.set())
    try:
        while not stopping.is_set():
            for tier in tiers:
                for child in tier:
                    child.tend()
            yield
            time.sleep(WATCH_SECONDS)
    finally:
        for tier in reversed(tiers):
            _stop(tier)


def _stop(children: Sequence[Child]) -> None:
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children:
        child.ask_to_stop()
    for child in children:
        child.stop(deadline)
