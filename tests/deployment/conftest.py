import json
import secrets
import shutil
import subprocess
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest

from playground.tools.programs import Program

ROOT = Path(__file__).parents[2]
COMPOSE = Program("docker-compose", "docker-compose", "5.5.1")


@pytest.fixture(scope="session")
def compose_config(tmp_path_factory):
    """Runs `docker compose config` on a copy, beside a .env file of these variables."""

    def run(**variables):
        folder = tmp_path_factory.mktemp("compose")
        shutil.copy(ROOT / "docker-compose.yml", folder)
        (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
        command = [COMPOSE.path(), "config", "--format=json"]
        return subprocess.run(command, cwd=folder, env={"HOME": str(folder)}, capture_output=True, text=True)

    return run


@pytest.fixture(scope="session")
def services(compose_config):
    done = compose_config(
        POSTGRES_PASSWORD=secrets.token_hex(16),
        PLAYGROUND_SECRET_KEY=secrets.token_hex(32),
        PLAYGROUND_URL="https://charts.example",
        PLAYGROUND_TRUSTED_PROXIES="127.0.0.1",
    )
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


@pytest.fixture(scope="session")
def new_database(postgres_url):
    def create():
        name = f"test_{uuid4().hex}"
        with psycopg.connect(postgres_url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{postgres_url.rpartition('/')[0]}/{name}"

    return create
