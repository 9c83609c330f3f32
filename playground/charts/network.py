"""One guarded HTTP download. Every request that the engine makes passes through here."""

import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import httpcore
import msgspec

from playground.charts import urls
from playground.charts.access import CREDENTIALS_VARIABLE, Access
from playground.charts.archive import GZIP_WINDOW
from playground.charts.connection import Deadline, open_pool
from playground.charts.failures import NotFound, RepositoryFailure, TooManyRequests, Unreachable
from playground.common import limits
from playground.common.errors import BadRequest

T = TypeVar("T")

REDIRECT_STATUSES = (301, 302, 303, 307, 308)
CHUNK_BYTES = 256 * limits.KIB
COMPRESSED = {"Accept-Encoding": "gzip"}


@dataclass(frozen=True)
class Response:
    url: str  # after redirects
    status: int
    headers: Mapping[str, str]  # names in lower case
    body: Iterator[bytes]

    def chunks(self, limit: limits.Limit) -> Iterator[bytes]:
        """Counts bytes after decompression."""
        self._require_success()
        limit.enforce(int(self.headers.get("content-length", 0)))
        size = 0
        for chunk in self.body:
            size += len(chunk)
            limit.enforce(size)
            yield chunk

    def read(self, limit: limits.Limit = limits.ARCHIVE_BYTES) -> bytes:
        return b"".join(self.chunks(limit))

    def json(self, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(self.read(), type=shape)
        except (ValueError, RecursionError) as error:
            message = f"{urls.shown(self.url)} did not answer with the JSON expected: {error}."
            raise RepositoryFailure(message) from error

    def _require_success(self) -> None:
        answer = f"{urls.shown(self.url)} answered HTTP {self.status}"
        if self.status in (401, 403):
            raise NotFound(
                f"{answer}: it is private or does not exist. A private repository needs valid credentials in "
                f"{CREDENTIALS_VARIABLE} and, on a server, a visitor who is signed in. You can also upload the chart."
            )
        if self.status in (404, 410):
            raise NotFound(f"{answer}: not found.")
        if self.status == 429:
            raise TooManyRequests(f"{answer}: too many requests. Try again later.")
        if self.status != 200:
            raise Unreachable(f"{answer}. Try again later.")


@contextmanager
def request(url: str, access: Access, headers: Mapping[str, str], body: bytes | None = None) -> Iterator[Response]:
    """A GET, or with a body a POST. `Authorization` is dropped at a redirect to another origin.

    A mirror is sent no password either, only a token that it may have handed out itself.
    """
    deadline, sent = Deadline(), dict(headers)
    for _ in range(limits.REDIRECTS.value + 1):
        with _exchange(url, access, sent, body, deadline) as response:
            if response.status not in REDIRECT_STATUSES or "location" not in response.headers:
                yield response
                return
        url = urls.join(url, response.headers["location"])
        if urls.origin(url) != urls.origin(response.url):
            sent.pop("Authorization", None)
    raise limits.REDIRECTS.exceeded()


@contextmanager
def _exchange(
    url: str, access: Access, headers: Mapping[str, str], body: bytes | None, deadline: Deadline
) -> Iterator[Response]:
    origin, target = urls.split(access.mirrored(url))
    if origin != urls.origin(url) and headers.get("Authorization", "").startswith("Basic "):
        headers = {name: value for name, value in headers.items() if name != "Authorization"}
    address = httpcore.URL(scheme=origin.scheme, host=origin.host, port=origin.port, target=target)
    fields = {"Host": origin.authority, "User-Agent": "chart-playground", **headers}
    sent = [(name.encode(), value.encode("latin-1", "replace")) for name, value in fields.items()]
    try:
        with (
            open_pool(origin, access, deadline) as pool,
            pool.stream("GET" if body is None else "POST", address, headers=sent, content=body) as answer,
        ):
            received = {name.decode().lower(): value.decode("latin-1") for name, value in answer.headers}
            # Unasked, "gzip" is a server's mistaken label for a .tgz file.
            inflate = "Accept-Encoding" in headers and received.get("content-encoding") == "gzip"
            chunks = answer.iter_stream()
            yield Response(url, answer.status, received, _inflated(chunks) if inflate else chunks)
    except httpcore.TimeoutException as error:
        raise Unreachable(f"{origin.authority} was too slow. {limits.FETCH_SECONDS.exceeded()}") from error
    except (httpcore.ConnectError, httpcore.ProxyError) as error:
        cause = re.sub(r"^\[.*?\] | \(_ssl.c:\d+\)", "", str(error))
        raise Unreachable(f"Could not reach {origin.authority}: {cause}.") from error
    except httpcore.LocalProtocolError as error:  # its text may quote a token
        raise BadRequest(f"No valid request can be made for {urls.shown(url)}.") from error
    except (httpcore.NetworkError, httpcore.RemoteProtocolError) as error:
        raise Unreachable(f"The download of {urls.shown(url)} was interrupted. Try again.") from error


def _inflated(chunks: Iterator[bytes]) -> Iterator[bytes]:
    inflater = zlib.decompressobj(GZIP_WINDOW)
    try:
        for chunk in chunks:
            while piece := inflater.decompress(chunk, CHUNK_BYTES):
                yield piece
                chunk = inflater.unconsumed_tail
            if inflater.eof:
                return
    except zlib.error as error:
        raise httpcore.ReadError from error
    raise httpcore.ReadError
