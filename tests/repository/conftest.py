import json
from contextlib import nullcontext

import pytest
from click.testing import CliRunner

from playground.cli import local, standalone
from playground.cli.check import check
from tests.support.folders import write


@pytest.fixture
def work(tmp_path, monkeypatch):
    (folder := tmp_path / "work").mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def run(work, engine, clusters_folder, monkeypatch):
    """The command in this process, on the shared API server. It first writes the files."""
    monkeypatch.setattr(standalone, "in_process", lambda _: nullcontext(local.Local(engine.services, clusters_folder)))
    monkeypatch.setattr(local, "MOST_PROCESSES", 1)

    def invoke(files, *arguments):
        write(work, files)
        return CliRunner().invoke(check, arguments, catch_exceptions=False)

    return invoke


@pytest.fixture
def report(run):
    return lambda files, *arguments: json.loads(run(files, "--json", *arguments).stdout)
