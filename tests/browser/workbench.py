"""The workbench as a user handles it, and the chart that most tests give it."""

import re
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect

from playground.charts.archive import pack
from playground.web.pages.examples import SAMPLES
from tests.support.repositories import chart_files

GATEWAY = SAMPLES / "default-annotation"
CONFLICTING = (GATEWAY / "values.yaml").read_text()
TYPO = "replicaz: 2\n"


def gateway(version="1.0.0", files=None):
    own = {path.relative_to(GATEWAY / "chart").as_posix(): path.read_text() for path in GATEWAY.glob("chart/**/*.*")}
    del own["Chart.yaml"]
    return chart_files("gateway", version, own | (files or {}))


def release(url, chart="gateway", version="1.0.0", rest=""):
    fields = f'  name = "shop"\n  repository = "{url}"\n  chart = "{chart}"\n  version = "{version}"\n'
    return f'resource "helm_release" "shop" {{\n{fields}{rest}}}\n'


def archive(files):
    return {"name": "gateway.tgz", "mimeType": "application/gzip", "buffer": pack(files)}


def text_file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


class Workbench:
    def __init__(self, page, address="/", **query):
        self.page = page
        self.editor = page.locator(".cm-content")
        self.verdict = page.locator("#verdict h2")
        self.findings = page.locator(".finding")
        self.inspector = page.locator("#inspector")
        page.goto(f"{address}?{urlencode(query)}" if query else address)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def tab(self, name):
        return self.page.get_by_role("tab", name=re.compile(re.escape(name)))

    def line(self, text, view="#diff"):
        return self.page.locator(f"{view} .line", has_text=text)

    def settle(self):
        expect(self.page.locator("#result-pane")).to_have_attribute("data-state", "settled")

    def expect_verdict(self, text):
        self.settle()
        expect(self.verdict).to_have_text(text)

    def paste(self, text, over="ControlOrMeta+a"):
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.editor.press(over)
        self.editor.press("ControlOrMeta+v")

    def enter(self, label, text):
        self.field(label).fill(text)
        self.field(label).press("Enter")

    def file_action(self, name):
        self.field("File actions").click()
        self.button(name).click()

    def open_files(self, *files):
        with self.page.expect_file_chooser() as chooser:
            self.file_action("Open files…")
        chooser.value.set_files(files)
        expect(self.tab(files[0]["name"])).to_be_visible()

    def drop(self, name, content):
        make = """([name, bytes]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], name));
            return transfer;
        }"""
        self.editor.dispatch_event("drop", {"dataTransfer": self.page.evaluate_handle(make, [name, list(content)])})

    def open_chart_file(self, typed):
        self.button("Chart files").click()
        self.enter("Chart file", typed)
        expect(self.page.locator("#chart-files")).to_be_hidden()

    def choose_example(self, title):
        self.page.get_by_text("Examples").click()
        self.page.get_by_role("link", name=title).click()
        expect(self.page.locator("#example")).to_contain_text(title)

    def expect_checked(self, text):
        expect(self.page.locator("#verdict p")).to_contain_text(text)
        self.settle()

    def upload(self, files):
        with self.page.expect_file_chooser() as chooser:
            self.button("Upload a chart archive").click()
        chooser.value.set_files(archive(files))
        expect(self.field("Chart")).to_have_value("gateway.tgz (uploaded)")

    def text(self):
        return "\n".join(self.editor.locator(".cm-line").all_text_contents())

    def copied(self):
        expect(self.page.locator("#toast")).to_contain_text("Copied")
        self.button("Dismiss").click()
        return self.page.evaluate("navigator.clipboard.readText()")

    def downloaded(self, click):
        with self.page.expect_download() as download:
            click()
        return Path(download.value.path()).read_bytes()
