"""Requests to one API server, over connections that are kept alive."""

import contextlib
import functools
import http.client
import os
import re
import socket
import ssl
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from playground.cluster.server.rendezvous import Rendezvous
from playground.common.errors import Unavailable
from playground.manifests.kube_object import mapping
from playground.tools.apiserver import ADMIN, socket_name

JSON, MERGE_PATCH = "application/json", "application/merge-patch+json"
ANSWER_SECONDS = 40
ATTEMPTS = 3
REQUEST_BYTES = 3 * 2**20
SERVER_FAULT = re.compile(r"etcdserver|rpc error|context (?:deadline|canceled)|not (?:yet )?ready")
WARNING = re.compile(r'299 - "(.*)"')


@dataclass(frozen=True)
class Answer:
    status: int
    content: bytes
    warnings: tuple[str, ...]

    @property
    def accepted(self) -> bool:
        return self.status < 300

    @property
    def names_unknown_field(self) -> bool:
        return any(warning.startswith("unknown field") for warning in self.warnings)

    @property
    def is_servers_fault(self) -> bool:
        """Server-side apply answers 500 to a mistyped field too."""
        if self.status == 500:
            return bool(SERVER_FAULT.search(self.message)) and "typed patch object" not in self.message
        return self.status in (401, 429) or self.status > 500

    @functools.cached_property
    def body(self) -> Any:
        try:
            return msgspec.json.decode(self.content)
        except msgspec.DecodeError:
            return {"message": self.content.decode(errors="replace").strip()}

    @property
    def message(self) -> str:
        return str(self.body.get("message", ""))

    @property
    def causes(self) -> list[tuple[str, str]]:
        """Each field of an invalid object, with what is wrong with it."""
        causes = mapping(self.body.get("details")).get("causes", []) if self.status == 422 else []
        return [(cause.get("field", ""), cause.get("message", "")) for cause in causes]


class Connection(http.client.HTTPConnection):
    def __init__(self, rendezvous: Rendezvous, server: str) -> None:
        super().__init__("localhost")
        with rendezvous.connect(socket_name(server), ANSWER_SECONDS) as door:
            descriptors = socket.recv_fds(door, 1, 1, socket.MSG_CMSG_CLOEXEC)[1]
        if not descriptors:
            raise ConnectionResetError
        plain = socket.socket(fileno=descriptors[0])
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        plain.settimeout(ANSWER_SECONDS)
        self.sock = _tls().wrap_socket(plain)
        self.auto_open = 0  # once closed, it must never dial the host's own localhost

    def exchange(self, method: str, path: str, content: bytes = b"", media: str = JSON, user: str = ADMIN) -> Answer:
        headers = {"Authorization": f"Bearer {user}", "Content-Type": media, "Accept": JSON}
        self.request(method, path, content or None, headers)
        response = self.getresponse()
        warnings = (WARNING.fullmatch(_utf8(header)) for header in response.headers.get_all("Warning", []))
        texts = tuple(re.sub(r"\\(.)", r"\1", warning[1]) for warning in warnings if warning)
        return Answer(response.status, response.read(), texts)


class Api:
    """Outlives the server: one that has died or was stopped is summoned again. Safe across threads and forks."""

    def __init__(self, rendezvous: Rendezvous, version: str) -> None:
        self.rendezvous, self.version = rendezvous, version
        self._idle: dict[int, list[Connection]] = {}  # by process id

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Keeps the supervisor from stopping the server."""
        with contextlib.ExitStack() as lease:
            try:
                lease.enter_context(self.rendezvous.in_use(self.version))
                os.utime(self.rendezvous.lease_file(self.version))
            except OSError as error:
                raise Unavailable(f"Kubernetes {self.version} cannot be reached: {error.strerror}.") from error
            yield

    def get(self, path: str) -> Answer:
        answer = self.send("GET", path)
        if not answer.accepted:
            raise self.failure(f"it answered {answer.status} for {path}")
        return answer

    def send(self, method: str, path: str, body: Any = None, media: str = JSON, user: str = ADMIN) -> Answer:
        content = b"" if body is None else msgspec.json.encode(body, order="sorted")  # as Go does
        if len(content) > REQUEST_BYTES:  # the server may hang up on these before it answers
            return Answer(413, f"Request entity too large: limit is {REQUEST_BYTES}".encode(), ())
        idle = self._idle.setdefault(os.getpid(), [])
        for _ in range(ATTEMPTS):
            try:
                return self._exchange(idle, method, path, content, media, user)
            except TimeoutError:
                raise self.failure(f"it gave no answer in {ANSWER_SECONDS} seconds") from None
            except (OSError, http.client.HTTPException):
                idle.clear()
                self._summon()
        raise self.failure("it keeps closing the connection")

    def verdict(self, answer: Answer, *mishaps: int) -> Answer:
        """The answer, unless it or one of these statuses says nothing about the object."""
        if answer.is_servers_fault or answer.status in mishaps:
            raise self.failure(f"it answered {answer.status}")
        return answer

    def failure(self, reason: str) -> Unavailable:
        return Unavailable(f"The API server of Kubernetes {self.version} failed: {reason}. Try again.")

    def _summon(self) -> str:
        """The server's name, once it is ready."""
        self.rendezvous.summon(self.version)
        return self.version

    def _exchange(
        self, idle: list[Connection], method: str, path: str, content: bytes, media: str, user: str
    ) -> Answer:
        try:
            connection = idle.pop()
        except IndexError:
            connection = Connection(self.rendezvous, self._summon())  # a server listens a moment before it is ready
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(connection.close)
            answer = connection.exchange(method, path, content, media, user)
            on_failure.pop_all()
        idle.append(connection)
        return answer


def _utf8(header: str) -> str:
    return header.encode("latin-1").decode(errors="replace")


@functools.cache
def _tls() -> ssl.SSLContext:
    """Nobody else is on the server's network, so there is no one to tell it from."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context
