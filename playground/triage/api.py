"""The desk for a support bot. Every route needs a token or a staff session."""

from datetime import datetime
from typing import Annotated, Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Path, Query, Router, Schema
from ninja.security.session import SessionAuthIsStaff

from playground.sharing import links
from playground.sharing.api import LinkId
from playground.sharing.frozen import thaw
from playground.triage import inbox, merging, reply, reply_text, tasks
from playground.triage.access import BotToken, author_of
from playground.triage.inbox import Change, Filters
from playground.triage.models import Group, Import, Repro, Scan
from playground.triage.versions import Trial
from playground.web.api.responses import PROBLEM_STATUSES
from playground.web.problems import Problem

router = Router(tags=["triage"], auth=[BotToken(), SessionAuthIsStaff()])
Id = Annotated[int, Field(ge=1, lt=2**63)]


class GroupOut(Schema):
    id: int
    key_version: int
    chart: str
    rule: str
    severity: str
    culprit: str
    title: str
    fix: str
    status: str
    assignee: str | None = Field(None, alias="assignee.username")
    count: int
    first_seen: datetime
    last_seen: datetime
    versions: list[str]


class EventOut(Schema):
    created: datetime
    author: str
    is_note: bool
    text: str


class TaskOut(Schema):
    id: int
    total: int
    finished: bool
    error: str


class ScanOut(TaskOut):
    results: list[Trial]
    first_bad: str
    first_fixed: str


class ImportOut(TaskOut):
    results: list[dict[str, str]]


class GroupInFull(GroupOut):
    history: list[EventOut]
    scan: ScanOut | None

    @staticmethod
    def resolve_history(group: Group) -> object:
        return group.events.order_by("created", "id")

    @staticmethod
    def resolve_scan(group: Group) -> Scan | None:
        return reply.finished_scans(group.id).first()


class ReproOut(Schema):
    id: str = Field(alias="link_id")
    group: int = Field(alias="group_id")
    created: datetime
    imported: bool
    version: str
    syntax: str


class PageOut(Schema):
    count: int = Field(alias="paginator.count")
    page: int = Field(alias="number")
    pages: int = Field(alias="paginator.num_pages")


class Groups(PageOut):
    groups: list[GroupOut] = Field(alias="object_list")


class Repros(PageOut):
    repros: list[ReproOut] = Field(alias="object_list")


class Chosen(Schema):
    ids: Annotated[list[Id], Field(min_length=1, max_length=10_000)]


class Bulk(Chosen):
    change: Change


class Split(Schema):
    repros: Annotated[list[LinkId], Field(min_length=1, max_length=10_000)]


class Changed(Schema):
    count: int


class Note(Schema):
    text: str


class Reports(Schema):
    reports: list[str]
    chart: str = ""
    version: str = ""
    publish_chart: bool = False


class Reply(Schema):
    markdown: str
    missing: list[str]


def _or_problem(result: object, status: int = 200) -> dict[Any, Any]:
    return {status: result, PROBLEM_STATUSES | {401, 403}: Problem}


@router.get("/groups", response=_or_problem(Groups))
def list_groups(request: HttpRequest, filters: Query[Filters], page: int = 1) -> object:
    return filters.page(page)


@router.patch("/groups", response=_or_problem(Changed))
def change_groups(request: HttpRequest, body: Bulk) -> object:
    return {"count": body.change.apply(inbox.groups_with(body.ids), author_of(request))}


@router.get("/groups/{id}", response=_or_problem(GroupInFull))
def get_group(request: HttpRequest, id: Path[Id]) -> Group:
    return inbox.find_group(id)


@router.patch("/groups/{id}", response=_or_problem(GroupInFull))
def change_group(request: HttpRequest, id: Path[Id], body: Change) -> Group:
    body.apply(inbox.groups_with([id]), author_of(request))
    return inbox.find_group(id)


@router.post("/merges", response=_or_problem(GroupInFull))
def merge_groups(request: HttpRequest, body: Chosen) -> Group:
    """Into the oldest."""
    return merging.merge(inbox.groups_with(body.ids), author_of(request))


@router.post("/groups/{id}/splits", response=_or_problem(GroupInFull))
def split_group(request: HttpRequest, id: Path[Id], body: Split) -> Group:
    """Moves these repros to a new group, and answers with it."""
    return merging.split(inbox.find_group(id).id, body.repros, author_of(request))


@router.post("/groups/{id}/notes", response=_or_problem(GroupInFull))
def add_note(request: HttpRequest, id: Path[Id], body: Note) -> Group:
    inbox.add_note(group := inbox.find_group(id), author_of(request), body.text)
    return group


@router.get("/groups/{id}/repros", response=_or_problem(Repros))
def list_repros(request: HttpRequest, id: Path[Id], page: int = 1) -> object:
    return inbox.repros_of(inbox.find_group(id), page)


@router.get("/repros/{id}", response=_or_problem(ReproOut))
def get_repro(request: HttpRequest, id: Path[LinkId]) -> Repro:
    return get_object_or_404(Repro, link=id)


@router.delete("/repros/{id}", response=_or_problem(None, 204))
def delete_repro(request: HttpRequest, id: Path[LinkId]) -> HttpResponse:
    """Deletes its link too."""
    links.delete(get_object_or_404(Repro, link=id).pk)
    return HttpResponse(status=204)


@router.get("/repros/{id}/reply", response=_or_problem(Reply))
def draft_reply(request: HttpRequest, id: Path[LinkId]) -> Reply:
    repro = get_object_or_404(Repro, link=id)
    markdown = reply.draft_reply(repro, links.url_of(id, request))
    return Reply(markdown=markdown, missing=reply_text.missing(thaw(repro.link.frozen)))


@router.post("/repros/{id}/scans", response=_or_problem(ScanOut))
def start_scan(request: HttpRequest, id: Path[LinkId]) -> Scan:
    """Which versions?"""
    return tasks.start_scan(get_object_or_404(Repro, link=id), author_of(request))


@router.get("/scans/{id}", response=_or_problem(ScanOut))
def get_scan(request: HttpRequest, id: Path[Id]) -> Scan:
    return tasks.resumed(get_object_or_404(Scan, id=id))


@router.post("/imports", response=_or_problem(ImportOut))
def start_import(request: HttpRequest, body: Reports) -> Import:
    return tasks.start_import(body.reports, body.chart, body.version, body.publish_chart)


@router.get("/imports/{id}", response=_or_problem(ImportOut))
def get_import(request: HttpRequest, id: Path[Id]) -> Import:
    return tasks.resumed(get_object_or_404(Import, id=id))
