"""The real `chart-playground serve`, for API, command-line and browser tests."""

import glob
import json
import os
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import httpx
import pytest
from redis import Redis

COMMAND = (sys.executable, "-m", "playground.cli")
ON_LOOPBACK = {"PLAYGROUND_ALLOWED_CHART_HOSTS": "127.0.0.1 localhost", "PLAYGROUND_ARTIFACT_HUB_URL": ""}
GENEROUS = {
    "PLAYGROUND_MAX_API_SERVERS": "5",
    "PLAYGROUND_MAX_CHECKS_PER_MINUTE": "1000000",
    "PLAYGROUND_MAX_CHECKS_IN_FLIGHT": "100",
    "PLAYGROUND_MAX_UPLOADS_PER_HOUR": "1000000",
    "PLAYGROUND_MAX_SHARES_PER_HOUR": "1000000",
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return result


def environment_for(data_dir, **variables):
    """Never the developer's own database, Redis or settings."""
    own = ("PLAYGROUND_", "DATABASE_URL", "REDIS_URL", "DJANGO_")
    kept = {k: v for k, v in os.environ.items() if not k.startswith(own) or k == "PLAYGROUND_PROGRAMS_DIR"}
    return {**kept, "PLAYGROUND_DATA_DIR": str(data_dir), "PLAYGROUND_OFFLINE": "1", **variables}


def events_of(response):
    """The name and data of each server-sent event."""
    for line in response.iter_lines():
        if line.startswith("event: "):
            name = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield name, json.loads(line.removeprefix("data: "))


@dataclass
class Stack:
    url: str
    http: httpx.Client
    process: subprocess.Popen
    environment: dict
    log: Path

    @property
    def data_dir(self):
        return Path(self.environment["PLAYGROUND_DATA_DIR"])

    @property
    def healthy(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(httpx.TransportError):
            return self.http.get("/healthz").status_code == 200

    @cached_property
    def redis(self):
        return Redis(unix_socket_path=str((self.data_dir / "run/redis.sock").resolve()), decode_responses=True)

    def database(self):
        return closing(sqlite3.connect(self.data_dir / "playground.sqlite3", timeout=20, isolation_level=None))

    def check(self, body, wait="fixes"):
        response = self.http.post("/api/v1/checks", params={"wait": wait}, json=body)
        assert response.status_code == 200, response.text
        return response.json()

    def upload(self, archive):
        response = self.http.post("/api/v1/charts", content=archive)
        assert response.status_code == 200, response.text
        return response.json()["reference"]

    def share(self, body):
        response = self.http.post("/api/v1/links", json={"check": body, "publish_chart": True})
        assert response.status_code == 201, response.text
        return response.json()

    def manage(self, *arguments):
        done = subprocess.run([*COMMAND, "manage", *arguments], env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def shell(self, code):
        """Runs Python with the server's settings and database, and returns what it printed."""
        return self.manage("shell", "--no-imports", "--command", code).strip()

    def processes(self, word=""):
        """The ids of the server's descendants that have this word in their command line."""
        return [pid for pid in _descendants(self.process.pid) if word in _read(f"/proc/{pid}/cmdline")]


def is_running(pid):
    return _read(f"/proc/{pid}/cmdline") != ""  # a zombie has none


def processes_with(word):
    """Orphans too."""
    return [int(each.name) for each in Path("/proc").glob("[0-9]*") if word in _read(each / "cmdline")]


def _descendants(pid):
    files = glob.glob(f"/proc/{pid}/task/*/children")  # noqa: PTH207, as Path.glob fails if the process ends meanwhile
    children = [int(child) for file in files for child in _read(file).split()]
    return children + [descendant for child in children for descendant in _descendants(child)]


def _read(path):
    try:
        return Path(path).read_text(errors="replace")
    except OSError:
        return ""


@contextmanager
def started(arguments, environment, log, command=COMMAND):
    with log.open("ab") as output:
        process = subprocess.Popen(
            [*command, *arguments], env=environment, stdout=output, stderr=output, cwd=log.parent
        )
    try:
        yield process
    finally:
        process.terminate()
        process.wait(60)


@contextmanager
def running_stack(folder, *arguments, command=COMMAND, generous=True, **variables):
    """A server of a test's own, for other settings or for doing it harm. `arguments` default to `serve`."""
    port, log = free_port(), folder / "server.log"
    settings = ON_LOOPBACK | (GENEROUS if generous else {}) | variables
    url, environment = f"http://127.0.0.1:{port}", environment_for(folder / "data", **settings)
    with (
        started([*(arguments or ["serve", "--processes=2"]), f"--port={port}"], environment, log, command) as process,
        httpx.Client(base_url=url, timeout=180, trust_env=False) as http,
    ):
        stack = Stack(url, http, process, environment, log)
        eventually(lambda: stack.healthy, seconds=600)  # a first run installs the programs
        yield stack


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    with running_stack(tmp_path_factory.mktemp("stack")) as running:
        yield running
