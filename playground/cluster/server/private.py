"""API servers that one client has to itself. Each lives as long as the connection on which it was asked for."""

import contextlib
import secrets
import select
import socket
import threading
import time

from playground.cluster.server import readiness
from playground.cluster.server.api import Api
from playground.cluster.server.rendezvous import READY, Rendezvous
from playground.common import limits
from playground.common.errors import Unavailable
from playground.tools.apiserver import ServerProcess, socket_name
from playground.tools.programs import Program

PRIVATE = "private"
WATCH_SECONDS = 0.25


class PrivateServers:
    """The supervisor's side."""

    def __init__(self, rendezvous: Rendezvous, closing: threading.Event) -> None:
        self._rendezvous, self._closing = rendezvous, closing
        self._running = 0
        self._change = threading.Condition()

    def serve(self, program: Program, client: socket.socket) -> None:
        """Returns when the client has hung up and its server is gone."""
        name = f"{program.version}-{secrets.token_hex(8)}"
        with contextlib.ExitStack() as held:
            self._enter()
            held.callback(self._leave)
            held.callback((self._rendezvous.folder / socket_name(name)).unlink, missing_ok=True)
            server = ServerProcess(program, self._rendezvous.folder, private_name=name)
            held.callback(server.stop)
            if not readiness.becomes_ready(self._rendezvous, server):
                raise readiness.start_failure(server)
            client.sendall(f"{READY} {name}\n".encode())
            hang_up = select.poll()
            hang_up.register(client, select.POLLIN)
            while not (self._closing.is_set() or hang_up.poll(WATCH_SECONDS * 1000)):
                server.forget_log()

    def wait_for_all(self) -> None:
        with self._change:
            self._change.wait_for(lambda: not self._running)

    def _enter(self) -> None:
        deadline = time.monotonic() + readiness.ROOM_SECONDS
        with self._change:
            while not self._closing.is_set() and time.monotonic() < deadline:
                if self._running < limits.ADMISSION_SERVERS.value:
                    self._running += 1
                    return
                self._change.wait(WATCH_SECONDS)
        raise Unavailable(f"Every server for admission is busy. {limits.ADMISSION_SERVERS.exceeded()} Try again.")

    def _leave(self) -> None:
        with self._change:
            self._running -= 1
            self._change.notify_all()


class PrivateApi(Api):
    """The client's side. The server starts in the background, and the first request waits for it."""

    def __init__(self, rendezvous: Rendezvous, version: str) -> None:
        super().__init__(rendezvous, version)
        self._name = ""
        try:
            self._line = rendezvous.call(f"{version} {PRIVATE}")
        except OSError as error:
            raise self.failure("its supervisor is not answering") from error

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._line.shutdown(socket.SHUT_RDWR)  # closing is not enough: a fork may hold a copy
        self._line.close()
        for idle in self._idle.values():
            while idle:
                idle.pop().close()

    def _summon(self) -> str:
        """One that died is not replaced: a new one would hold nothing, and so admit everything."""
        if not self._name:
            with contextlib.suppress(OSError), self._line.makefile() as lines:
                outcome, _, self._name = (answer := lines.readline().strip()).partition(" ")
                if answer and outcome != READY:
                    self._name = ""
                    raise Unavailable(answer.replace("\t", "\n"))
        if not self._name:
            raise self.failure("its supervisor is not answering")
        return self._name
