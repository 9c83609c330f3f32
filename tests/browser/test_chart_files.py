import subprocess

from playwright.sync_api import expect

from tests.browser.workbench import Workbench, gateway
from tests.support.repositories import write_files

ACCOUNT = "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: {}\n"


def edit_port(bench):
    bench.open_chart_file("service.yaml")
    bench.paste(bench.text().replace("port: 80\n", "port: 81\n"))
    expect(bench.tab("service.yaml")).to_contain_text("edited")


def test_a_large_template_opens_whole_and_a_binary_file_is_refused(page, chart_repository):
    large = ACCOUNT.format("large") + "{{/* padding */}}\n" * 20_000
    files = gateway(files={"templates/large.yaml": large, "logo.png": b"\x89PNG\xff"})
    bench = Workbench(page, chart=chart_repository.add(files))
    bench.settle()
    page.expected_errors.append("400")
    bench.button("Chart files").click()
    bench.enter("Chart file", "logo.png")
    expect(page.locator("#chart-files")).to_contain_text("is not UTF-8 text")
    bench.field("Chart file").fill("large.yaml")
    expect(page.get_by_role("option", name="large.yaml")).to_have_text("templates/large.yaml")
    bench.field("Chart file").press("Enter")
    expect(bench.editor).to_contain_text("name: large")
    expect(bench.tab("large.yaml")).not_to_contain_text("edited")
    assert bench.downloaded(lambda: bench.file_action("Download this file")).decode() == large


def test_files_are_added_and_all_edits_download_as_one_patch(page, chart_repository, tmp_path):
    files = gateway(files={"templates/clusterrole.yaml": ACCOUNT.format("other")})
    bench, schema = Workbench(page, chart=chart_repository.add(files)), '{"required": ["team"]}'
    edit_port(bench)
    bench.open_chart_file("role.yaml")
    bench.paste(ACCOUNT.format("added"))
    bench.open_chart_file("values.schema.json")
    bench.paste(schema)
    expect(bench.findings.first).to_contain_text("team")

    patch = bench.downloaded(lambda: bench.file_action("Download my chart edits as a patch"))
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    chart = write_files(tmp_path / "charts/gateway", files)
    subprocess.run(["git", "apply"], input=patch, cwd=chart, check=True)
    assert "port: 81" in (chart / "templates/service.yaml").read_text()
    assert (chart / "templates/role.yaml").read_text() == ACCOUNT.format("added")
    assert (chart / "values.schema.json").read_text() == schema


def test_an_edit_that_carries_over_to_another_version_is_announced(page, chart_repository):
    reference, notice = chart_repository.add(gateway()), page.locator("#carried-edits")
    chart_repository.add(gateway("1.1.0"))
    bench = Workbench(page, chart=reference, version="1.0.0")
    edit_port(bench)
    bench.enter("Version", "1.1.0")
    expect(notice).to_contain_text("You edited templates/service.yaml on gateway 1.0.0")
    bench.button("Keep my edits").click()
    expect(notice).to_be_hidden()
    bench.enter("Version", "1.0.0")
    expect(notice).to_contain_text("on gateway 1.1.0")
    bench.button("Drop my edits").click()
    bench.tab("Manifests").click()
    expect(bench.line("- port: 80", "#manifests")).to_be_visible()
