"""One server, which these tests harm in turn. Its data folder is a small file system. The last test kills it."""

import contextlib
import os
import signal
from pathlib import Path

import pytest

from playground.tools.sandbox import bubblewrap
from tests.safety.samples import ENDLESS, with_template
from tests.support.stack import COMMAND, events_of, eventually, is_running, running_stack
from tests.web.samples import ARCHIVE, REFUSED, check_of, client, held_chart, outcome, start

DATA_BYTES = 16 * 2**20
PASTE = "paste-canary-91bc"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    (folder / "tmp").mkdir()
    small_disk = ["--size", str(DATA_BYTES), "--tmpfs", str(folder / "data")]
    command = [bubblewrap(), "--die-with-parent", "--dev-bind", "/", "/", *small_disk, *COMMAND]
    settings = {"PLAYGROUND_TRUSTED_PROXIES": "127.0.0.1", "PLAYGROUND_MAX_RUN_SECONDS": "60"}
    with running_stack(folder, command=command, TMPDIR=str(folder / "tmp"), **settings) as stack:
        yield stack


@pytest.fixture(scope="module")
def link(server):
    path = "/api/v1/links/" + server.share(check_of(REFUSED))["id"]
    return path, server.http.get(path).json()


@pytest.fixture
def resumes(server, link):
    def check():
        assert eventually(lambda: server.healthy and server.http.get("/readyz").status_code == 200)
        assert server.check(check_of("text: next\n"))["status"] == "complete"
        assert server.http.get(link[0]).json() == link[1]

    return check


def copies_of_paste(server):
    found = []
    for folder, _, names in os.walk(server.environment["TMPDIR"]):
        for path in (Path(folder, name) for name in names if name.endswith(".yaml")):
            with contextlib.suppress(OSError):
                found += [path] * (PASTE in path.read_text())
    return found


def start_endless_render(server):
    job = start(server, with_template(ENDLESS, f"text: {PASTE}\n", release="endless"))
    eventually(lambda: copies_of_paste(server) and server.processes("\0endless\0"))
    return job


def test_a_worker_killed_mid_render_leaves_an_error_and_no_paste(server, resumes):
    job, helms = start_endless_render(server), server.processes("\0endless\0")
    parent = int(Path(f"/proc/{helms[0]}/stat").read_text().split()[3])
    assert parent in server.processes("playground.site.worker")
    os.kill(parent, signal.SIGKILL)
    name, problem = outcome(server, job)
    assert (name, problem["status"], "worker stopped" in problem["detail"]) == ("error", 503, True)
    assert eventually(lambda: not copies_of_paste(server) and not any(map(is_running, helms)))
    resumes()


def test_a_killed_helm_fails_its_check(server, resumes):
    job = start_endless_render(server)
    os.kill(server.processes("\0endless\0")[0], signal.SIGKILL)
    _, report = outcome(server, job)
    assert (report["status"], "was killed" in report["findings"][0]["message"]) == ("failed", True)
    resumes()


def test_a_killed_api_server_is_replaced_before_the_verdict(server, resumes):
    with held_chart() as chart:
        job = start(server, check_of(REFUSED.replace("public", "other"), chart=chart.check()["chart"]))
        assert chart.wait_until_asked()
        os.kill(server.processes("/bin/kube-apiserver")[-1], signal.SIGKILL)
        chart.opened.set()
        assert outcome(server, job)[1]["findings"][0]["severity"] == "error"
    resumes()


def test_one_clients_slow_checks_leave_a_worker_for_others(server):
    eventually(lambda: server.http.get("/healthz").json()["interactive_workers"] == 2)
    with held_chart() as chart:
        slow = [start(server, chart.check(), headers=client(1)) for _ in range(4)]
        assert chart.wait_until_asked()
        for _ in range(3):
            assert outcome(server, start(server, check_of(), headers=client(2)))[0] == "done"
        assert not chart.asked.acquire(blocking=False)
        chart.opened.set()
        assert [outcome(server, job)[0] for job in slow] == ["done"] * 4


def test_a_restart_of_redis_ends_a_check_in_an_error(server, resumes):
    with held_chart() as chart, server.http.stream("POST", "/api/v1/checks?wait=events", json=chart.check()) as stream:
        assert chart.wait_until_asked()
        [redis] = server.processes("redis-server")
        os.kill(redis, signal.SIGKILL)
        name, problem = list(events_of(stream))[-1]
    assert (name, problem["status"]) == ("error", 503)
    resumes()


def test_a_full_data_folder_refuses_writes_clearly_and_loses_nothing(server, link, resumes):
    filler = Path(f"/proc/{server.processes()[0]}/root{server.data_dir}/filler")
    with pytest.raises(OSError, match="No space"):
        filler.write_bytes(bytes(DATA_BYTES))
    try:
        upload = eventually(lambda: (sent := server.http.post("/api/v1/charts", content=ARCHIVE)).is_error and sent)
        share = server.http.post("/api/v1/links", json={"check": check_of()})
        assert [(each.status_code, "is full" in each.text) for each in (upload, share)] == [(503, True)] * 2
        assert server.check(check_of("text: full\n"))["status"] == "complete"
        assert server.http.get(link[0]).json() == link[1]
    finally:
        filler.unlink()
    assert server.share(check_of(chart=server.upload(ARCHIVE)))
    resumes()


def test_a_killed_server_leaves_no_process_and_no_paste(server):
    start_endless_render(server)
    processes = server.processes()
    os.kill(processes[0], signal.SIGKILL)
    assert eventually(lambda: not any(map(is_running, processes)))
    assert list(Path(server.environment["TMPDIR"]).iterdir()) == []
