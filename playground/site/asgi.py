"""The ASGI application. Static files bypass Django: WhiteNoise's middleware would hold a thread for each request."""

from collections.abc import Callable
from typing import Any

from asgiref.wsgi import WsgiToAsgi
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.urls import get_resolver
from whitenoise import WhiteNoise

from playground.site import use_settings
from playground.site.body_limit import Receive, Send, limit_bodies


def _not_found(environ: object, start_response: Callable[..., object]) -> list[bytes]:
    start_response("404 Not Found", [("Content-Type", "text/plain")])
    return [b"Not found."]


def _add_headers(headers: Any, path: str, url: str) -> None:
    headers["X-Content-Type-Options"] = "nosniff"


use_settings()
_django: Any = get_asgi_application()
get_resolver().check()  # imports the views now, and not during the first visit
_files = WhiteNoise(
    _not_found,
    root=settings.ASSETS / "static" if settings.DEBUG else settings.STATIC_ROOT,
    prefix=settings.STATIC_URL,
    autorefresh=settings.DEBUG,
    max_age=0,  # the names carry no hash, so browsers ask whether a file has changed
    allow_all_origins=False,
    add_headers_function=_add_headers,
)
_static = WsgiToAsgi(_files)


@limit_bodies
async def application(scope: dict[str, Any], receive: Receive, send: Send) -> None:
    is_static = scope["method"] in ("GET", "HEAD") and scope["path"].startswith(settings.STATIC_URL)
    await (_static if is_static else _django)(scope, receive, send)
