"""A real PostgreSQL server."""

import os
import shutil
import signal
import subprocess
import tempfile

import pytest

from playground.tools.programs import POSTGRES
from tests.support.stack import eventually, free_port


@pytest.fixture(scope="session")
def postgres_url():
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        options = {"cwd": folder, "stdout": subprocess.DEVNULL}
        with pytest.MonkeyPatch.context() as patch:
            if os.geteuid() == 0:  # it refuses to run as root, and nobody else can read root's programs
                patch.setenv("PLAYGROUND_PROGRAMS_DIR", "/var/cache/chart-playground")
                shutil.chown(folder, "nobody")
                options["user"] = "nobody"
            prefix = POSTGRES.path().parents[1]
        port = str(free_port())
        subprocess.run(
            [prefix / "bin/initdb", "--no-sync", "-U", "postgres", "-E", "UTF8", "data"], check=True, **options
        )
        with subprocess.Popen([prefix / "bin/postgres", "-F", "-D", "data", "-k", "", "-p", port], **options) as server:
            try:
                ready = [prefix / "bin/pg_isready", "-h", "127.0.0.1", "-p", port]
                eventually(lambda: subprocess.run(ready, **options).returncode == 0)
                yield f"postgres://postgres@127.0.0.1:{port}/postgres"
            finally:
                server.send_signal(signal.SIGINT)
