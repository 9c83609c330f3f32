"""Chromium, through Playwright. A console error, or a request that leaves the page's origin, fails the test."""

import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
LAPTOP, PHONE = {"width": 1400, "height": 900}, {"width": 390, "height": 844}
SMALL_PHONE = {"width": 320, "height": 640}
PATIENCE_MS = 60_000
CHROMIUM = shutil.which("chromium-headless-shell") or shutil.which("chromium")  # or else Playwright's own


def assert_accessible(page):
    page.evaluate(AXE.read_text())
    violations = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
    assert not [(each["id"], node["html"], node["failureSummary"]) for each in violations for node in each["nodes"]]


def assert_fits(page):
    """Nothing makes the page scroll sideways."""
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


@pytest.fixture(scope="module")
def browser():
    """Not for the session: while Playwright runs, so does an event loop, and Django's ORM refuses to work in one."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def new_page(browser, request):
    """Makes a page in a browser profile of its own. Takes `base_url`, by default the shared stack's, and Playwright's
    other context options. Errors that hold a text in the page's `expected_errors`, such as "404", are let through.
    """
    contexts, faults = [], []

    def make(base_url=None, viewport=LAPTOP, **options):
        base_url, expected = base_url or request.getfixturevalue("stack").url, []

        def on_console(message):
            if message.type == "error" and not any(text in message.text for text in expected):
                faults.append(message.text)

        def on_request(sent):
            url = urlsplit(sent.url.removeprefix("blob:"))
            if url.scheme != "data" and url.netloc != urlsplit(base_url).netloc:
                faults.append(f"A request went to {sent.url}")

        permissions = ["clipboard-read", "clipboard-write"]
        context = browser.new_context(base_url=base_url, viewport=viewport, permissions=permissions, **options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", on_console)
        context.on("request", on_request)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        page = context.new_page()
        page.expected_errors = expected
        return page

    yield make
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()
