"""Counts responses, and turns an outage of the database into a clear one."""

import logging
from collections.abc import Awaitable, Callable

from asgiref.sync import markcoroutinefunction
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from prometheus_client import Counter

from playground.common.errors import PlaygroundError, Unavailable
from playground.web.api.responses import problem_response
from playground.web.problems import Problem
from playground.web.store import DATABASE_DOWN

log = logging.getLogger(__name__)

RESPONSES = Counter("playground_http_responses", "Responses of this web process.", ["route", "status"])


class Outcomes:
    async_capable, sync_capable = True, False

    def __init__(self, get_response: Callable[[HttpRequest], Awaitable[HttpResponseBase]]) -> None:
        self._get_response = get_response
        markcoroutinefunction(self)

    async def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = await self._get_response(request)
        RESPONSES.labels(request.resolver_match.route if request.resolver_match else "", response.status_code).inc()
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, OperationalError | InterfaceError):
            log.error(DATABASE_DOWN, exc_info=error)
            error = Unavailable(DATABASE_DOWN)
        if not isinstance(error, PlaygroundError):
            return None
        problem = Problem.of(error)
        if request.path.startswith("/api/"):
            return problem_response(problem)
        return HttpResponse(problem.detail, "text/plain; charset=utf-8", problem.status)
