"""Declaring a kind of job, and submitting one."""

import asyncio
import contextlib
import hashlib
import secrets
import time
from collections.abc import Callable
from http import HTTPStatus
from typing import Generic, TypeVar

import msgspec
from celery import shared_task

from playground.common import limits
from playground.common.errors import Unavailable
from playground.web import connections, visitors
from playground.web.jobs import ledger
from playground.web.jobs.running import Job
from playground.web.problems import Problem
from playground.web.visitors import Visitor

Request = TypeVar("Request")

ABANDONED = msgspec.json.encode(Problem(HTTPStatus.CONFLICT, "This was abandoned, or replaced by a newer request."))
PRIORITY_STEP, LAST_PRIORITY = 3, 9  # Celery's Redis transport has four priorities, and the lowest number goes first
PUT_BACK_SECONDS = 0.02  # a job that must wait its turn may be the only one in the queue


class JobKind(Generic[Request]):
    def __init__(self, work: Callable[[Request, Job], object], request_type: type[Request], lane: str) -> None:
        self._name = f"{work.__module__}.{work.__name__}"
        self._lane = lane
        decode = msgspec.json.Decoder(request_type).decode

        @shared_task(name=self._name)
        def task(job_id: str, signed_in: bool) -> None:
            job = Job(job_id, work.__name__, lane, signed_in)
            claimed = job.claim()
            if isinstance(claimed, bytes):
                job.run(lambda: work(decode(claimed), job))
            elif claimed:
                self._send(job_id, signed_in, lane, claimed - 1)
                time.sleep(PUT_BACK_SECONDS)

        self._task = task

    def submit(self, request: Request, visitor: Visitor, editor: str = "", awaited: bool = False) -> str:
        """Returns the job's id. It replaces the last job of this kind from the same client and `editor`.

        `awaited` says that the caller follows the job now, and nobody will ask for it later.
        """
        if visitor.client:
            visitors.spend(limits.CHECKS_PER_MINUTE, visitor.client, visitors.MINUTE)
        job_id = secrets.token_urlsafe(18)
        keep = ledger.AWAITED_SECONDS if awaited else ledger.LIFETIME_SECONDS
        with connections.reaching_redis():
            outcome, name, unfinished = self._admit(job_id, msgspec.json.encode(request), visitor, editor, keep)
        if outcome == b"busy":
            raise visitors.too_many(limits.CHECKS_IN_FLIGHT, 1)
        if outcome == b"full":
            raise visitors.too_many(limits.QUEUE_LENGTH, 5, HTTPStatus.SERVICE_UNAVAILABLE)
        if outcome == b"reused":
            return name.decode()
        self._send(job_id, visitor.signed_in, name.decode(), unfinished)
        return job_id

    async def asubmit(self, request: Request, visitor: Visitor, editor: str = "", awaited: bool = False) -> str:
        return await asyncio.to_thread(self.submit, request, visitor, editor, awaited)

    def _admit(self, job_id: str, request: bytes, visitor: Visitor, editor: str, keep: int) -> tuple[bytes, bytes, int]:
        editor = editor and f"{self._name}:{visitor.client}:{editor}"
        reuse = hashlib.sha256(f"{self._name}:{visitor.signed_in}:".encode() + request).hexdigest()
        patience = limits.CHECK_SECONDS.value if self._lane == ledger.INTERACTIVE else ledger.LIFETIME_SECONDS
        most = limits.QUEUE_LENGTH.value, limits.CHECKS_IN_FLIGHT.value
        arguments = self._lane, visitor.client, editor, reuse, request, patience, keep, *most, ABANDONED
        outcome, name, unfinished = ledger.call(connections.blocking(), "submit", job_id, *arguments)
        return outcome, name, unfinished

    def _send(self, job_id: str, signed_in: bool, queue: str, unfinished: int) -> None:
        """A client's first job goes ahead of the later ones of a client that sends many."""
        priority = min(unfinished * PRIORITY_STEP, LAST_PRIORITY)
        try:
            with connections.reaching_redis():
                self._task.apply_async((job_id, signed_in), queue=queue, priority=priority)
        except Unavailable:
            abandon(job_id)
            raise


def job_kind(
    request_type: type[Request], lane: str = ledger.INTERACTIVE
) -> Callable[[Callable[[Request, Job], object]], JobKind[Request]]:
    """The function's result becomes the `done` event, and a PlaygroundError that it raises the `error` event."""
    return lambda work: JobKind(work, request_type, lane)


def is_alive(job_id: str) -> bool:
    with connections.reaching_redis():
        return bool(ledger.call(connections.blocking(), "alive", job_id))


def abandon(job_id: str) -> None:
    """A waiting job is never started, and a running one stops at its next event. A finished one stays."""
    with contextlib.suppress(Unavailable), connections.reaching_redis():
        ledger.call(connections.blocking(), "fail", job_id, ABANDONED)
