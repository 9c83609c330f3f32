"""200 when a check could be answered now, else 503. The body says which part is down."""

import asyncio
import functools
import time

from asgiref.sync import sync_to_async
from django.db import DatabaseError, connection
from django.http import HttpRequest, JsonResponse

from playground.common.errors import PlaygroundError, Unavailable
from playground.web import jobs, tasks
from playground.web.jobs import presence
from playground.web.visitors import Visitor

PROBE_EVERY_SECONDS, PROBE_PATIENCE_SECONDS = 2, 20


def healthz(request: HttpRequest) -> JsonResponse:
    return _verdict({"database": _database_answers(), **_queue()})


async def readyz(request: HttpRequest) -> JsonResponse:
    """Passes a job through the queue and the sandbox."""
    passed = await asyncio.shield(_shared_probe(time.monotonic() // PROBE_EVERY_SECONDS))
    return _verdict({"database": await sync_to_async(_database_answers)(), "job": passed})


@functools.lru_cache(maxsize=1)
def _shared_probe(period: float) -> asyncio.Task[bool]:
    """However often strangers ask, workers get one job in a period."""
    return asyncio.create_task(_probe())


async def _probe() -> bool:
    try:
        async with asyncio.timeout(PROBE_PATIENCE_SECONDS):
            return await jobs.answer(await tasks.probe.asubmit("", Visitor(), awaited=True)) == b"true"
    except (PlaygroundError, TimeoutError):
        return False


def _verdict(parts: dict[str, int]) -> JsonResponse:
    return JsonResponse(parts, status=200 if all(parts.values()) else 503)


def _database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return False
    return True


def _queue() -> dict[str, int]:
    try:
        return {"redis": True, **{f"{lane}_workers": count for lane, count in presence.workers().items()}}
    except Unavailable:
        return {"redis": False}
