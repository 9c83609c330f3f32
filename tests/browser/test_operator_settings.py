"""On a server that has an Artifact Hub, and offers little."""

import pytest
from playwright.sync_api import expect

from tests.browser.workbench import Workbench, gateway
from tests.support.repositories import ArtifactHub
from tests.support.stack import running_stack


@pytest.fixture(scope="module")
def hub():
    with ArtifactHub() as running:
        yield running


@pytest.fixture(scope="module")
def server(tmp_path_factory, hub):
    offered = {"PLAYGROUND_DEPLOYERS": "helm3 flux", "PLAYGROUND_KUBE_VERSIONS": "1.34"}
    with running_stack(tmp_path_factory.mktemp("offers"), PLAYGROUND_ARTIFACT_HUB_URL=hub.url, **offered) as running:
        yield running


def test_a_chart_is_found_by_name(new_page, server, hub, chart_repository):
    reference = chart_repository.add(gateway())
    hub.add("acme", chart_repository.url, "gateway", description="Routes requests")
    bench = Workbench(new_page(server.url))
    bench.field("Chart").fill("gate")
    expect(bench.page.get_by_role("option", name="acme/gateway")).to_contain_text("Routes requests")
    bench.field("Chart").press("ArrowDown")
    bench.field("Chart").press("Enter")
    bench.expect_verdict("No problems found")
    expect(bench.field("Chart")).to_have_value(reference)


def test_the_grid_shows_where_it_works_and_a_cell_opens_its_check(new_page, server):
    bench = Workbench(new_page(server.url), example="repeated-key")
    bench.tab("Where does it work?").click()
    expect(bench.page.locator("#grid tbody tr")).to_have_text(["Helm 3Works", "FluxRefused1"])
    expect(bench.page.locator(".reasons")).to_contain_text("is written twice")
    bench.button("Works").click()
    expect(bench.field("Deployer")).to_have_value("helm3")
    bench.expect_verdict("No problems found")
