import hashlib
import json

import pytest

from playground.charts.archive import pack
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


def test_a_registrys_tag_is_taken_from_the_content_url(resolve, artifact_hub, chart_repository):
    url = f"oci://{chart_repository.host}/demo"
    artifact_hub.add("team", url, "demo", content_url=f"{url}:v1.0.0")
    route = f"{artifact_hub.path}/api/v1/packages/helm/team/demo"
    artifact_hub.routes[f"{route}/1.0.0"] = artifact_hub.routes[route]
    archive = pack(chart_files("demo", "v1.0.0"))
    layer = {"mediaType": "application/tar+gzip", "digest": f"sha256:{hashlib.sha256(archive).hexdigest()}"}
    chart_repository.routes["/v2/"] = b"{}"
    chart_repository.routes["/v2/demo/manifests/v1.0.0"] = json.dumps({"layers": [layer]}).encode()
    chart_repository.routes[f"/v2/demo/blobs/{layer['digest']}"] = archive
    for typed in "team/demo", "https://artifacthub.io/packages/helm/team/demo/1.0.0":
        assert resolve(typed, artifact_hub=artifact_hub.url).version == "v1.0.0"


@pytest.mark.parametrize(
    ("typed", "version", "expected"),
    [
        ("grafana/grafana", "", "11.0.0"),
        ("grafana/grafana", "11.0.0", "11.0.0"),
        ("grafana/grafana", "10.0.0", "10.0.0"),
        ("grafana/grafana", "^10", "10.0.0"),
        ("https://grafana.github.io/helm-charts/grafana", "", "10.0.0"),
        ("istio/grafana", "", "11.0.0"),
    ],
)
def test_a_well_known_name_follows_its_chart_and_a_url_does_not(
    resolve, chart_repository, other_chart_repository, typed, version, expected
):
    chart_repository.add(chart_files("grafana", "10.0.0"))
    other_chart_repository.add(chart_files("grafana", "11.0.0"))
    mirrors = (
        ("https://grafana.github.io/helm-charts", chart_repository.url),
        ("https://grafana-community.github.io/helm-charts", other_chart_repository.url),
        ("https://blob.istio.io/istio-release/charts", other_chart_repository.url),
    )
    assert resolve(typed, version, mirrors=mirrors, offline=True).version == expected
