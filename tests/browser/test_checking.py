import pytest
from playwright.sync_api import expect

from playground.web.pages.examples import EXAMPLES
from tests.browser.workbench import CONFLICTING, TYPO, Workbench, gateway, release, text_file
from tests.support.stack import eventually


def test_a_conflict_is_shown_fixed_and_brought_back_by_undo(page, chart_repository):
    bench = Workbench(page)
    bench.paste(CONFLICTING + "# mine\n")
    bench.enter("Chart", chart_repository.add(gateway()))
    bench.field("Kubernetes").select_option("1.21")
    bench.expect_verdict("1 error")
    expect(page.locator("#diff .flagged").first).to_contain_text("kubernetes.io/ingress.class: nginx")
    expect(page.locator("#diff .note")).to_contain_text("conflicts with your ingress.className")
    expect(page.locator(".fix .line.added").first).to_contain_text("kubernetes.io/ingress.class: null")

    bench.button("Apply fix").first.click()
    bench.expect_verdict("No problems found")
    assert "    kubernetes.io/ingress.class: null\n" in bench.text()

    bench.button("Undo").click()
    bench.expect_verdict("1 error")
    assert bench.text() == CONFLICTING + "# mine\n"


@pytest.mark.parametrize("name", [example.name for example in EXAMPLES])
def test_each_example_is_diagnosed_and_its_fix_makes_it_clean(page, name):
    bench = Workbench(page, example=name)
    bench.expect_verdict("1 error")
    bench.button("Apply fix").first.click()
    bench.expect_verdict("No problems found")


def test_an_own_paste_is_never_checked_against_the_examples_chart(example):
    example.paste("replicas: 3\nimage: app\n", over="ControlOrMeta+End")
    example.expect_verdict("Could not be checked")
    expect(example.findings).to_contain_text("Which chart is this for?")
    expect(example.page.locator("#example")).to_be_hidden()
    expect(example.field("Kubernetes")).to_have_value("")
    assert example.text() == "replicas: 3\nimage: app\n"


def test_an_own_chart_is_never_given_the_examples_values(example, chart_repository):
    example.enter("Chart", chart_repository.add(gateway("2.0.0")))
    example.expect_verdict("No problems found")
    expect(example.field("Version")).to_have_value("2.0.0")
    assert "className" not in example.text()


def test_the_fields_are_filled_from_the_paste_and_can_be_changed(page, chart_repository):
    reference = chart_repository.add(gateway())
    chart_repository.add(gateway("1.1.0"))
    bench = Workbench(page)
    bench.paste(release(chart_repository.url))
    expect(bench.field("Chart")).to_have_value(reference)
    expect(bench.field("Version")).to_have_value("1.0.0")
    expect(bench.field("Deployer").locator("option:checked")).to_contain_text("Terraform")

    bench.field("Version").click()
    page.get_by_role("option", name="1.1.0").click()
    bench.field("Deployer").select_option("argocd")
    expect(page.locator("#verdict p")).to_contain_text("gateway 1.1.0 · Argo CD")


def test_each_failure_names_its_cause_and_line_and_keeps_the_text(page, chart_repository, unreachable_repository_url):
    chart_repository.add(gateway())
    url, bench = chart_repository.url, Workbench(page)
    for text, cause, line in [
        (release(url, chart="gatewax"), "gatewax", "input:4"),
        (release(url, version="9.9.9"), "9.9.9", "input:5"),
        (release(unreachable_repository_url), "Could not reach", "input:"),
        (release(url, rest='  namespace = "shop\n'), "hcl-syntax", "input:6"),
        ("replicas: 2\ningress:\n  host: a: b\n", "yaml-syntax", "input:3"),
    ]:
        bench.paste(text)
        bench.settle()
        expect(bench.findings.first).to_contain_text(cause)
        expect(bench.findings.first.locator(".places")).to_contain_text(line)
        assert bench.text() == text


def test_a_late_answer_never_replaces_a_newer_one(bench):
    bench.settle()
    held = []
    bench.page.route("**/checks?*", lambda route: held.append((route, route.fetch())), times=1)
    bench.paste(TYPO)
    expect(bench.page.locator("#stages .working")).to_contain_text("Fetch")
    eventually(lambda: bench.page.title() and held)
    bench.paste("replicas: 7\n")
    expect(bench.line("replicas: 7")).to_be_visible()

    [(route, late)] = held
    assert "replicaz" in late.text()
    route.fulfill(response=late)
    bench.tab("Manifests").click()
    expect(bench.line("replicas: 7", "#manifests")).to_be_visible()
    bench.expect_verdict("No problems found")
    expect(bench.page.locator("#stages .check")).to_have_count(4)


def test_an_unreachable_server_is_told_and_ctrl_enter_tries_again(bench):
    bench.settle()
    bench.page.expected_errors.append("net::ERR_FAILED")
    bench.page.route("**/checks?*", lambda route: route.abort(), times=1)
    bench.paste("replicas: 4\n")
    bench.expect_verdict("Not checked")
    bench.editor.press("ControlOrMeta+Enter")
    bench.expect_verdict("No problems found")
    assert bench.text() == "replicas: 4\n"


def test_a_reload_keeps_the_files_the_options_and_the_upload(page):
    bench = Workbench(page)
    bench.upload(gateway())
    bench.open_files(text_file("base.yaml", "replicas: 2\n"), text_file("prod.yaml", "replicas: 5\n"))
    bench.field("Deployer").select_option("flux")
    page.reload()
    expect(bench.line("replicas: 5")).to_be_visible()
    expect(bench.field("Deployer")).to_have_value("flux")
    assert bench.text() == "replicas: 2\n"


def test_an_upload_is_sent_again_before_the_server_forgets_it(page):
    bench = Workbench(page)
    bench.upload(gateway())
    bench.settle()
    page.clock.set_fixed_time(page.evaluate("Date.now() / 1000") + 29 * 60)
    with page.expect_request("**/api/v1/charts"):
        bench.paste("replicas: 6\n")
    expect(bench.line("replicas: 6")).to_be_visible()


def test_a_stand_in_can_be_edited(page, chart_repository):
    chart_repository.add(gateway())
    bench = Workbench(page)
    bench.paste(release(chart_repository.url, rest='  set {\n    name = "ingress.host"\n    value = var.host\n  }\n'))
    page.locator("#stand-ins").get_by_label("var.host").fill("mine.example.com")
    expect(bench.line("host: mine.example.com")).to_be_visible()
    page.locator("#assumptions summary").click()
    expect(page.locator("#assumptions")).to_contain_text("Kubernetes is taken to be")


def test_a_bug_report_says_whether_its_error_is_reproduced(bench):
    error = 'annotations.kubernetes.io/ingress.class: Invalid value: "nginx": can not be set when the class field is also set'  # noqa: E501
    values = f"```yaml\n{CONFLICTING}```"
    bench.paste(f"The install fails here.\n\nKubernetes version: 1.21\n\n{values}\n\n```\nError: {error}\n```\n")
    expect(bench.page.locator(".reproduction")).to_contain_text("The reported error is reproduced")


def test_the_address_prefills_chart_and_version(page, chart_repository):
    reference = chart_repository.add(gateway())
    chart_repository.add(gateway("1.1.0"))
    bench = Workbench(page, chart=reference, version="1.0.0")
    expect(page.locator("#verdict p")).to_contain_text("gateway 1.0.0")
    expect(bench.field("Chart")).to_have_value(reference)


def test_a_findings_rule_has_a_page_whose_example_runs(example):
    with example.page.expect_popup() as popup:
        example.page.get_by_role("link", name="default-conflict").click()
    popup.value.get_by_role("link", name="Run this example").click()
    expect(popup.value.locator(".finding")).to_contain_text("livenessProbe")
