"""Sockets for one download: to vetted addresses only, and never past its deadline."""

import functools
import socket
import ssl
import time
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import httpcore

from playground.charts import addresses
from playground.charts.access import HOSTS_VARIABLE, OFFLINE_VARIABLE, Access
from playground.charts.failures import Unreachable
from playground.charts.urls import Origin
from playground.common import limits
from playground.common.errors import BadRequest

CONNECT_SECONDS = 10


class Deadline:
    def __init__(self) -> None:
        self._end = time.monotonic() + limits.FETCH_SECONDS.value

    def seconds_left(self) -> float:
        left = self._end - time.monotonic()
        if left <= 0:
            raise httpcore.ReadTimeout
        return left


def open_pool(origin: Origin, access: Access, deadline: Deadline) -> httpcore.ConnectionPool:
    if not access.may_try(origin.host, origin.port):
        reason = f"{OFFLINE_VARIABLE} is set, and {HOSTS_VARIABLE} does not list it"
        raise Unreachable(f"Nothing is fetched from {origin.authority}: {reason}.")
    return httpcore.ConnectionPool(
        ssl_context=_tls_context() if origin.scheme == "https" else None,
        proxy=_proxy(origin) if access.private_addresses else None,  # a proxy would resolve names behind the guard
        network_backend=_Guard(access, deadline),
    )


class _Guard(httpcore.NetworkBackend):
    """Resolves a name once, vets every answer, and connects to those very addresses."""

    def __init__(self, access: Access, deadline: Deadline) -> None:
        self._access, self._deadline = access, deadline

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore.NetworkStream:
        failure = ""
        for address in self._vetted(host, port):
            seconds = min(CONNECT_SECONDS, self._deadline.seconds_left())
            try:
                return _TimedStream(httpcore.SyncBackend().connect_tcp(address, port, seconds), self._deadline)
            except (httpcore.ConnectError, httpcore.ConnectTimeout) as error:
                failure = str(error)
        raise httpcore.ConnectError(failure)

    def _vetted(self, host: str, port: int) -> list[str]:
        try:
            found = [str(answer[4][0]) for answer in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
        except OSError as error:
            raise httpcore.ConnectError(f"its name was not found in DNS ({error.strerror})") from error
        if not self._access.trusts(host, port) and not all(map(addresses.is_public, found)):
            raise BadRequest(
                f"{host} is not at a public address, so this server will not connect to it. "
                f"Upload the chart, or have the server's operator add the host to {HOSTS_VARIABLE}."
            )
        return found


class _TimedStream(httpcore.NetworkStream):
    """A timeout for each read would let a server that sends a byte now and then hold us for good."""

    def __init__(self, stream: httpcore.NetworkStream, deadline: Deadline) -> None:
        self._stream, self._deadline = stream, deadline

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, self._deadline.seconds_left())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, self._deadline.seconds_left())

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        secured = self._stream.start_tls(ssl_context, server_hostname, self._deadline.seconds_left())
        return _TimedStream(secured, self._deadline)

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


@functools.cache
def _tls_context() -> ssl.SSLContext:
    """Trusts the system's authorities, SSL_CERT_FILE included, and certifi's."""
    return httpcore.default_ssl_context()


def _proxy(origin: Origin) -> httpcore.Proxy | None:
    url = getproxies().get(origin.scheme)
    if not url or addresses.is_loopback(origin.host) or proxy_bypass(origin.authority):
        return None
    parts = urlsplit(url if "://" in url else f"http://{url}")
    auth = (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
    return httpcore.Proxy(parts.geturl(), auth)
