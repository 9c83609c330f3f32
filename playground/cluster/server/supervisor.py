"""Starts API servers when clients ask, caps their number, stops idle ones and replaces dead ones."""

import contextlib
import fcntl
import os
import socket
import threading
import time
from collections import defaultdict
from pathlib import Path
from typing import Self

from playground.cluster.server import readiness
from playground.cluster.server.private import PRIVATE, PrivateServers
from playground.cluster.server.rendezvous import CONTROL_SOCKET, READY, Rendezvous, locked
from playground.common import caches, limits
from playground.common.errors import PlaygroundError, Unavailable
from playground.tools import programs
from playground.tools.apiserver import ServerProcess, socket_name

TICK_SECONDS = 0.25


class Supervisor:
    """A second one on the same folder stands by, and takes over when the first ends."""

    def __init__(self, folder: Path, is_brief: bool = False) -> None:
        self._is_brief = is_brief
        self._rendezvous = Rendezvous(folder.absolute())
        self._servers: dict[str, ServerProcess] = {}
        self._ready: set[str] = set()
        self._starting: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._table = threading.RLock()
        self._closing = threading.Event()
        self._private = PrivateServers(self._rendezvous, self._closing)
        self._held = contextlib.ExitStack()
        self._door: socket.socket | None = None
        self._thread = threading.Thread(target=self._run, name="api-server-supervisor", daemon=True)

    def __enter__(self) -> Self:
        try:
            self._rendezvous.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._take_over()
        except OSError as error:
            raise Unavailable(f"The folder for the API servers cannot be used: {error.strerror}.") from error
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        if self._door:
            with contextlib.suppress(OSError):
                self._rendezvous.connect(CONTROL_SOCKET, TICK_SECONDS).close()  # wakes the thread
            self._door.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self._private.wait_for_all()
        with self._held, self._table:
            for version in list(self._servers):
                self._stop(version)
            if self._door:
                self._sweep()
                for lease in self._rendezvous.folder.glob(self._rendezvous.lease_file("*").name):
                    lease.unlink(missing_ok=True)

    @property
    def running(self) -> dict[str, int]:
        """The process id of each ready server's keeper, by version."""
        with self._table:
            return {version: self._servers[version].pid for version in self._ready}

    def _take_over(self) -> None:
        folder = self._rendezvous.folder
        with contextlib.ExitStack() as held:
            lock = os.open(folder, os.O_RDONLY)
            held.callback(os.close, lock)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return
            door = held.enter_context(socket.socket(socket.AF_UNIX))
            self._open(door)
            self._door, self._held = door, held.pop_all()
        # A fork that outlived us would keep the lock, and leave clients waiting at the door.
        os.register_at_fork(after_in_child=self._held.close)

    def _open(self, door: socket.socket) -> None:
        self._sweep()
        with self._rendezvous.address(CONTROL_SOCKET) as address:
            door.bind(address)
        door.listen(128)
        door.settimeout(TICK_SECONDS)

    def _sweep(self) -> None:
        for pattern in (CONTROL_SOCKET, socket_name("1.*"), self._rendezvous.stored_file("*").name):
            for path in self._rendezvous.folder.glob(pattern):
                path.unlink(missing_ok=True)

    def _run(self) -> None:
        while not self._closing.is_set():
            with contextlib.suppress(OSError):
                if not self._door:
                    self._closing.wait(TICK_SECONDS)
                    self._take_over()
                    continue
                self._tend()
            with contextlib.suppress(OSError):
                if self._door and not self._closing.is_set():
                    threading.Thread(target=self._answer, args=[self._door.accept()[0]], daemon=True).start()

    def _answer(self, client: socket.socket) -> None:
        with contextlib.suppress(OSError), client, client.makefile() as lines:
            outcome = self._provide(lines.readline(100), client)
            if not self._closing.is_set():
                client.sendall(outcome.replace("\n", "\t").encode() + b"\n")

    def _provide(self, request: str, client: socket.socket) -> str:
        wanted, _, way = request.strip().partition(" ")
        try:
            program = programs.api_server(wanted)
            if way == PRIVATE:
                self._private.serve(program, client)
                return ""
            with self._starting[program.version]:
                if not self._is_healthy(program.version):
                    self._start(program)
        except PlaygroundError as error:
            return str(error)
        except OSError as error:
            return f"Kubernetes {wanted} could not be started: {error.strerror}."
        return READY

    def _is_healthy(self, version: str) -> bool:
        return version in self._ready and readiness.responds(self._rendezvous, version)

    def _start(self, program: programs.Program) -> None:
        version = program.version
        for needed in (program, programs.etcd_for(program), programs.BUBBLEWRAP):
            needed.path()  # an install is slow, and must not hold up the other versions
        server = self._launch(program)
        is_ready = readiness.becomes_ready(self._rendezvous, server)
        with self._table:
            self._refuse_if_closing()
            if is_ready:
                self._rendezvous.lease_file(version).touch()
                self._ready.add(version)
                return
            failure = readiness.start_failure(server)
            self._stop(version)
        raise failure

    def _launch(self, program: programs.Program) -> ServerProcess:
        deadline = time.monotonic() + readiness.ROOM_SECONDS
        while time.monotonic() < deadline:
            with self._table:
                self._refuse_if_closing()
                self._stop(program.version)
                if len(self._servers) < limits.API_SERVERS.value or self._evict():
                    server = ServerProcess(program, self._rendezvous.folder, is_brief=self._is_brief)
                    return self._servers.setdefault(program.version, server)
            time.sleep(readiness.POLL_SECONDS)
        raise Unavailable(f"Every API server is busy. {limits.API_SERVERS.exceeded()} Try again.")

    def _refuse_if_closing(self) -> None:
        if self._closing.is_set():
            raise Unavailable("The API servers are shutting down.")

    def _tend(self) -> None:
        with self._table:
            for version in list(self._ready):
                self._servers[version].forget_log()
                stored = self._rendezvous.stored_file(version)
                if self._idle_seconds(version) > limits.API_SERVER_IDLE_SECONDS.value:
                    self._stop_unless_in_use(version)
                elif not self._servers[version].alive:
                    self._stop(version)
                    self._rendezvous.call(version).close()
                elif stored.exists() and _age(stored) > caches.LIFETIME_SECONDS:
                    self._stop_unless_in_use(version)  # etcd's log still holds what was deleted

    def _evict(self) -> bool:
        return any(map(self._stop_unless_in_use, sorted(self._ready, key=self._idle_seconds, reverse=True)))

    def _idle_seconds(self, version: str) -> float:
        return _age(self._rendezvous.lease_file(version))

    def _stop_unless_in_use(self, version: str) -> bool:
        try:
            with locked(self._rendezvous.lease_file(version), fcntl.LOCK_EX | fcntl.LOCK_NB):
                self._stop(version)
        except BlockingIOError:
            return False
        return True

    def _stop(self, version: str) -> None:
        self._ready.discard(version)
        if server := self._servers.pop(version, None):
            server.stop()
        for path in (self._rendezvous.folder / socket_name(version), self._rendezvous.stored_file(version)):
            path.unlink(missing_ok=True)


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime
