import gzip
import time
from dataclasses import replace
from datetime import datetime

import pytest

from playground.charts.archive import pack
from playground.charts.reference import ChartReference
from playground.charts.source import Charts
from playground.charts.store import DiskStore
from playground.check import check
from playground.common import caches
from playground.common.errors import BadRequest, LimitExceeded, Unavailable
from playground.request import CheckRequest
from tests.support.repositories import Reply, chart_files


@pytest.fixture
def demo(chart_repository):
    for version in "1.2.0", "2.0.0-rc.1", "1.10.0", "1.2.5":
        reference = chart_repository.add(chart_files("demo", version))
    return reference


@pytest.mark.parametrize(
    ("wanted", "version"),
    [("", "1.10.0"), ("1.2.0", "1.2.0"), (" v1.2.0 ", "1.2.0"), ("1.2", "1.2.5"), (">0.0.0-0", "2.0.0-rc.1")],
)
def test_a_version_is_chosen_as_helm_chooses(resolve, chart_repository, demo, wanted, version):
    chart = resolve("demo", wanted, chart_repository.url)
    assert (chart.files, chart.reference, chart.private) == (chart_files("demo", version), demo, False)


@pytest.mark.parametrize("typed", ["{}/demo", "{} demo", "{}/Demo/", "{}", "{}/index.yaml", "{}/demo-1.10.0.tgz"])
def test_every_spelling_gives_a_reference_that_leads_back(resolve, chart_repository, demo, typed):
    chart = resolve(typed.format(chart_repository.url))
    assert chart.version == "1.10.0"
    assert resolve(chart.reference, chart.version).digest == chart.digest


def test_a_reference_leads_back_when_the_index_misstates_the_version(resolve, chart_repository):
    chart = resolve(chart_repository.add(chart_files(), version="3.0.0"))
    assert resolve(chart.reference, chart.version).files == chart_files()


def test_an_archive_needs_no_suffix(resolve, chart_repository):
    chart_repository.routes["/download/7"] = Reply(pack(chart_files()), headers={"Content-Encoding": "gzip"})
    assert resolve(f"{chart_repository.origin}/download/7").files == chart_files()


def test_versions_come_newest_first(make_chart_source, demo):
    assert make_chart_source().versions(ChartReference(demo)) == ["2.0.0-rc.1", "1.10.0", "1.2.5", "1.2.0"]


def test_a_relative_link_inherits_the_repositorys_query(resolve, chart_repository, demo):
    resolve(f"{chart_repository.url}?sig=abc demo")
    assert [request.query for request in chart_repository.requests] == [{"sig": ["abc"]}] * 2


def test_an_archive_may_be_on_another_host_behind_a_redirect(resolve, chart_repository, other_chart_repository):
    other_chart_repository.add(chart_files())
    target = f"{other_chart_repository.path}/demo-1.0.0.tgz"
    other_chart_repository.routes["/moved"] = Reply(status=302, headers={"Location": target})
    assert resolve(chart_repository.add(chart_files(), urls=[f"{other_chart_repository.origin}/moved"])).name == "demo"


def test_a_repeat_is_the_same_object_and_asks_nobody(resolve, chart_repository, demo):
    assert resolve(demo) is resolve(demo)
    assert len(chart_repository.requests) == 2


def test_another_process_fetches_nothing_again(resolve, chart_repository, demo):
    first = resolve(demo)
    caches.clear_all()
    assert resolve(demo).digest == first.digest
    assert len(chart_repository.requests) == 2


def test_the_newest_is_revalidated_by_etag_after_a_minute(resolve, chart_repository, demo, pass_time):
    first = resolve(demo)
    pass_time(61)
    assert resolve(demo) is first
    chart_repository.add(chart_files("demo", "3.0.0"))
    pass_time(61)
    assert resolve(demo).version == "3.0.0"
    assert chart_repository.statuses("index.yaml") == [200, 304, 200]


def test_a_version_published_a_moment_ago_is_found(resolve, chart_repository, demo):
    with pytest.raises(BadRequest, match=r"no version matching '3.0.0'. The newest are 2.0.0-rc.1, 1.10.0"):
        resolve(demo, "3.0.0")
    chart_repository.add(chart_files("demo", "3.0.0"))
    assert resolve(demo, "3.0.0").version == "3.0.0"


def test_only_an_exact_version_outlives_its_repository(resolve, chart_repository, demo, pass_time):
    resolve(demo, "1.10.0")
    chart_repository.routes[f"{chart_repository.path}/index.yaml"] = Reply(status=503)
    pass_time(86400)
    assert resolve(demo, "1.10.0").version == "1.10.0"
    with pytest.raises(Unavailable, match="HTTP 503"):
        resolve(demo)


def test_a_store_that_cannot_be_written_only_costs_downloads(make_chart_source, demo, tmp_path):
    (tmp_path / "file").touch()
    charts = Charts(DiskStore(tmp_path / "file/store"), make_chart_source().access)
    assert charts.resolve(ChartReference(demo)).name == "demo"


def test_an_unknown_chart_is_answered_with_near_names(resolve, chart_repository, demo):
    chart_repository.add(chart_files("unrelated"))
    with pytest.raises(BadRequest, match=r"no chart 'demmo'.*Did you mean demo\?"):
        resolve(f"{chart_repository.url}/demmo")
    with pytest.raises(BadRequest, match=r"add the name of a chart. It has demo, unrelated"):
        resolve(chart_repository.url)


def test_an_unreachable_repository_is_named(resolve, unreachable_repository_url):
    with pytest.raises(Unavailable, match=r"Could not reach 127.0.0.1:\d+: Connection refused"):
        resolve(f"{unreachable_repository_url}/demo")


def test_an_archive_that_differs_from_its_digest_is_refused(resolve, chart_repository):
    with pytest.raises(Unavailable, match="does not match the digest"):
        resolve(chart_repository.add(chart_files(), digest="0" * 64))


@pytest.mark.parametrize("name", ["index.yaml", "demo-1.10.0.tgz"])
def test_an_interrupted_download_is_not_remembered(resolve, chart_repository, demo, name):
    path = f"{chart_repository.path}/{name}"
    whole = chart_repository.routes[path]
    chart_repository.routes[path] = Reply(whole[:100], headers={"Content-Length": len(whole)})
    with pytest.raises(Unavailable, match="interrupted"):
        resolve(demo)
    chart_repository.routes[path] = whole
    assert resolve(demo).version == "1.10.0"


def test_a_server_that_drips_meets_the_time_limit(resolve, chart_repository, demo, monkeypatch):
    def drip():
        while True:
            yield b"#\n"
            time.sleep(0.05)

    monkeypatch.setenv("PLAYGROUND_MAX_FETCH_SECONDS", "1")
    chart_repository.routes[f"{chart_repository.path}/index.yaml"] = Reply(drip())
    with pytest.raises(Unavailable, match="PLAYGROUND_MAX_FETCH_SECONDS"):
        resolve(demo)


def test_an_index_is_measured_after_decompression(resolve, chart_repository, demo, monkeypatch):
    monkeypatch.setenv("PLAYGROUND_MAX_INDEX_BYTES", "100000")
    bomb = Reply(gzip.compress(b"#\n" * 1_000_000), headers={"Content-Encoding": "gzip"})
    chart_repository.routes[f"{chart_repository.path}/index.yaml"] = bomb
    with pytest.raises(LimitExceeded, match="INDEX_BYTES"):
        resolve(demo)


def test_an_endless_archive_meets_the_size_limit(resolve, chart_repository):
    chart_repository.routes["/endless.tgz"] = Reply(iter(lambda: bytes(65536), None))
    with pytest.raises(LimitExceeded, match="ARCHIVE_BYTES"):
        resolve(f"{chart_repository.origin}/endless.tgz")


def test_a_circle_of_redirects_ends(resolve, chart_repository):
    chart_repository.routes["/a.tgz"] = Reply(status=302, headers={"Location": "/a.tgz"})
    with pytest.raises(LimitExceeded, match="REDIRECTS"):
        resolve(f"{chart_repository.origin}/a.tgz")


def test_a_republished_version_is_found_after_a_minute_or_by_a_new_command(
    make_chart_source, chart_repository, demo, pass_time
):
    def republish(text):
        chart_repository.add(chart_files("demo", "1.2.0", {"values.yaml": text}))

    def values(charts):
        return charts.resolve(ChartReference(demo, version="1.2.0")).files["values.yaml"]

    server = make_chart_source()
    assert values(server) == b"{}\n"
    republish("a: 1")
    assert values(replace(server, not_before=time.time())) == b"a: 1"
    republish("a: 2")
    pass_time(61)
    assert values(server) == b"a: 2"


def test_a_report_says_how_old_its_copy_is(engine, make_chart_source, chart_repository, demo, pass_time):
    def report():
        return check(CheckRequest(chart=demo, version="1.2.0"), replace(engine.services, charts=make_chart_source()))

    fresh = report()
    assert fresh.verdict == "clean" and datetime.fromisoformat(fresh.setup.confirmed).timestamp() <= time.time()
    chart_repository.routes[f"{chart_repository.path}/index.yaml"] = Reply(status=503)
    pass_time(61)
    old = report()
    assert (old.verdict, old.setup.confirmed) == ("unchecked", fresh.setup.confirmed)
    assert f"as it was on {fresh.setup.confirmed[:10]}" in old.findings[0].message
