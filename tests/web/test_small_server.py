"""A server with one worker, low limits and a proxy, which these tests also harm. The last one stops it."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support.stack import COMMAND, events_of, eventually, free_port, running_stack
from tests.web.samples import ARCHIVE, REFUSED, check_of, held_chart, start

SETTINGS = {
    "PLAYGROUND_TRUSTED_PROXIES": "127.0.0.1",
    "PLAYGROUND_DEPLOYERS": "helm3,flux",
    "PLAYGROUND_KUBE_VERSIONS": "1.34",
    "PLAYGROUND_MAX_CHECKS_PER_MINUTE": "4",
    "PLAYGROUND_MAX_CHECKS_IN_FLIGHT": "2",
    "PLAYGROUND_MAX_QUEUE_LENGTH": "3",
    "PLAYGROUND_MAX_UPLOADS_PER_HOUR": "1",
    "PLAYGROUND_MAX_PASTE_BYTES": "2000",
    "PLAYGROUND_MAX_ARCHIVE_BYTES": "5000",
}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    with running_stack(tmp_path_factory.mktemp("small"), "serve", "--processes=1", **SETTINGS) as stack:
        yield stack


def client(number):
    return {"X-Forwarded-For": f"192.0.2.{number}"}


def refusal(response):
    return response.status_code, response.json()["detail"].rpartition("PLAYGROUND_MAX_")[2].rstrip(").")


def outcome(stack, job):
    return list(events_of(stack.http.get(f"{job}/events")))[-1]


def test_the_grid_has_a_verdict_for_each_offered_deployer_and_version(small):
    assert small.http.get("/api/v1/offers").json()["deployers"] == ["helm3", "flux"]
    response = small.http.post("/api/v1/grids?wait=events", json=check_of(REFUSED), headers=client(1))
    names, (*_, grid) = zip(*events_of(response), strict=True)
    assert names == ("grid", "cell", "cell", "done")
    cells = [(cell["deployer"], cell["kube_version"], cell["verdict"]) for cell in grid["cells"]]
    assert cells == [("helm3", "1.34", "error"), ("flux", "1.34", "error")]


def test_a_client_past_its_rate_is_refused_whatever_address_it_claims(small):
    def post(claimed):
        headers = {"X-Forwarded-For": f"198.51.100.{claimed}, 192.0.2.2"}
        return small.http.post("/api/v1/checks?wait=verdict", json={}, headers=headers)

    assert [post(number).status_code for number in range(4)] == [200] * 4
    assert refusal(post(5)) == (429, "CHECKS_PER_MINUTE")
    assert 0 < int(post(6).headers["retry-after"]) <= 60
    assert small.http.post("/api/v1/checks?wait=verdict", json={}, headers=client(3)).status_code == 200


def test_an_ipv6_network_is_one_client(small):
    responses = [
        small.http.post("/api/v1/charts", content=ARCHIVE, headers={"X-Forwarded-For": f"2001:db8::{host}"})
        for host in (1, 2)
    ]
    assert responses[0].status_code == 200
    assert refusal(responses[1]) == (429, "UPLOADS_PER_HOUR")


def test_what_is_too_large_is_refused_by_name(small):
    assert refusal(small.http.post("/api/v1/checks", json=check_of("#" * 2001))) == (413, "PASTE_BYTES")
    assert refusal(small.http.post("/api/v1/checks", json=check_of("#" * 20_000))) == (413, "PASTE_BYTES")
    assert refusal(small.http.post("/api/v1/charts", content=iter([bytes(3000)] * 2))) == (413, "ARCHIVE_BYTES")


def test_unfinished_checks_are_limited_for_one_client_and_for_all(small):
    with held_chart() as chart:
        jobs = [start(small, chart.check(), headers=client(4))]
        assert chart.wait_until_asked()
        jobs += [start(small, check_of(), headers=client(number)) for number in (4, 5, 6)]
        assert refusal(small.http.post("/api/v1/checks", json={}, headers=client(4)))[1] == "CHECKS_IN_FLIGHT"
        assert refusal(small.http.post("/api/v1/checks", json={}, headers=client(7))) == (503, "QUEUE_LENGTH")
        chart.opened.set()
        assert [outcome(small, job)[0] for job in jobs] == ["done"] * 4


def test_a_killed_workers_check_ends_in_an_error_and_the_next_succeeds(small):
    with held_chart() as chart:
        job = start(small, chart.check(), headers=client(8))
        assert chart.wait_until_asked()
        [worker] = small.processes("playground.site.worker\0interactive")
        os.kill(worker, signal.SIGKILL)
        name, problem = outcome(small, job)
    assert (name, problem["status"]) == ("error", 503)
    assert "worker stopped" in problem["detail"]
    assert outcome(small, start(small, check_of(), headers=client(8)))[0] == "done"


def test_a_restart_of_redis_ends_a_check_in_an_error_and_the_next_succeeds(small):
    with held_chart() as chart, small.http.stream("POST", "/api/v1/checks?wait=events", json=chart.check()) as stream:
        assert chart.wait_until_asked()
        [redis] = small.processes("redis-server")
        os.kill(redis, signal.SIGKILL)
        name, problem = list(events_of(stream))[-1]
    assert (name, problem["status"]) == ("error", 503)
    assert eventually(lambda: small.healthy)
    assert small.check(check_of())["status"] == "complete"


def test_a_second_server_is_told_what_is_taken(small):
    def complaint(port):
        done = subprocess.run([*COMMAND, "serve", f"--port={port}"], env=small.environment, capture_output=True)
        assert done.returncode == 1
        return done.stderr.decode()

    assert "Choose another with --port" in complaint(small.http.base_url.port)
    assert "Another server uses" in complaint(free_port())


def test_one_ctrl_c_stops_every_process_and_leaves_no_socket(small):
    processes, runtime = small.processes(), (small.data_dir / "run").resolve()
    assert len(processes) >= 4
    small.process.send_signal(signal.SIGINT)
    assert small.process.wait(60) == 0
    assert eventually(lambda: not any(map(is_running, processes)))
    assert not runtime.exists()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/cmdline").read_bytes() != b""  # a zombie has none
    except OSError:
        return False
