"""Refuses a request's body while it arrives. Django would read all of it before any view could."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import msgspec

from playground.common import limits
from playground.web.problems import Problem

Message = Mapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[dict[str, Any], Receive, Send], Awaitable[None]]

JSON_GROWTH = 6  # an escaped character takes up to six bytes


def limit_bodies(application: Application) -> Application:
    async def limited(scope: dict[str, Any], receive: Receive, send: Send) -> None:
        limit, room = _room_at(scope["path"])
        if int(dict(scope["headers"]).get(b"content-length", 0)) > room:
            await _refuse(limit, send)
            return

        async def counted() -> Message:
            nonlocal room
            message = await receive()
            room -= len(message.get("body", b""))
            if room >= 0:
                return message
            await _refuse(limit, send)
            return {"type": "http.disconnect"}

        await application(scope, counted, send)

    return limited


def _room_at(path: str) -> tuple[limits.Limit, int]:
    if path == "/api/v1/charts":
        return limits.ARCHIVE_BYTES, limits.ARCHIVE_BYTES.value
    if path.startswith("/api/v1/folders"):
        return limits.FOLDER_BYTES, limits.FOLDER_BYTES.value * 2  # in base64, with the list of its paths
    return limits.PASTE_BYTES, limits.PASTE_BYTES.value * JSON_GROWTH + limits.CLUSTER_BYTES.value


async def _refuse(limit: limits.Limit, send: Send) -> None:
    await send({"type": "http.response.start", "status": 413, "headers": [(b"content-type", b"application/json")]})
    await send({"type": "http.response.body", "body": msgspec.json.encode(Problem.of(limit.exceeded()))})
