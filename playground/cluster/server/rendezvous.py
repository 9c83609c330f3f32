"""The folder in which the supervisor and its clients meet: sockets, and a lock file for each server."""

import contextlib
import fcntl
import os
import socket
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from playground.common import limits
from playground.common.errors import Unavailable

CONTROL_SOCKET = "supervisor.sock"
READY = "ready"
TAKEOVER_SECONDS = 1.0  # long enough for a supervisor that stands by to replace one that ended


@dataclass(frozen=True)
class Rendezvous:
    folder: Path

    @contextlib.contextmanager
    def address(self, name: str) -> Iterator[str]:
        """A short path to a socket, however deep the folder lies: addresses are limited to 108 bytes."""
        descriptor = os.open(self.folder, os.O_PATH)
        try:
            yield f"/proc/self/fd/{descriptor}/{name}"
        finally:
            os.close(descriptor)

    def connect(self, name: str, timeout: float) -> socket.socket:
        with contextlib.ExitStack() as on_failure, self.address(name) as address:
            connection = on_failure.enter_context(socket.socket(socket.AF_UNIX))
            connection.settimeout(timeout)
            connection.connect(address)
            on_failure.pop_all()
        return connection

    def call(self, version: str) -> socket.socket:
        """Asks the supervisor for a server. It answers with one line, once the server is ready or has failed."""
        connection = self.connect(CONTROL_SOCKET, limits.CHECK_SECONDS.value)
        connection.sendall(f"{version}\n".encode())
        return connection

    def summon(self, version: str) -> None:
        answer, patience = "", None
        while not answer:
            with contextlib.suppress(OSError), self.call(version) as connection, connection.makefile() as lines:
                answer = lines.readline().strip()
            patience = patience or time.monotonic() + TAKEOVER_SECONDS
            if not answer and time.monotonic() > patience:
                raise Unavailable(f"Kubernetes {version} could not be started: its supervisor is not answering.")
            time.sleep(0 if answer else 0.05)
        if answer != READY:
            raise Unavailable(answer.replace("\t", "\n"))

    def lease_file(self, version: str) -> Path:
        """Locked, shared, by whoever is using the server. Its time is that of the last use."""
        return self.folder / f"{version}.lease"

    def stored_file(self, version: str) -> Path:
        """Exists once the server's log holds a user's objects. Its time is that of the first."""
        return self.folder / f"{version}.stored"

    def in_use(self, version: str) -> contextlib.AbstractContextManager[None]:
        return locked(self.lease_file(version), fcntl.LOCK_SH)


@contextlib.contextmanager
def locked(path: Path, mode: int) -> Iterator[None]:
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, mode)
        yield
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)  # closing is not enough: a fork may hold a copy
        os.close(descriptor)
