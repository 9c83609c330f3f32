import zipfile
from io import BytesIO

from playwright.sync_api import expect

from tests.browser.workbench import CONFLICTING, TYPO, Workbench, gateway, release, text_file

MINE = "replicas: 41\n# an hour's work\n"


def test_back_returns_to_the_users_text_from_two_examples_and_from_a_rule(bench):
    page = bench.page
    bench.paste(MINE)
    bench.choose_example("A comma in a set value")
    bench.choose_example("A key that Helm lets repeat")
    page.go_back()
    expect(page.locator("#example")).to_contain_text("A comma")
    page.go_back()
    expect(bench.line("replicas: 41")).to_be_visible()
    assert bench.text() == MINE

    page.goto("/rules/default-conflict")
    page.get_by_role("link", name="Run this example").click()
    expect(page.locator("#example")).to_be_visible()
    page.goto("/rules/")
    page.get_by_role("link", name="Chart Playground").click()
    expect(bench.editor).to_contain_text("an hour's work")
    bench.choose_example("A comma in a set value")
    bench.button("Back to my work").click()
    assert bench.text() == MINE


def test_replaced_work_is_listed_until_it_is_forgotten(bench):
    page = bench.page
    bench.paste(MINE)
    bench.button("New").click()
    bench.paste("replicas: 2\n")
    page.reload()
    page.locator("#earlier-work summary").click()
    page.get_by_role("button", name="replicas: 41").click()
    expect(bench.line("replicas: 41")).to_be_visible()
    page.once("dialog", lambda dialog: dialog.accept())
    page.locator("#earlier-work summary").click()
    expect(page.get_by_role("button", name="replicas: 2")).to_be_visible()
    bench.button("Forget all of it").click()
    expect(page.locator("#earlier-work")).to_be_hidden()
    assert "replicas: 2" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_a_line_pasted_into_an_example_edits_it(example):
    example.paste("image: app\n", over="ControlOrMeta+End")
    assert example.text() == CONFLICTING + "image: app\n"
    expect(example.line("image: app")).to_be_visible()
    example.paste("a: 1\nb: 2\n", over="ControlOrMeta+End")
    assert example.text() == CONFLICTING + "image: app\na: 1\nb: 2\n"
    example.button("Check it on its own").click()
    expect(example.page.locator("#example")).to_be_hidden()
    assert example.text() == "a: 1\nb: 2\n"


def test_a_paste_that_replaced_an_example_can_be_added_to_it_instead(example):
    example.paste("a: 1\nb: 2\n", over="ControlOrMeta+End")
    example.button("Add it to the example").click()
    assert example.text() == CONFLICTING + "a: 1\nb: 2\n"


def test_fields_that_override_a_new_paste_say_so_and_can_follow_it(page, chart_repository):
    reference, url, notice = chart_repository.add(gateway()), chart_repository.url, page.locator("#overrides")
    chart_repository.add(gateway("1.1.0"))
    chart_repository.add(gateway("3.0.0") | {"Chart.yaml": b"apiVersion: v2\nname: other\nversion: 3.0.0\n"})
    bench = Workbench(page, chart=reference, version="1.1.0")
    bench.paste(release(url))
    expect(notice).to_contain_text("The paste says version 1.0.0, but")
    bench.button("Follow the paste").click()
    bench.expect_checked("gateway 1.0.0")
    bench.field("Deployer").select_option("flux")
    bench.paste(release(url, "other", "3.0.0"))
    expect(notice).to_contain_text(f"chart {url}/other, version 3.0.0, and deployer terraform")
    bench.button("Follow the paste").click()
    bench.expect_checked("other 3.0.0 · Terraform")
    expect(notice).to_be_hidden()


def test_mending_a_typo_in_the_chart_keeps_the_version(page, chart_repository):
    reference = chart_repository.add(gateway())
    chart_repository.add(gateway("1.1.0"))
    bench = Workbench(page, chart=f"{reference}x", version="1.0.0")
    for _ in range(2):
        bench.expect_verdict("Could not be checked")
        bench.enter("Chart", reference)
        bench.expect_checked("gateway 1.0.0")
        bench.enter("Chart", f"{reference}y")
    bench.button("New").click()
    with page.expect_response("**/pasted-options*"):
        bench.paste(release(chart_repository.url, chart="gatewax"))
    bench.enter("Chart", reference)
    bench.expect_checked("gateway 1.0.0")


def test_a_wrong_installed_version_can_be_corrected(bench):
    bench.field("Compare with").select_option("upgrade")
    bench.enter("Installed version", "9.9.9")
    expect(bench.findings.first).to_contain_text("9.9.9")
    bench.page.reload()
    expect(bench.findings.first).to_contain_text("9.9.9")
    bench.enter("Installed version", "1.0.0")
    expect(bench.page.locator("#compared")).to_contain_text("gateway 1.0.0")


def test_a_file_opened_on_the_compared_tab_is_the_other_side(bench):
    bench.paste("replicas: 5\nimage: mine\n")
    bench.field("Compare with").select_option("values")
    bench.open_files(text_file("old.yaml", "replicas: 3\n"))
    expect(bench.tab("old.yaml")).to_contain_text("compared")
    expect(bench.page.locator("#diff .line.removed", has_text="replicas: 3")).to_be_visible()
    expect(bench.page.locator("#diff .line.added", has_text="image: mine")).to_be_visible()


def test_a_dropped_zip_is_refused_and_replaces_nothing_but_utf_16_is_read(example):
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("gateway/Chart.yaml", "name: gateway\n")
    example.drop("gateway.zip", packed.getvalue())
    expect(example.page.locator("#toast")).to_contain_text("gateway.zip is neither text nor a chart archive")
    assert example.text() == CONFLICTING
    example.drop("prod.yaml", TYPO.encode("utf-16"))
    expect(example.tab("prod.yaml")).to_be_visible()
    assert example.text() == TYPO
