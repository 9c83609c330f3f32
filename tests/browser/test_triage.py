import re

import pytest
from playwright.sync_api import expect

from tests.browser.workbench import Workbench
from tests.support.browser import LAPTOP, SMALL_PHONE, assert_accessible, assert_fits
from tests.support.repros import HITS_THE_BUG, REFUSED_LABEL, request_for, share, shop, unique_name
from tests.support.staff import PASSWORD, bug_report, renamed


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
    page.goto("/rules/")
    page.get_by_role("link", name="Sign in").click()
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
    reports = [bug_report(text) for text in (HITS_THE_BUG, REFUSED_LABEL)]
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


@pytest.mark.parametrize(
    ("scheme", "viewport"), [("light", LAPTOP), ("dark", SMALL_PHONE)], ids=["light", "dark-phone"]
)
def test_the_pages_are_accessible_and_fit(signed_in, stack, bot, chart, scheme, viewport):
    group = bot.group_of(share(stack, request_for(chart, HITS_THE_BUG, version="1.0.0")))
    page = signed_in(color_scheme=scheme, viewport=viewport)
    for path in (f"?chart={group['chart']}", f"groups/{group['id']}?reply=1", "imports", "tokens"):
        page.goto(f"/triage/{path}")
        assert_accessible(page)
        assert_fits(page)


@pytest.fixture
def group(stack, bot, chart):
    return bot.group_of(share(stack, request_for(chart, HITS_THE_BUG, version="1.0.0")))


def test_a_batch_fills_only_gaps_and_a_renamed_template_stays_one_group(signed_in, chart, chart_repository, name):
    chart_repository.add(renamed(shop("1.0.1", buggy=True, name=name)))
    page = signed_in()
    page.goto("/triage/imports")
    facts = ["Chart version: 1.0.0", "Chart version: 1.0.1", ""]
    page.get_by_label("Bug reports").fill("%%%\n".join(bug_report(HITS_THE_BUG, each) for each in facts))
    page.get_by_label("Chart", exact=True).fill(chart)
    page.get_by_label("Version").fill("1.1.0")
    press(page, "Add to the inbox")
    expect(page.locator("#import:not([data-running]) li")).to_contain_text(["nindent", "nindent", "No error"])
    page.locator(".added a").first.click()
    expect(page.locator(".facts")).to_contain_text("1.0.1, 1.0.0")
    page.get_by_role("link", name="Add reports").click()
    expect(page.get_by_label("Bug reports")).to_be_empty()


def test_groups_are_merged_and_split_again(signed_in, stack, chart, name, group):
    share(stack, request_for(chart, REFUSED_LABEL))
    page = signed_in()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"/triage/?chart={name}")
    page.get_by_label("This page").check()
    press(page, "Merge")
    expect(page.locator(".repros li")).to_have_count(2)
    page.locator(".repros input").first.check()
    press(page, "Split off the ticked ones")
    expect(page.locator(".history")).to_contain_text(f"Split from group {group['id']}.")
    expect(page.locator("h1")).to_contain_text("podLabels.public")
    page.get_by_label("Private note").fill("The same after all.")
    page.get_by_label("Same cause as").fill(f"{stack.url}/triage/groups/{group['id']}")
    press(page, "Merge")
    expect(page.locator(".repros li")).to_have_count(2)
    expect(page.get_by_label("Private note")).to_have_value("The same after all.")


def test_a_save_keeps_a_colleagues_assignment_and_the_typed_note(signed_in, bot, group):
    page, path = signed_in(), f"groups/{group['id']}"
    page.goto(f"/triage/{path}")
    bot.ask("PATCH", path, {"assignee": "colleague"})
    page.get_by_label("Private note").fill("Half a thought")
    page.get_by_role("combobox", name="Status").select_option("Confirmed")
    press(page, "Save")
    expect(page.locator(".history")).to_contain_text("Status set to confirmed.")
    assert bot.ask("GET", path)["assignee"] == "colleague"
    expect(page.get_by_label("Private note")).to_have_value("Half a thought")
    press(page, "Add the note")
    expect(page.locator(".history .note")).to_contain_text("Half a thought")
    expect(page.get_by_label("Private note")).to_be_empty()


def test_a_note_survives_an_expired_sign_in(signed_in, group):
    page = signed_in()
    page.goto(f"/triage/groups/{group['id']}")
    page.get_by_label("Private note").fill("A long analysis.")
    page.context.clear_cookies(name="sessionid")
    press(page, "Add the note")
    expect(page.get_by_text("Your sign-in had expired")).to_be_visible()
    page.get_by_label("Username").fill("colleague")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    expect(page.get_by_label("Private note")).to_have_value("A long analysis.")
    press(page, "Add the note")
    expect(page.locator(".history .note")).to_contain_text("A long analysis.")


def test_a_group_that_staff_have_touched_outlives_its_last_link(signed_in, group):
    page = signed_in()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"/triage/groups/{group['id']}")
    page.get_by_label("Assignee").select_option("colleague")
    press(page, "Save")
    press(page, "Delete")
    expect(page.locator("h1")).to_have_text("Every repro of this group has been deleted.")
    expect(page.locator(".history")).to_contain_text("Assigned to colleague.")


def test_a_reload_makes_no_second_token_and_does_not_show_the_first_again(signed_in, name):
    page = signed_in()
    page.goto("/triage/tokens")
    page.get_by_label("The bot's name").fill(name)
    page.get_by_role("button", name="Create a token").dblclick()
    assert page.get_by_label("The new token").input_value().startswith("cpg_")
    page.reload()
    expect(page.locator(".repros li", has_text=name)).to_have_count(1)
    assert "cpg_" not in page.content()


def test_a_reply_speaks_of_the_reporters_values_and_of_what_really_ran(signed_in, bot, chart):
    facts = "I deploy it with Flux.\n\nKubernetes version: 1.50"
    [added] = bot.imported([bug_report(REFUSED_LABEL, facts)], chart=chart)
    page = signed_in()
    page.goto(f"/triage/groups/{bot.group_of({'id': added['link']})['id']}")
    page.get_by_role("link", name="Draft a reply").click()
    reply = page.get_by_label("The reply, in Markdown").input_value()
    assert 'In your values:\n\n```diff\n podLabels:\n-  public: true\n+  public: "true"\n```' in reply
    assert "report.md" not in reply and "@@" not in reply and " line " not in reply
    assert re.search(r"Flux runs it\) and a Kubernetes 1\.3\d\.\d API server, the nearest that I have to 1.50", reply)
