from playwright.sync_api import expect

from tests.browser.workbench import Workbench
from tests.support.browser import SMALL_PHONE, assert_accessible, assert_fits
from tests.support.repros import all_that_is_kept, leaked, request_for, share, shop, unique_name


def paste(repository, first="shop", second="depot"):
    block = 'resource "helm_release" "{0}" {{\n  name = "{0}"\n  repository = "{1}"\n  chart = "{2}"\n  {3}\n}}\n'
    fine, refused = (f'set = [{{ name = "{name}", value = "true" }}]' for name in ("greeting", "podLabels.public"))
    return block.format("first", repository.url, first, fine) + block.format("second", repository.url, second, refused)


def rows(page):
    return page.locator("#releases button")


def test_each_release_is_listed_with_its_verdict_and_can_be_looked_at(page, chart_repository):
    for files in shop(), shop("1.0.0", name="depot"), shop("2.0.0", name="depot"):
        chart_repository.add(files)
    bench = Workbench(page)
    bench.button("New").click()
    bench.paste(paste(chart_repository))
    bench.expect_verdict("1 error")
    expect(rows(page)).to_have_text(["No problemshelm_release.firstshop 1.0.0", "Errorhelm_release.seconddepot 2.0.0"])
    expect(rows(page).last).to_have_attribute("aria-current", "true")
    assert_accessible(page)

    bench.enter("Version", "1.0.0")
    expect(rows(page).last).to_contain_text("depot 1.0.0")
    bench.enter("Version", "2.0.0")  # which the first release's chart does not have
    expect(rows(page)).to_contain_text(["No problems", "depot 2.0.0"])
    bench.settle()

    rows(page).first.click()
    expect(bench.findings).to_have_count(0)
    expect(bench.verdict).to_have_text("1 error")
    expect(bench.field("Version")).to_have_value("1.0.0")
    bench.tab("Manifests").click()
    expect(page.locator("#manifest-list")).to_contain_text("ConfigMap/first-shop")
    rows(page).last.click()
    expect(page.locator("#manifest-list")).to_contain_text("ConfigMap/second-shop")

    bench.tab("Findings and diff").click()
    bench.button("Apply fix").first.click()
    bench.expect_verdict("No problems found")
    page.set_viewport_size(SMALL_PHONE)
    assert_fits(page)


def test_a_link_is_of_the_worst_release_and_a_copy_checks_the_others(page, stack, chart_repository):
    names = unique_name(), unique_name()
    for name in names:
        chart_repository.add(shop(name=name))
    text = paste(chart_repository, *names).replace('"greeting", value = "true"', '"activation", value = "marmalade"')
    link = share(stack, request_for(None, text, "main.tf"), keep=[chart_repository.url, *names])
    assert (link["verdict"], link["report"]["releases"]) == ("error", [])
    assert link["title"].startswith(f"{names[1]} 1.0.0, one of 2 releases")
    assert leaked(["marmalade"], all_that_is_kept(stack, link)) == []  # it reaches a Secret of the other release

    bench = Workbench(page, link["url"])
    bench.expect_verdict("1 error in helm_release.second")
    expect(rows(page)).to_contain_text(["Not checked", "Error"])
    rows(page).first.click()
    expect(rows(page)).to_contain_text([names[0], names[1]])
    bench.expect_verdict("1 error")
