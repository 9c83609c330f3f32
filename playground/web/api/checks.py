"""Checks, the grid, and following either by its id."""

import asyncio
from dataclasses import dataclass
from typing import Literal

from django.http import HttpRequest, HttpResponseBase
from ninja import Body, Router

from playground.report import Report
from playground.request import CheckRequest
from playground.web import jobs, tasks
from playground.web.api.bodies import CheckBody, Editor, enforce_limits
from playground.web.api.responses import EVENT_STREAM, answers, event_stream, json_response
from playground.web.grid import Grid
from playground.web.offers import Offers, offers
from playground.web.visitors import visitor_of

router = Router(tags=["checks"])
KINDS = {"verdict": tasks.check_to_verdict, "fixes": tasks.check_to_fixes}


@dataclass(frozen=True)
class Pending:
    id: str


RESULTS = {**answers(Report | Grid), 202: Pending}  # the id tells which


@router.post("/checks", response={**answers(Report), 202: Pending}, openapi_extra=EVENT_STREAM)
async def start_check(
    request: HttpRequest,
    body: Body[CheckBody],
    wait: Literal["", "verdict", "fixes", "events"] = "",
    editor: Editor = "",
) -> HttpResponseBase:
    """Answers with the report at that stage, with each stage as a server-sent event, or at once with an id."""
    return await _start(KINDS.get(wait, tasks.check_in_stages), request, body, wait, editor)


@router.post("/grids", response={**answers(Grid), 202: Pending}, openapi_extra=EVENT_STREAM)
async def start_grid(
    request: HttpRequest, body: Body[CheckBody], wait: Literal["", "done", "events"] = "", editor: Editor = ""
) -> HttpResponseBase:
    """Checks in the background with each deployer on each Kubernetes version."""
    return await _start(tasks.fill_grid, request, body, wait, editor)


async def _start(
    kind: jobs.JobKind[CheckRequest], request: HttpRequest, body: CheckRequest, wait: str, editor: str
) -> HttpResponseBase:
    enforce_limits(body)
    job_id = await kind.asubmit(body, await visitor_of(request), editor, awaited=bool(wait))
    if wait == "events":
        return event_stream(job_id, abandon_on_leaving=True)
    return json_response(await jobs.answer(job_id)) if wait else json_response(Pending(job_id), 202)


@router.get("/checks/{id}", response=RESULTS, operation_id="get_check")
@router.get("/grids/{id}", response=RESULTS, operation_id="get_grid")
async def get_result(request: HttpRequest, id: str) -> HttpResponseBase:
    """The result, or 202 until there is one."""
    event = await jobs.latest(id)
    return json_response(event.result()) if event.final else json_response(Pending(id), 202)


@router.get("/checks/{id}/events", response=answers(None), openapi_extra=EVENT_STREAM, operation_id="follow_check")
@router.get("/grids/{id}/events", response=answers(None), openapi_extra=EVENT_STREAM, operation_id="follow_grid")
async def follow(request: HttpRequest, id: str) -> HttpResponseBase:
    """Server-sent events, from the first. The last is `done` or `error`."""
    await jobs.latest(id)
    return event_stream(id, abandon_on_leaving=False)


@router.delete("/checks/{id}", response={204: None}, operation_id="abandon_check")
@router.delete("/grids/{id}", response={204: None}, operation_id="abandon_grid")
async def abandon(request: HttpRequest, id: str) -> None:
    """Stops it, unless it has finished."""
    await asyncio.to_thread(jobs.abandon, id)


@router.get("/offers", response=Offers)
def get_offers(request: HttpRequest) -> HttpResponseBase:
    """The deployers and versions to choose from."""
    return json_response(offers())
