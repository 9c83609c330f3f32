from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.charts.failures import TooManyRequests
from playground.request import CheckRequest, File
from playground.triage.versions import MOST_TRIALS_A_SIDE, Trial, bisected, trials
from tests.support.pastes import seeded
from tests.support.repositories import Reply, chart_files


def tried(outcomes):
    versions = [str(index) for index in range(len(outcomes))]
    return {int(each.version): each.outcome for each in bisected(versions, lambda v: Trial(v, outcomes[int(v)]))}


@seeded
@given(st.integers(0, 250), st.integers(0, 3), st.integers(1, 250))
def test_bisection_finds_the_first_good_release_past_those_that_cannot_be_told(bad, unknown, good):
    found = tried(["affected"] * bad + ["unknown"] * unknown + ["unaffected"] * good)
    assert min(index for index, outcome in found.items() if outcome == "unaffected") == bad + unknown
    assert len(found) <= 9 or unknown


def test_releases_that_all_fail_are_not_all_pulled():
    assert len(tried(["unknown"] * 500)) == MOST_TRIALS_A_SIDE


def test_the_search_stops_when_the_repository_says_too_many_requests(engine, make_chart_source, chart_repository):
    versions = [f"1.{minor}.0" for minor in range(8)]
    for version in versions:
        chart = chart_repository.add(chart_files("demo", version) | {"templates/a.yaml": b'{{ fail "no" }}'})
    for version in versions[1:]:
        chart_repository.routes[f"{chart_repository.path}/demo-{version}.tgz"] = Reply(status=429)
    request = CheckRequest((File("values.yaml", "{}"),), chart, "1.0.0")
    with pytest.raises(TooManyRequests):
        list(trials(request, versions, replace(engine.services, charts=make_chart_source())))
    assert len({each.path for each in chart_repository.requests if each.status == 429}) == 1
