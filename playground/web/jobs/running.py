"""A job in the worker."""

import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec

from playground import error_boundary
from playground.common import limits
from playground.common.cancellation import Abandoned, while_wanted
from playground.web import connections
from playground.web.jobs import ledger, presence, tally
from playground.web.problems import Problem


@dataclass
class Job:
    id: str
    kind: str
    lane: str
    signed_in: bool = False
    reuse_seconds: int = 0  # set it, and for so long the same request is answered with this job's events
    outcome: str = "done"  # for the log and the metrics

    def publish(self, name: str, data: object) -> None:
        """Ends the job if it was abandoned. In the background lane, it also starts the time limit afresh."""
        more_seconds = limits.CHECK_SECONDS.value if self.lane == ledger.BACKGROUND else 0
        if not self._send(name, data, "progress", more_seconds):
            raise Abandoned
        if more_seconds:
            signal.alarm(more_seconds)

    def _is_wanted(self) -> bool:
        return bool(ledger.call(connections.blocking(), "progress", self.id, 0))

    def _send(self, name: str, data: object, operation: str, *arguments: str | int) -> Any:
        encoded = msgspec.json.encode(data)
        limits.RESULT_BYTES.enforce(len(encoded))
        transaction = connections.blocking().pipeline()
        transaction.xadd(ledger.stream(self.id), {name: encoded})
        transaction.expire(ledger.stream(self.id), ledger.LIFETIME_SECONDS)
        ledger.call(transaction, operation, self.id, *arguments)
        return transaction.execute()[-1]

    def claim(self) -> bytes | int | None:
        """The request; or None if nobody wants the job; or, if it must wait, how many its client has unfinished."""
        seconds = limits.CHECK_SECONDS.value
        claimed: bytes | int | None = ledger.call(connections.blocking(), "claim", self.id, presence.NAME, seconds)
        return claimed

    def run(self, work: Callable[[], object]) -> None:
        started = time.monotonic()
        # SIGALRM has no handler: it ends the process, wherever it is stuck, and a new one is started.
        signal.alarm(limits.CHECK_SECONDS.value)
        try:
            with while_wanted(self._is_wanted):
                result = work()
            self._send("done", result, "finish", presence.NAME, self.reuse_seconds)
        except Abandoned:
            self.outcome = "abandoned"
            ledger.call(connections.blocking(), "finish", self.id, presence.NAME, 0)
        except Exception as error:
            self.outcome = "failed"
            self._send("error", Problem.of(error_boundary.explained(error)), "finish", presence.NAME, 0)
        finally:
            signal.alarm(0)
        tally.record(self.kind, self.outcome, time.monotonic() - started)
