"""A job in the worker."""

import logging
import signal
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec

from playground import limits
from playground.errors import PlaygroundError
from playground.web import connections
from playground.web.jobs import ledger, presence
from playground.web.problems import Problem

log = logging.getLogger(__name__)

CRASHED = Problem(503, "Chart Playground itself failed on this request. The server's log says where.")


class Abandoned(Exception):
    """Nobody wants the job any more."""


@dataclass
class Job:
    id: str
    lane: str
    signed_in: bool = False
    reuse_seconds: int = 0  # set it, and for so long the same request is answered with this job's events

    def publish(self, name: str, data: object) -> None:
        """Ends the job if it was abandoned. In the background lane, it also starts the time limit afresh."""
        more_seconds = limits.CHECK_SECONDS.value if self.lane == ledger.BACKGROUND else 0
        if not self._send(name, data, "progress", more_seconds):
            raise Abandoned
        if more_seconds:
            signal.alarm(more_seconds)

    def _send(self, name: str, data: object, operation: str, *arguments: str | int) -> Any:
        transaction = connections.blocking().pipeline()
        transaction.xadd(ledger.stream(self.id), {name: msgspec.json.encode(data)})
        transaction.expire(ledger.stream(self.id), ledger.LIFETIME_SECONDS)
        ledger.call(transaction, operation, self.id, *arguments)
        return transaction.execute()[-1]

    def run(self, work: Callable[[bytes], object]) -> None:
        seconds = limits.CHECK_SECONDS.value
        request = ledger.call(connections.blocking(), "claim", self.id, presence.NAME, seconds)
        if request is None:
            return
        # SIGALRM has no handler: it ends the process, wherever it is stuck, and a new one is started.
        signal.alarm(seconds)
        try:
            self._send("done", work(request), "finish", presence.NAME, self.reuse_seconds)
        except Abandoned:
            ledger.call(connections.blocking(), "finish", self.id, presence.NAME, 0)
        except PlaygroundError as error:
            self._send("error", Problem.of(error), "finish", presence.NAME, 0)
        except Exception:
            log.exception("A job crashed.")
            self._send("error", CRASHED, "finish", presence.NAME, 0)
        finally:
            signal.alarm(0)
