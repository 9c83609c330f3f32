import gzip

import pytest
from playwright.sync_api import expect

from playground.rules.registry import RULES
from tests.browser.workbench import Workbench
from tests.support.browser import LAPTOP, SMALL_PHONE, assert_accessible, assert_fits


def assert_presentable(page):
    page.wait_for_function("() => document.getAnimations().length === 0")
    assert_accessible(page)
    assert_fits(page)


@pytest.mark.parametrize(("color_scheme", "viewport"), [("light", LAPTOP), ("dark", SMALL_PHONE)])
def test_every_view_is_accessible_and_fits(new_page, color_scheme, viewport):
    page = new_page(color_scheme=color_scheme, viewport=viewport, reduced_motion="reduce")
    bench = Workbench(page)
    bench.expect_verdict("1 error")
    bench.line("host: shop.example.com").click()
    expect(bench.inspector).to_contain_text("Template")
    assert_presentable(page)
    for view, content in [("Manifests", "#manifests .line"), ("Values", "#values .value")]:
        bench.tab(view).click()
        expect(page.locator(content).first).to_be_visible()
        assert_presentable(page)
    bench.button("Share").click()
    expect(bench.button("Create the link")).to_be_enabled()
    assert_presentable(page)
    bench.button("Create the link").click()
    for address in [bench.field("The link").input_value(), "/?chart=", "/rules/", "/rules/default-conflict"]:
        page.goto(address)
        assert_presentable(page)


def test_the_chosen_theme_outlasts_a_reload(page):
    page.goto("/rules/")
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_every_rule_has_a_page(stack):
    index = stack.http.get("/rules/").text
    for name in RULES:
        assert f'href="/rules/{name}"' in index
        assert f"/?rule={name}" in stack.http.get(f"/rules/{name}").text
    assert stack.http.get("/rules/no-such-rule").status_code == 404


def test_the_scripts_stay_under_300_kb_compressed(stack):
    scripts = [stack.http.get(f"/static/bundle/{name}.js").raise_for_status() for name in ("theme", "workbench")]
    assert sum(len(gzip.compress(script.content)) for script in scripts) < 300_000


def test_on_a_phone_the_search_box_stays_in_sight_of_its_match(new_page):
    bench = Workbench(new_page(viewport=SMALL_PHONE))
    bench.tab("Manifests").click()
    expect(bench.line("kind: Ingress", "#manifests")).to_be_visible()
    search = bench.field("Search the manifests")
    search.fill("name")
    expect(bench.page.locator("#manifests")).to_contain_text("matching lines")
    bench.page.keyboard.press("Shift+Enter")
    expect(bench.page.locator("#manifests .selected")).to_be_in_viewport()
    expect(search).to_be_in_viewport(ratio=1)


def test_a_grid_with_no_chart_is_not_checked_and_fits_a_phone_whole(new_page):
    bench = Workbench(new_page(viewport=SMALL_PHONE), chart="")
    bench.paste("replicas: 2\n")
    bench.tab("Where does it work?").click()
    grid = bench.page.locator("#grid")
    expect(grid).to_contain_text("Choose a cell")
    assert set(grid.locator("td span").all_text_contents()) == {"Not checked"}
    assert grid.locator(".table-frame").evaluate("frame => frame.scrollWidth <= frame.clientWidth")
    assert_presentable(bench.page)
