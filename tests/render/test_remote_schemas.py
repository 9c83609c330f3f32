import json

import pytest

from playground.evaluate import Services
from tests.support.engine import Engine, on_sample, spots

DRAFT_7 = "http://json-schema.org/draft-07/schema"


@pytest.fixture
def site(chart_repository):
    """A schema that is all a reference, to one that refers to its neighbour, which refers to itself."""
    top = {
        "$schema": DRAFT_7,
        "$id": f"{chart_repository.url}/top.json",
        "properties": {"logLevel": {"$ref": "parts/a.json#/level"}},
    }
    part = {"level": {"$ref": "#/levels"}, "levels": {"enum": ["info", "debug"]}}
    for name, schema in (("top.json", top), ("parts/a.json", part)):
        chart_repository.routes[f"{chart_repository.path}/{name}"] = json.dumps(schema).encode()
    return chart_repository


@pytest.fixture
def check(make_chart_source, clusters):
    def check(values, url, access=None, **options):
        engine = Engine(Services(make_chart_source(**(access or {})), clusters))
        return engine.check(on_sample(values, {"values.schema.json": json.dumps({"$ref": url})}, **options))

    return check


@pytest.mark.parametrize("helm", ["3.9", "3.17", "3.19", "4.2"])
def test_helm_judges_by_the_remote_schema(check, site, helm):
    [finding] = check("replicaCount: 2\nlogLevel: Debug\n", f"{site.url}/top.json", helm_version=helm).findings
    assert (finding.severity, spots(finding)[0]) == ("error", "values.yaml:2")
    assert "+logLevel: debug" in finding.fixes[0].patch
    assert len(site.requests) == 2


def test_a_schema_that_cannot_be_had_is_not_checked_and_asked_for_once(check, site):
    del site.routes[f"{site.path}/parts/a.json"]
    report = check("logLevel: loud\nreplicaCont: 2\n", f"{site.url}/top.json")
    assert report.status == "incomplete" and any("a.json answered HTTP 404" in each.message for each in report.findings)
    assert site.statuses("a.json") == [404]


def test_the_guard_holds_on_a_schemas_references(check, site, other_chart_repository):
    site.routes[f"{site.path}/top.json"] = json.dumps({"$ref": f"{other_chart_repository.url}/a.json"}).encode()
    report = check("", f"{site.url}/top.json", {"allowed_hosts": frozenset({site.host})})
    assert report.verdict == "unchecked" and "not at a public address" in report.findings[0].message
    assert other_chart_repository.requests == []


def test_the_number_of_remote_schemas_is_limited(check, site, monkeypatch):
    monkeypatch.setenv("PLAYGROUND_MAX_REMOTE_SCHEMAS", "1")
    assert "PLAYGROUND_MAX_REMOTE_SCHEMAS" in check("", f"{site.url}/top.json").findings[0].message
