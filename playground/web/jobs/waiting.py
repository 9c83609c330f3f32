"""Following a job from the web process. Events are pushed; the clock only notices a job that can never end."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import msgspec

from playground.common import limits
from playground.common.errors import PlaygroundError
from playground.web import connections
from playground.web.jobs import ledger
from playground.web.jobs.kinds import abandon
from playground.web.problems import Problem, Refused

WATCH_MILLISECONDS = 1000
UNATTENDED_WATCHES = 20  # long enough for workers to start again
UNKNOWN = Problem(404, "There is no such job. Results expire, and a restart of the queue drops them.")
TROUBLES = {
    b"lost": "The queue was restarted or full, and lost this request. Try again.",
    b"orphaned": "The worker stopped before it had finished. Try again.",
    b"unattended": "No worker is running. Try again later, or tell the server's operator.",
}


@dataclass(frozen=True)
class Event:
    name: str
    data: bytes  # JSON, as the worker encoded it

    @property
    def final(self) -> bool:
        return self.name in ("done", "error")

    def result(self) -> bytes:
        if self.name == "error":
            raise Refused(msgspec.json.decode(self.data, type=Problem))
        return self.data


QUIET = Event("", b"")


async def events(job_id: str) -> AsyncIterator[Event]:
    """From the first to the final one, which always comes, with QUIET for each second that has none."""
    position, unattended = b"0", 0
    try:
        with connections.reaching_redis():
            while True:
                read: Any = await connections.awaitable().xread(
                    {ledger.stream(job_id): position}, block=WATCH_MILLISECONDS
                )
                for position, fields in read[0][1] if read else ():  # noqa: B007  (the next read starts there)
                    yield (event := _event(fields))
                    if event.final:
                        return
                if not read:
                    trouble = await ledger.call(connections.awaitable(), "trouble", job_id)
                    unattended = unattended + 1 if trouble == b"unattended" else 0
                    if trouble and not 0 < unattended < UNATTENDED_WATCHES:
                        await _give_up(job_id, trouble)
                    yield QUIET
    except PlaygroundError as error:
        yield Event("error", msgspec.json.encode(Problem.of(error)))


async def answer(job_id: str) -> bytes:
    """The result, as JSON. The job is abandoned if the visitor leaves before it comes."""
    with abandoned_on_leaving(job_id):
        async for event in events(job_id):
            last = event
    return last.result()


async def latest(job_id: str) -> Event:
    """The final event, else the newest, else QUIET."""
    with connections.reaching_redis():
        trouble = await ledger.call(connections.awaitable(), "trouble", job_id)
        if trouble == b"lost":
            raise Refused(UNKNOWN)
        if trouble and trouble != b"unattended":
            await _give_up(job_id, trouble)
        entries: Any = await connections.awaitable().xrange(ledger.stream(job_id))
    found = [QUIET, *(_event(fields) for _, fields in entries)]
    return next((event for event in found if event.final), found[-1])


@contextmanager
def abandoned_on_leaving(job_id: str) -> Iterator[None]:
    """Django cancels a view whose client has gone."""
    try:
        yield
    except (asyncio.CancelledError, GeneratorExit):
        asyncio.get_running_loop().run_in_executor(None, abandon, job_id)
        raise


def _event(fields: dict[bytes, bytes]) -> Event:
    [(name, data)] = fields.items()
    return Event(name.decode(), data)


async def _give_up(job_id: str, trouble: bytes) -> None:
    """Adds the error to the job's events, so that everyone who follows it is told the same."""
    problem = Problem(503, str(limits.CHECK_SECONDS.exceeded()) if trouble == b"late" else TROUBLES[trouble])
    if trouble == b"lost":
        raise Refused(problem)
    await ledger.call(connections.awaitable(), "fail", job_id, msgspec.json.encode(problem))
