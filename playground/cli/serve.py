"""`chart-playground serve`."""

import os
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import click
from filelock import FileLock, Timeout

from playground.cli.plainly import migrate, told_plainly
from playground.cli.web import port_option
from playground.cli.worker import PYTHON, processes_option, workers
from playground.site import environment
from playground.tools import programs, sandbox
from playground.tools.children import Child, keep_running
from playground.tools.scratch import scratch_folder

HOST = "127.0.0.1"


@click.command()
@port_option
@processes_option
def serve(port: int, processes: int) -> None:
    """Run everything on this machine: the pages, the API, workers and Redis."""
    with told_plainly():
        sandbox.bubblewrap()
        redis_server = programs.REDIS.path()
    _require_free(port)
    with _runtime_folder() as folder:
        os.environ["REDIS_URL"] = f"unix://{folder}/redis.sock"
        os.environ.setdefault("PLAYGROUND_SECRET_KEY", environment.own_secret_key())
        migrate()
        redis = Child("Redis server", _redis_command(redis_server, folder), folder / "redis")
        web = Child("web server", [*PYTHON, "playground.cli", "web", f"--port={port}"], folder / "web")
        with workers(folder, processes) as children, closing(keep_running([redis], [web, *children])) as looks:
            if any(_is_healthy(port) for _ in looks):
                click.echo(f"Chart Playground is at http://{HOST}:{port}/ (Ctrl-C stops it).", err=True)
            for _ in looks:
                pass


def _require_free(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise click.ClickException(f"Port {port} cannot be used: {reason}. Choose another with --port.") from error


@contextmanager
def _runtime_folder() -> Iterator[Path]:
    link = environment.runtime_link()
    try:
        lock = FileLock(environment.private_data_dir() / "serve.lock").acquire(blocking=False)
    except Timeout as error:
        raise click.ClickException(f"Another server uses {link.parent}. Set PLAYGROUND_DATA_DIR.") from error
    except OSError as error:
        raise click.ClickException(f"{link.parent} cannot be used: {error.strerror}.") from error
    with lock, scratch_folder() as folder:
        link.unlink(missing_ok=True)
        link.symlink_to(folder)
        try:
            yield folder
        finally:
            link.unlink()


def _redis_command(server: Path, folder: Path) -> list[str]:
    """When it is full it drops the results that were read longest ago, and never the queue."""
    options = {
        "port": "0",
        "unixsocket": f"{folder}/redis.sock",
        "unixsocketperm": "600",
        "dir": f"{folder}/redis",
        "save": "",
        "appendonly": "no",
        "maxmemory": "256mb",
        "maxmemory-policy": "volatile-lru",
        "logfile": "/dev/null",
    }
    return [str(server), *(part for name, value in options.items() for part in (f"--{name}", value))]


def _is_healthy(port: int) -> bool:
    try:
        with closing(HTTPConnection(HOST, port, timeout=2)) as connection:
            connection.request("GET", "/healthz")
            return connection.getresponse().status == 200
    except OSError:
        return False
