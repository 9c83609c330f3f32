from playwright.sync_api import expect

from tests.browser.workbench import Workbench
from tests.support.cluster_objects import namespace, stream
from tests.support.engine import on_sample
from tests.support.repositories import chart_files

ASKING = '{{ if not (.Capabilities.APIVersions.Has "lights.example.com/v1") }}{{ fail "No lights." }}{{ end }}'


def opened(page, repository, files=None):
    sample = {file.name.removeprefix("chart/"): file.text for file in on_sample("", files).chart_files}
    del sample["Chart.yaml"]
    bench = Workbench(page, chart=repository.add(chart_files(files=sample)))
    bench.paste("replicaCount: 2\n")
    bench.expect_verdict("No problems found")
    return bench


def test_a_pasted_restricted_namespace_is_satisfied_by_the_fix(page, chart_repository):
    bench = opened(page, chart_repository)
    bench.tab("Cluster").click()
    bench.paste(stream(namespace(enforce="restricted")))
    bench.expect_verdict("Deploys, with 1 warning")
    expect(bench.findings).to_contain_text("is accepted, but Pod Security will refuse its pods")
    bench.button("Copy").click()
    assert bench.copied().startswith("kubectl get --namespace shop -o yaml namespaces,crds,")

    page.get_by_role("button", name="Apply").click()
    bench.expect_verdict("No problems found")
    assert "type: RuntimeDefault" in bench.text()
    bench.tab("Cluster").click()
    assert "enforce: restricted" in bench.text()


def test_a_level_is_one_click_and_an_assumed_api_can_be_switched_off(page, chart_repository):
    bench = opened(page, chart_repository, {"templates/asking.yaml": ASKING})
    bench.tab("Cluster").click()
    bench.button("Restricted").click()
    bench.expect_verdict("Deploys, with 1 warning")
    bench.button("As pasted").click()
    bench.expect_verdict("No problems found")

    page.locator("#assumptions summary").click()
    bench.button("Switch off").click()
    bench.expect_verdict("1 error")
    expect(bench.field("Add-ons")).to_have_value("lights.example.com=off")
