"""The jobs' state in Redis. ledger.lua has the keys and the operations."""

from pathlib import Path
from typing import Any

import redis
import redis.asyncio

INTERACTIVE, BACKGROUND = "interactive", "background"
LIFETIME_SECONDS = 20 * 60
AWAITED_SECONDS = 60  # a result that was handed over at once is kept only for a repeat of its request
SCRIPT = Path(__file__).with_suffix(".lua").read_text()


def call(client: redis.Redis | redis.asyncio.Redis, operation: str, job_id: str, *arguments: bytes | str | int) -> Any:
    """Sends the script itself, which is small, so that a restarted Redis needs nothing loaded."""
    return client.eval(SCRIPT, 0, operation, job_id, LIFETIME_SECONDS, *arguments)


def stream(job_id: str) -> str:
    return f"events:{job_id}"
