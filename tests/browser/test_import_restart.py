import threading

from playwright.sync_api import expect

from tests.support.repositories import Reply
from tests.support.repros import REFUSED_LABEL, shop
from tests.support.stack import eventually, running_stack
from tests.support.staff import ACCOUNTS, bot_of, bug_report, desk_of

SECRET = "plantedinanimport"


def count(stack, query):
    with stack.database() as database:
        return database.execute(f"SELECT count(*) FROM {query}").fetchone()[0]


def test_an_import_goes_on_after_a_restart_and_is_never_stored_readably(new_page, tmp_path, chart_repository):
    for version in ("1.0.0", "1.5.0", "2.0.0"):
        chart = chart_repository.add(shop(version))
    path, asked, restarted = f"{chart_repository.path}/shop-1.5.0.tgz", threading.Event(), threading.Event()
    archive = chart_repository.routes[path]
    chart_repository.routes[path] = lambda _: (asked.set(), restarted.wait(120), Reply(archive))[-1]
    facts = [f"Chart version: {version}\n\nMy password is {SECRET}" for version in ("1.0.0", "1.5.0", "2.0.0")]
    reports = [bug_report(REFUSED_LABEL, each) for each in facts]

    with running_stack(tmp_path, "serve", "--processes=1") as before:
        before.shell(ACCOUNTS)
        with desk_of(before, "maintainer") as desk, bot_of(before, desk.new_token()) as bot:
            task = bot.ask("POST", "imports", {"reports": reports, "chart": chart})
        assert asked.wait(120) and count(before, "triage_repro") == 1
        assert not [file for file in before.data_dir.glob("*.sqlite3*") if SECRET.encode() in file.read_bytes()]
    restarted.set()

    with running_stack(tmp_path, "serve", "--processes=1") as after:
        eventually(lambda: count(after, "triage_import WHERE finished"))  # with nobody looking
        page = new_page(after.url)
        page.context.add_cookies([{"name": "sessionid", "value": desk.cookies["sessionid"], "url": after.url}])
        page.goto(f"/triage/imports/{task['id']}")
        expect(page.locator(".added li")).to_contain_text(["shop 1.0.0", "shop 1.5.0", "shop 2.0.0"])
        assert count(after, "triage_repro") == 3
        eventually(lambda: not count(after, "web_blob WHERE key LIKE 'import:%'"))
