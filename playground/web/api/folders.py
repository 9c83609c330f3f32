"""Folders: as one job, or as a plan whose releases the caller checks side by side."""

import asyncio
from dataclasses import dataclass, field
from typing import Literal

from django.http import HttpRequest, HttpResponseBase
from ninja import Body, Router
from pydantic import Base64Bytes, ConfigDict, with_config

from playground.common import limits
from playground.report import Report
from playground.repository.plan import Base, DefinitionsQuestion, FolderRequest, Plan, ReleaseCheck
from playground.request import File
from playground.web import jobs, tasks, visitors
from playground.web.api.bodies import Editor, enforce_limits
from playground.web.api.responses import EVENT_STREAM, answers, event_stream, json_response
from playground.web.folders import CheckedFolder, FolderJob
from playground.web.visitors import Visitor, visitor_of

router = Router(tags=["folders"])
STRICT = with_config(ConfigDict(extra="forbid"))


@dataclass(frozen=True)
class BaseBody(Base):
    contents: dict[str, Base64Bytes] = field(default_factory=dict)


@STRICT
@dataclass(frozen=True)
class FolderBody(FolderRequest):
    contents: dict[str, Base64Bytes] = field(default_factory=dict)
    base: BaseBody | None = None


@STRICT
@dataclass(frozen=True)
class FolderJobBody(FolderJob):
    folder: FolderBody = field(default_factory=FolderBody)


@STRICT
@dataclass(frozen=True)
class ReleaseBody(ReleaseCheck):
    pass


@STRICT
@dataclass(frozen=True)
class DefinitionsBody(DefinitionsQuestion):
    pass


@router.post("/folders", response=answers(CheckedFolder), openapi_extra=EVENT_STREAM)
async def check_folder(
    request: HttpRequest, body: Body[FolderJobBody], wait: Literal["done", "events"] = "done", editor: Editor = ""
) -> HttpResponseBase:
    """Checks every release of a folder or a git repository in the background."""
    visitor = await _admitted(request, body.folder, limits.FOLDER_BYTES.value if body.git_url else 0)
    job_id = await tasks.check_folder.asubmit(body, visitor, editor, awaited=True)
    return (
        event_stream(job_id, abandon_on_leaving=True) if wait == "events" else json_response(await jobs.answer(job_id))
    )


@router.post("/folders/plan", response=answers(Plan))
async def plan_folder(request: HttpRequest, body: Body[FolderBody]) -> HttpResponseBase:
    """The folder's releases, each with the request that checks it."""
    job_id = await tasks.plan_folder.asubmit(body, await _admitted(request, body), awaited=True)
    return json_response(await jobs.answer(job_id))


@router.post("/folders/release", response=answers(Report))
async def check_release(request: HttpRequest, body: Body[ReleaseBody]) -> HttpResponseBase:
    """One release of a plan, with no fix that harms one of its neighbours."""
    limits.FOLDER_RELEASES.enforce(len(body.neighbours))
    limits.FOLDER_BYTES.enforce(sum(len(file.text) for file in body.files))
    enforce_limits(body.requests[0])
    job_id = await tasks.check_release.asubmit(body, await visitor_of(request), awaited=True)
    return json_response(await jobs.answer(job_id))


@router.post("/folders/definitions", response=answers(list[list[str | File]]))  # a kind and its CRD
async def installed_definitions(request: HttpRequest, body: Body[DefinitionsBody]) -> HttpResponseBase:
    """The CRDs for these kinds that one release of a plan installs."""
    enforce_limits(body.check)
    job_id = await tasks.installed_definitions.asubmit(body, await visitor_of(request), awaited=True)
    return json_response(await jobs.answer(job_id))


async def _admitted(request: HttpRequest, folder: FolderRequest, fetched_bytes: int = 0) -> Visitor:
    """The folder's own charts are kept as uploads, so it counts as one."""
    enforce_limits(folder.options)
    size = sum(len(each) for side in (folder, folder.base) if side for each in side.contents.values())
    limits.FOLDER_BYTES.enforce(size)
    visitor = await visitor_of(request)
    spent = size + fetched_bytes
    await asyncio.to_thread(visitors.spend, limits.UPLOADED_BYTES_PER_HOUR, visitor.client, visitors.HOUR, spent)
    return visitor
