"""A worker's JSON is passed on as the bytes that it is. The types in a route only describe it."""

from collections.abc import AsyncIterator
from contextlib import nullcontext
from typing import Any

import msgspec
from django.http import HttpResponse, StreamingHttpResponse

from playground.web.jobs import waiting
from playground.web.problems import Problem

PROBLEM_STATUSES = frozenset({400, 404, 409, 413, 422, 429, 503})
EVENT = {"type": "object", "properties": {"event": {"type": "string"}, "data": {"type": "string"}}}
EVENT_STREAM = {"responses": {200: {"content": {"text/event-stream": {"schema": EVENT}}}}}


def answers(result: object) -> dict[Any, Any]:
    return {200: result, PROBLEM_STATUSES: Problem}


def json_response(data: object, status: int = 200) -> HttpResponse:
    content = data if isinstance(data, bytes) else msgspec.json.encode(data)
    return HttpResponse(content, "application/json", status)


def problem_response(problem: Problem) -> HttpResponse:
    response = json_response(problem, problem.status)
    if problem.retry_after:
        response["Retry-After"] = problem.retry_after
    return response


def event_stream(job_id: str, abandon_on_leaving: bool) -> StreamingHttpResponse:
    async def chunks() -> AsyncIterator[bytes]:
        with waiting.abandoned_on_leaving(job_id) if abandon_on_leaving else nullcontext():
            async for event in waiting.events(job_id):
                # A comment keeps proxies from closing a quiet stream.
                yield b"event: %b\ndata: %b\n\n" % (event.name.encode(), event.data) if event.name else b":\n\n"

    return StreamingHttpResponse(chunks(), content_type="text/event-stream", headers={"X-Accel-Buffering": "no"})
