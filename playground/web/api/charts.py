"""Uploading and finding charts."""

from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from ninja import Router

from playground.charts.source import SearchResult
from playground.common import limits
from playground.web import engine, visitors
from playground.web.api.responses import answers, json_response

router = Router(tags=["charts"])
BYTES = {"schema": {"type": "string", "format": "binary"}}
ARCHIVE = {"required": True, "content": {"application/octet-stream": BYTES}}


@dataclass(frozen=True)
class Uploaded:
    reference: str


@router.post("/charts", response=answers(Uploaded), openapi_extra={"requestBody": ARCHIVE})
def upload_chart(request: HttpRequest) -> HttpResponse:
    """The reference is random, serves as a check's `chart`, and expires within the hour."""
    client = visitors.client_of(request)
    visitors.spend(limits.UPLOADS_PER_HOUR, client, visitors.HOUR)
    visitors.spend(limits.UPLOADED_BYTES_PER_HOUR, client, visitors.HOUR, len(request.body))
    return json_response(Uploaded(engine.charts(signed_in=False).upload(request.body)))


@router.get("/charts", response=answers(list[SearchResult]))
def search_charts(request: HttpRequest, search: str) -> HttpResponse:
    """Artifact Hub's charts for these words, best first."""
    visitors.spend(limits.CHECKS_PER_MINUTE, visitors.client_of(request), visitors.MINUTE)
    return json_response(engine.charts(request.user.is_authenticated).search(search))
