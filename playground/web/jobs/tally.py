"""How many jobs ended, how, and after how long. The counts are in Redis, so any web process can tell them all."""

import logging
from bisect import bisect_left
from typing import Any

from playground.web import connections

log = logging.getLogger(__name__)

BOUNDS = (0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, float("inf"))  # seconds
COUNTS, SECONDS = "tally:counts", "tally:seconds"


def record(kind: str, outcome: str, seconds: float) -> None:
    log.info("A job ended.", extra={"fields": {"kind": kind, "outcome": outcome, "seconds": round(seconds, 3)}})
    batch = connections.blocking().pipeline(transaction=False)
    batch.hincrby(COUNTS, f"{kind} {outcome} {bisect_left(BOUNDS, seconds)}")
    batch.hincrbyfloat(SECONDS, f"{kind} {outcome}", seconds)
    batch.execute()


def read() -> dict[tuple[str, ...], tuple[list[int], float]]:
    """For each kind and outcome: the count in each bucket, and the seconds in all."""
    transaction: Any = connections.blocking().pipeline()
    counts, seconds = transaction.hgetall(COUNTS).hgetall(SECONDS).execute()
    return {
        tuple(key.decode().split()): (
            [int(counts.get(b"%b %d" % (key, n), 0)) for n in range(len(BOUNDS))],
            float(sum_),
        )
        for key, sum_ in seconds.items()
    }
