import pytest

from playground.charts.reference import SearchResult
from playground.common.errors import BadRequest, Unavailable
from tests.support.repositories import chart_files


@pytest.fixture
def hub(artifact_hub, chart_repository):
    for version in "1.0.0", "2.0.0":
        chart_repository.add(chart_files("demo", version))
    artifact_hub.add("team", f"{chart_repository.url}/", "demo", description="A demo", stars=3)
    artifact_hub.add("team-oci", f"oci://{chart_repository.host}/demo-operator", "demo-operator")
    return artifact_hub


@pytest.mark.parametrize(
    ("typed", "version"),
    [("Demo", "2.0.0"), ("team/demo", "2.0.0"), ("https://artifacthub.io/packages/helm/team/demo/1.0.0", "1.0.0")],
)
def test_a_name_or_a_page_leads_to_the_charts_own_repository(resolve, hub, chart_repository, typed, version):
    chart = resolve(typed, artifact_hub=hub.url)
    assert (chart.reference, chart.version) == (f"{chart_repository.url}/demo", version)


def test_search_gives_references(make_chart_source, hub, chart_repository):
    assert make_chart_source(artifact_hub=hub.url).search(" dem ") == [
        SearchResult("demo", f"{chart_repository.url}/demo", "team", "1.0.0", "A demo", False, 3),
        SearchResult(
            "demo-operator", f"oci://{chart_repository.host}/demo-operator", "team-oci", "1.0.0", "", False, 0
        ),
    ]


def test_a_name_that_several_charts_have_lists_them(resolve, hub, chart_repository, other_chart_repository):
    hub.add("fork", other_chart_repository.url, "demo")
    with pytest.raises(BadRequest, match=f"Several.*{chart_repository.url}/demo, {other_chart_repository.url}/demo"):
        resolve("demo", artifact_hub=hub.url)


def test_the_one_official_chart_of_a_name_is_taken(resolve, hub, other_chart_repository):
    official = other_chart_repository.add(chart_files())
    hub.add("makers", other_chart_repository.url, "demo", official=True)
    assert resolve("demo", artifact_hub=hub.url).reference == official


@pytest.mark.parametrize("typed", ["dem", "my-alias/demo"])
def test_a_near_match_is_offered_and_not_taken(resolve, hub, chart_repository, typed):
    with pytest.raises(BadRequest, match=f"Did you mean {chart_repository.url}/demo"):
        resolve(typed, artifact_hub=hub.url)


def test_without_the_hub_the_advice_is_to_give_a_url(resolve, unreachable_repository_url):
    with pytest.raises(Unavailable, match=r"Artifact Hub. Could not reach.*Give the repository's URL"):
        resolve("demo", artifact_hub=unreachable_repository_url)
    with pytest.raises(BadRequest, match=r"PLAYGROUND_ARTIFACT_HUB_URL is empty. Give the repository's URL"):
        resolve("demo", artifact_hub="")
