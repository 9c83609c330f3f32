import time

import pytest

from playground.common.text import apply_edits
from playground.report import Edit
from tests.support.stack import events_of, eventually
from tests.web.samples import ARCHIVE, REFUSED, check_of, held_chart, outcome, start


def test_the_verdict_comes_with_the_diff(stack):
    report = stack.check(check_of("text: changed\n"), wait="verdict")
    assert (report["status"], report["stage"]) == ("complete", "verdict")
    assert [(diff["object"], diff["change"]) for diff in report["diff"]] == [("ConfigMap/note", "changed")]


def test_a_fix_from_the_api_makes_an_uploaded_chart_clean(stack):
    body = check_of(REFUSED, chart=stack.upload(ARCHIVE))
    [finding] = stack.check(body)["findings"]
    assert finding["severity"] == "error"
    values = body["inputs"][0]
    values["text"] = apply_edits(values["text"], [Edit(**edit) for edit in finding["fixes"][0]["edits"]])
    assert stack.check(body)["findings"] == []


def test_one_request_streams_every_stage(stack):
    response = stack.http.post("/api/v1/checks?wait=events", json=check_of(REFUSED))
    assert response.headers["content-type"] == "text/event-stream"
    stages = list(dict.fromkeys((name, report["stage"]) for name, report in events_of(response)))
    assert stages[-4:] == [("stage", "fetching"), ("stage", "rendering"), ("stage", "verdict"), ("done", "fixes")]


def test_a_check_can_be_fetched_by_its_id_once_it_has_finished(stack):
    with held_chart() as chart:
        job = start(stack, chart.check())
        assert stack.http.get(job).status_code == 202
        chart.opened.set()
        assert outcome(stack, job) == ("done", stack.http.get(job).json())


@pytest.mark.parametrize("path", ["nothing", "nothing/events", "%00"])
def test_an_unknown_id_is_not_found(stack, path):
    assert stack.http.get(f"/api/v1/checks/{path}").status_code == 404


def test_an_editors_newer_check_replaces_its_older_one(stack):
    with held_chart() as chart:
        older = start(stack, chart.check(), editor="one")
        other = start(stack, chart.check(), editor="another")
        newer = start(stack, check_of(), editor="one")
        assert stack.http.get(older).status_code == 409
        chart.opened.set()
        assert [outcome(stack, job)[0] for job in (older, other, newer)] == ["error", "done", "done"]


def test_a_check_is_abandoned_when_its_stream_is_closed(stack):
    with held_chart() as chart:
        before = stack.redis.keys("job:*")
        with stack.http.stream("POST", "/api/v1/checks?wait=events", json=chart.check()):
            assert chart.wait_until_asked()
            [key] = set(stack.redis.keys("job:*")) - set(before)
        job = f"/api/v1/checks/{key.removeprefix('job:')}"
        assert eventually(lambda: stack.http.get(job).status_code == 409)


def test_a_repeated_check_is_answered_by_the_first_ones_job(stack):
    body = check_of(REFUSED)
    first = start(stack, body)
    assert outcome(stack, first)[0] == "done"
    assert start(stack, body) == first


def test_a_cached_report_equals_an_uncached_one(stack):
    body = check_of(REFUSED)
    stack.check(body)
    assert stack.check(body) == outcome(stack, start(stack, body))[1]


def test_a_failure_is_not_cached(stack):
    with held_chart() as chart:
        body, chart.status = chart.check(), 503
        chart.opened.set()
        assert stack.check(body)["status"] == "failed"
        chart.status = 200
        assert stack.check(body)["status"] == "complete"


def test_a_signed_in_visitors_answer_is_not_reused_for_an_anonymous_one(stack):
    session = stack.shell(
        "from django.contrib.auth.models import User; from django.test import Client\n"
        "client = Client(); client.force_login(User.objects.create(username='cache-test'))\n"
        "print(client.cookies['sessionid'].value)"
    )
    body, signed_in = check_of(), {"Cookie": f"sessionid={session}"}
    first = start(stack, body, headers=signed_in)
    outcome(stack, first)
    assert start(stack, body, headers=signed_in) == first
    assert start(stack, body) != first


def test_an_expired_upload_is_deleted_and_no_cache_answers_for_it(stack):
    expiry = int(time.time()) + 3
    body = check_of(chart=f"upload:{expiry:08x}{'0' * 32}")
    with stack.database() as database:
        insert = "INSERT INTO web_blob VALUES (?, 1, datetime('now'), datetime(?, 'unixepoch'), ?)"
        database.execute(insert, [body["chart"], expiry, ARCHIVE])
    stack.check(body)
    assert eventually(lambda: time.time() > expiry)
    assert "expired" in stack.check(body)["findings"][0]["message"]
    stack.shell("from playground.web.expiry import sweep; sweep()")
    with stack.database() as database:
        assert database.execute("SELECT * FROM web_blob WHERE key = ?", [body["chart"]]).fetchall() == []


def test_all_that_redis_holds_of_a_check_expires_within_the_hour(stack):
    stack.check(check_of(REFUSED))
    ours = [key for key in stack.redis.keys("*") if not key.startswith(("_kombu", "tally:"))]
    assert any(key.startswith("events:") for key in ours)
    assert [key for key in ours if stack.redis.ttl(key) == -1 or stack.redis.ttl(key) > 3600] == []
    assert stack.redis.config_get("save", "appendonly", "port") == {"save": "", "appendonly": "no", "port": "0"}


def test_a_path_never_reads_the_servers_disk(stack, tmp_path):
    (tmp_path / "note.tgz").write_bytes(ARCHIVE)
    report = stack.check(check_of(chart=str(tmp_path / "note.tgz")))
    assert report["setup"]["digest"] == ""
    assert report["findings"][0]["severity"] == "error"


def test_background_work_leaves_the_workers_free_for_checks(stack):
    with held_chart() as chart:
        grids = [start(stack, chart.check(), "grids") for _ in range(3)]
        assert chart.wait_until_asked()
        assert stack.check(check_of())["status"] == "complete"
        assert [stack.http.delete(grid).status_code for grid in grids] == [204] * 3
        assert [stack.http.get(grid).status_code for grid in grids] == [409] * 3
