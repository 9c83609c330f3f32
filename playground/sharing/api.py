"""Previews and links."""

import secrets
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
from asgiref.sync import sync_to_async
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Body, Path, Router
from pydantic import ConfigDict, Field, with_config

from playground.common import limits
from playground.common.errors import BadRequest
from playground.sharing import download, links, markdown, previews, tasks
from playground.sharing.findings import FindingId
from playground.sharing.freezing import Wish
from playground.sharing.frozen import Needed, Shown, thaw
from playground.sharing.minimising import Minimised
from playground.sharing.models import Link
from playground.web import jobs, visitors
from playground.web.api.bodies import CheckBody, Editor, enforce_limits
from playground.web.api.responses import PROBLEM_STATUSES, answers, json_response
from playground.web.problems import Problem, Refused

router = Router(tags=["sharing"])
Texts = Annotated[tuple[Annotated[str, Field(max_length=20_000)], ...], Field(max_length=1000)]
LinkId = Annotated[str, Field(pattern=r"^[A-Za-z0-9]{1,32}$")]


@with_config(ConfigDict(extra="forbid"))  # a misspelt `mask` would publish a secret
@dataclass(frozen=True)
class PreviewBody:
    check: CheckBody
    mask: Texts = ()
    keep: Texts = ()
    publish_chart: bool = False
    minimise: FindingId | int | None = None


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class LinkBody(PreviewBody):
    check: CheckBody | None = None  # type: ignore[assignment]
    preview: LinkId | None = None


@dataclass(frozen=True)
class Published:
    id: str
    url: str
    delete_token: str
    needed: tuple[Needed, ...]


@dataclass(frozen=True, kw_only=True)
class OpenedLink(Shown):
    id: str
    url: str
    created: str
    download_url: str
    rerun: dict[str, Any]
    origins: dict[str, dict[str, str | None]]


def _file(content_type: str) -> dict[str, Any]:
    return {"responses": {200: {"content": {content_type: {"schema": {"type": "string"}}}}}}


@router.post("/previews", response=answers(tasks.Preview))
async def preview(request: HttpRequest, body: Body[PreviewBody], editor: Editor = "") -> HttpResponse:
    """Masks all but harmless words, checks again, and answers with all that would be published."""
    return json_response(await _preview(request, body, editor))


async def _preview(request: HttpRequest, body: PreviewBody, editor: str = "") -> bytes:
    enforce_limits(body.check)
    wish = Wish(body.check, body.mask, body.keep, body.publish_chart, body.minimise)
    return await jobs.answer(await tasks.preview.asubmit(wish, await visitors.visitor_of(request), editor, True))


@router.post("/links", response={201: Published, PROBLEM_STATUSES: Problem})
async def publish(request: HttpRequest, body: Body[LinkBody]) -> HttpResponse:
    """Publishes a preview, or a check in one step."""
    if body != LinkBody(preview=body.preview) if body.preview else not body.check:
        raise BadRequest("Give either `preview` alone, or `check` with its options.")
    await sync_to_async(visitors.spend)(limits.SHARES_PER_HOUR, visitors.client_of(request), visitors.HOUR)
    preview_id = body.preview or msgspec.json.decode(await _preview(request, body))["id"]
    draft = await sync_to_async(previews.kept)(preview_id)
    link, token = await sync_to_async(links.publish)(draft)
    return json_response(Published(link.id, links.url_of(link.id, request), token, draft.frozen.needed), 201)


@router.get("/links/{id}", response=answers(OpenedLink))
def get_link(request: HttpRequest, id: Path[LinkId]) -> HttpResponse:
    return json_response(links.opened(get_object_or_404(Link, id=id), request))


@router.get("/links/{id}/markdown", response=answers(None), openapi_extra=_file("text/markdown"))
def get_markdown(request: HttpRequest, id: Path[LinkId]) -> HttpResponse:
    """A ready bug report."""
    return HttpResponse(
        links.opened(get_object_or_404(Link, id=id), request)["markdown"], "text/markdown; charset=utf-8"
    )


@router.get("/links/{id}/download", response=answers(None), openapi_extra=_file("application/gzip"))
def get_download(request: HttpRequest, id: Path[LinkId]) -> HttpResponse:
    """An archive whose reproduce.sh runs plain Helm."""
    frozen = thaw(get_object_or_404(Link, id=id).frozen)
    archive = download.archive(frozen, markdown.with_link(frozen.markdown, links.url_of(id, request)))
    return HttpResponse(
        archive, "application/gzip", headers={"Content-Disposition": f'attachment; filename="repro-{id}.tar.gz"'}
    )


@router.delete("/links/{id}", response={204: None, 403: Problem, PROBLEM_STATUSES: Problem})
def delete_link(request: HttpRequest, id: Path[LinkId]) -> HttpResponse:
    """Takes the link's delete token as `Authorization: Bearer TOKEN`."""
    link = get_object_or_404(Link.objects.defer("frozen"), id=id)
    token = request.headers.get("Authorization", "").rpartition(" ")[2]
    if not secrets.compare_digest(links.hashed(token), link.delete_token_hash):
        raise Refused(Problem(403, "That is not this link's delete token."))
    links.delete(id)
    return HttpResponse(status=204)


@router.post("/minimise", response=answers(Minimised))
async def minimise(request: HttpRequest, body: Body[tasks.AboutFinding], editor: Editor = "") -> HttpResponse:
    """The few lines of the inputs that still give this finding."""
    enforce_limits(body.check)
    job_id = await tasks.minimised.asubmit(body, await visitors.visitor_of(request), editor, awaited=True)
    return json_response(await jobs.answer(job_id))
