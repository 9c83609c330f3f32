import gzip

import pytest
from playwright.sync_api import expect

from playground.rules.registry import RULES
from tests.browser.workbench import Workbench
from tests.support.browser import LAPTOP, PHONE, assert_accessible, assert_fits


def assert_presentable(page):
    page.wait_for_function("() => document.getAnimations().length === 0")
    assert_accessible(page)
    assert_fits(page)


@pytest.mark.parametrize(("color_scheme", "viewport"), [("light", LAPTOP), ("dark", PHONE)])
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
