"""Who is asking, and how often they may."""

import ipaddress
from dataclasses import dataclass
from http import HTTPStatus

from django.conf import settings
from django.http import HttpRequest

from playground.common.limits import Limit
from playground.web import connections
from playground.web.problems import Problem, Refused

MINUTE, HOUR = 60, 3600


@dataclass(frozen=True)
class Visitor:
    client: str = ""  # what limits are counted by; empty for the server's own work, which has none
    signed_in: bool = False


async def visitor_of(request: HttpRequest) -> Visitor:
    has_session = settings.SESSION_COOKIE_NAME in request.COOKIES
    return Visitor(client_of(request), has_session and (await request.auser()).is_authenticated)


def client_of(request: HttpRequest) -> str:
    """The ASGI server has already applied a trusted proxy's X-Forwarded-For. An IPv6 client holds a whole /64."""
    try:
        address = ipaddress.ip_address(request.META.get("REMOTE_ADDR", ""))
    except ValueError:
        return "unknown"
    if isinstance(address, ipaddress.IPv6Address):
        return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
    return str(address)


def spend(limit: Limit, client: str, seconds: int, amount: int = 1) -> None:
    """Counts a use in a window that opens with the first, and refuses those past the limit."""
    key = _counter(limit, client)
    with connections.reaching_redis():
        transaction = connections.blocking().pipeline()
        transaction.set(key, 0, ex=seconds, nx=True)
        transaction.incr(key, amount)
        transaction.ttl(key)
        _, used, left = transaction.execute()
    if used > limit.value:
        raise too_many(limit, left)


def refund(limit: Limit, client: str) -> None:
    """Takes back one use. A window that has closed meanwhile is not opened again."""
    script = "if redis.call('EXISTS', KEYS[1]) == 1 then redis.call('DECR', KEYS[1]) end"
    with connections.reaching_redis():
        connections.blocking().eval(script, 1, _counter(limit, client))


def _counter(limit: Limit, client: str) -> str:
    return f"rate:{limit.name}:{client}"


def too_many(limit: Limit, retry_after: int, status: int = HTTPStatus.TOO_MANY_REQUESTS) -> Refused:
    return Refused(Problem(status, str(limit.exceeded()), retry_after=max(retry_after, 1)))
