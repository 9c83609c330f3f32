import time

import pytest

from playground.charts.reference import ChartReference


@pytest.fixture
def resolve(make_chart_source):
    """Further keywords are fields of Access."""

    def resolve(chart, version="", repository="", **access):
        return make_chart_source(**access).resolve(ChartReference(chart, repository, version))

    return resolve


@pytest.fixture
def pass_time(monkeypatch):
    def pass_time(seconds):
        before = time.time
        monkeypatch.setattr(time, "time", lambda: before() + seconds)

    return pass_time
