import pytest
from playwright.sync_api import expect

from tests.browser.workbench import Workbench
from tests.support.browser import LAPTOP, PHONE, assert_accessible, assert_fits
from tests.support.repros import HITS_THE_BUG, REFUSED_LABEL, request_for, share, shop, unique_name
from tests.support.staff import PASSWORD


@pytest.fixture
def name():
    return unique_name()


@pytest.fixture
def chart(chart_repository, name):
    chart_repository.add(shop("1.1.0", name=name))
    return chart_repository.add(shop(buggy=True, name=name))


@pytest.fixture
def signed_in(new_page, stack, desk):
    def make(**options):
        page = new_page(**options)
        page.context.add_cookies([{"name": "sessionid", "value": desk.cookies["sessionid"], "url": stack.url}])
        return page

    return make


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_reporter_shares_and_a_maintainer_takes_it_to_a_reply(new_page, staff_accounts, chart, name):
    reporter = Workbench(new_page(), chart=chart, version="1.0.0")
    reporter.paste(HITS_THE_BUG)
    reporter.expect_verdict("1 error")
    reporter.button("Share").click()
    reporter.button("Create the link").click()
    url = reporter.field("The link").input_value()

    page = new_page()
    page.goto("/triage/")
    assert_accessible(page)
    page.get_by_label("Username").fill("maintainer")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    page.get_by_label("Search").fill(name)
    press(page, "Filter")
    page.locator(".groups .title").click()
    press(page, "Which versions?")
    expect(page.locator("#scan")).to_contain_text("First bad: 1.0.0. First fixed: 1.1.0.", timeout=120_000)
    page.get_by_role("combobox", name="Status").select_option("Confirmed")
    press(page, "Save")
    page.get_by_label("Private note").fill("<b>Seen</b> before.")
    press(page, "Add the note")
    expect(page.locator(".history")).to_contain_text("<b>Seen</b> before.")
    expect(page.locator(".history")).to_contain_text("Status set to confirmed.")
    page.get_by_role("link", name="Draft a reply").click()
    press(page, "Copy the reply")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    reply = page.evaluate("navigator.clipboard.readText()")
    assert "nindent" in reply and "`1.1.0`" in reply and url in reply


def test_reports_are_pasted_together_changed_together_and_deleted(signed_in, chart, name):
    page = signed_in()
    page.goto("/triage/imports")
    reports = [f"It fails for me\n\nMy values:\n\n```yaml\n{text}```\n" for text in (HITS_THE_BUG, REFUSED_LABEL)]
    page.get_by_label("Bug reports").fill("%%%\n".join(reports))
    page.get_by_label("Chart", exact=True).fill(chart)
    page.get_by_label("Version").fill("1.0.0")
    press(page, "Add to the inbox")
    expect(page.locator("#import:not([data-running])")).to_contain_text("2 reports read")
    assert_accessible(page)
    page.goto(f"/triage/?chart={name}")
    page.get_by_label("This page").check()
    page.get_by_label("New assignee").select_option("colleague")
    press(page, "Apply")
    expect(page.locator(".groups .state", has_text="colleague")).to_have_count(2)
    page.locator(".groups .title").first.click()
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Delete")
    expect(page.get_by_text("The repro and its link are deleted.")).to_be_visible()


@pytest.mark.parametrize(("scheme", "viewport"), [("light", LAPTOP), ("dark", PHONE)], ids=["light", "dark-phone"])
def test_the_pages_are_accessible_and_fit(signed_in, stack, bot, chart, scheme, viewport):
    group = bot.group_of(share(stack, request_for(chart, HITS_THE_BUG, version="1.0.0")))
    page = signed_in(color_scheme=scheme, viewport=viewport)
    for path in (f"?chart={group['chart']}", f"groups/{group['id']}?reply=1", "imports", "tokens"):
        page.goto(f"/triage/{path}")
        assert_accessible(page)
        assert_fits(page)
