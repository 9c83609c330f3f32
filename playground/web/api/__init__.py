"""The HTTP API. playground.site.urls adds each app's routers to `api`."""

from typing import Any

import msgspec
from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.parser import Parser

from playground.common.errors import PlaygroundError
from playground.web.api.responses import problem_response
from playground.web.problems import Problem


class StrictJson(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        """Unlike the standard library's, it refuses half a surrogate pair, which no later step could encode."""
        return msgspec.json.decode(request.body.removeprefix(b"\xef\xbb\xbf"))


# There is no page of documentation, because ninja's would come from a CDN.
api = NinjaAPI(title="Chart Playground", version="1", urls_namespace="api", docs_url=None, parser=StrictJson())


@api.exception_handler(PlaygroundError)
def _refused(request: HttpRequest, error: PlaygroundError) -> HttpResponse:
    return problem_response(Problem.of(error))


@api.exception_handler(HttpError)
def _http_error(request: HttpRequest, error: HttpError) -> HttpResponse:
    cause = f": {error.__cause__}" if isinstance(error.__cause__, msgspec.DecodeError) else ""
    return problem_response(Problem(error.status_code, f"{error.message}{cause}."))


@api.exception_handler(Http404)
def _not_found(request: HttpRequest, error: Http404) -> HttpResponse:
    return problem_response(Problem(404, "Not found."))


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    faults = (f"{_field(fault['loc'])}: {fault['msg']}." for fault in error.errors[:5])
    return problem_response(Problem(422, " ".join(faults)))


def _field(location: tuple[str | int, ...]) -> str:
    """A body's location starts with "body" and the view's parameter, which mean nothing to the caller."""
    return ".".join(map(str, location[2 if location[0] == "body" else 1 :])) or "The body"
