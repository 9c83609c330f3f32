"""A further process that checks, since one Python process uses one core."""

import multiprocessing
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TypeVar

from playground import error_boundary
from playground.cli.checker import Checker
from playground.common.errors import PlaygroundError, Unavailable

T = TypeVar("T")
DIED = "The process that checked this release ended before it had finished, perhaps for lack of memory."


class ProcessLane:
    """One that dies fails its task, and is started again."""

    def __init__(self, make_checker: Callable[[], Checker]) -> None:
        self._make_checker = make_checker
        self._lock = threading.Lock()
        self._is_ready = self._is_stopped = False
        self._start()

    def is_ready(self) -> bool:
        with self._lock, suppress(EOFError, OSError):
            self._is_ready = self._is_ready or self._pipe.recv()
        return self._is_ready

    def run(self, work: Callable[[Checker], T]) -> T:
        with self._lock:
            try:
                self._pipe.send(work)
                outcome: T | PlaygroundError = self._pipe.recv()
            except (EOFError, OSError) as error:
                self._end()
                if not self._is_stopped:
                    self._start()
                raise Unavailable(DIED) from error
        if isinstance(outcome, PlaygroundError):
            raise outcome
        return outcome

    def stop(self) -> None:
        self._is_stopped = True
        self._end()

    def _end(self) -> None:
        """Its sandboxes and scratch folders go with it."""
        self._process.kill()
        self._process.join()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")  # a fork would copy the locks that other threads hold
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, self._make_checker), daemon=True)
        self._process.start()
        theirs.close()
        self._is_ready = False


def _serve(pipe: Connection, make_checker: Callable[[], Checker]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command ends it
    checker = make_checker()
    with suppress(EOFError, ConnectionError):
        pipe.send(True)
        while work := pipe.recv():
            try:
                outcome = work(checker)
            except Exception as crash:
                outcome = error_boundary.explained(crash)
            pipe.send(outcome)
