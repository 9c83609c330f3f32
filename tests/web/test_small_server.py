"""A server with one worker, low limits and a proxy. The last test stops it."""

import json
import signal
import subprocess

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.safety.samples import with_template
from tests.support.stack import COMMAND, events_of, eventually, free_port, is_running, running_stack
from tests.web.samples import ARCHIVE, REFUSED, check_of, client, held_chart, outcome, start

SETTINGS = {
    "PLAYGROUND_TRUSTED_PROXIES": "127.0.0.1",
    "PLAYGROUND_DEPLOYERS": "helm3,flux",
    "PLAYGROUND_KUBE_VERSIONS": "1.34",
    "PLAYGROUND_MAX_CHECKS_PER_MINUTE": "4",
    "PLAYGROUND_MAX_CHECKS_IN_FLIGHT": "2",
    "PLAYGROUND_MAX_QUEUE_LENGTH": "3",
    "PLAYGROUND_MAX_UPLOADS_PER_HOUR": "1",
    "PLAYGROUND_MAX_UPLOADED_BYTES_PER_HOUR": "4000",
    "PLAYGROUND_MAX_CHART_CACHE_BYTES": str(len(ARCHIVE) * 2),
    "PLAYGROUND_MAX_RESULT_BYTES": "20000",
    "PLAYGROUND_METRICS_TOKEN": "scraper",
    "PLAYGROUND_LOG_FORMAT": "json",
    "PLAYGROUND_MAX_PASTE_BYTES": "2000",
    "PLAYGROUND_MAX_ARCHIVE_BYTES": "5000",
}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    with running_stack(tmp_path_factory.mktemp("small"), "serve", "--processes=1", **SETTINGS) as stack:
        yield stack


def refusal(response):
    return response.status_code, response.json()["detail"].rpartition("PLAYGROUND_MAX_")[2].rstrip(").")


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


def test_one_client_cannot_upload_the_cache_full(small):
    response = small.http.post("/api/v1/charts", content=bytes(4001), headers=client(8))
    assert refusal(response) == (429, "UPLOADED_BYTES_PER_HOUR")


def test_the_cache_drops_the_longest_unused_to_keep_its_size(small):
    sent = [small.http.post("/api/v1/charts", content=ARCHIVE, headers=client(number)) for number in (9, 10, 11)]
    with small.database() as database:
        kept = {key for (key,) in database.execute("SELECT key FROM web_blob")}
    assert kept == {response.json()["reference"] for response in sent[1:]}


def test_an_answer_too_large_for_the_queue_is_refused_by_name(small):
    body = {"check": with_template('{{ repeat 30000 "x" }}')}
    assert refusal(small.http.post("/api/v1/explore/rendered", json=body, headers=client(12))) == (413, "RESULT_BYTES")


def test_metrics_count_jobs_and_responses_for_whoever_has_the_token(small):
    def sample(name, **labels):
        text = small.http.get("/metrics", headers={"Authorization": "Bearer scraper"}).text
        samples = (each for family in text_string_to_metric_families(text) for each in family.samples)
        return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())

    assert small.http.get("/metrics", headers={"Authorization": "Bearer guess"}).status_code == 404
    assert small.http.post("/api/v1/explore/plain-values", json={"check": check_of()}, headers=client(13)).is_success
    assert eventually(lambda: sample("playground_job_seconds_count", kind="plain_values", outcome="done") == 1)
    assert sample("playground_http_responses_total", route="api/v1/explore/plain-values", status="200") == 1
    assert (sample("playground_workers", lane="interactive"), sample("playground_up")) == (1, 2)


def test_the_log_is_json_with_a_line_for_each_job(small):
    assert small.http.get("/readyz").json() == {"database": True, "job": True}
    entries = eventually(lambda: [json.loads(line) for line in small.log.read_text().splitlines() if "probe" in line])
    assert {"time", "level", "seconds"} <= entries[0].keys() and entries[0]["outcome"] == "done"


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
