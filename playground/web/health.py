"""GET /healthz: 200 when a check could be answered now, else 503. The body says which part is down."""

from django.db import DatabaseError, connection
from django.http import HttpRequest, JsonResponse

from playground.errors import Unavailable
from playground.web.jobs import presence


def healthz(request: HttpRequest) -> JsonResponse:
    parts = {"database": _database_answers(), **_queue()}
    return JsonResponse(parts, status=200 if all(parts.values()) else 503)


def _database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return False
    return True


def _queue() -> dict[str, int]:
    try:
        return {"redis": True, **{f"{lane}_workers": count for lane, count in presence.workers().items()}}
    except Unavailable:
        return {"redis": False}
