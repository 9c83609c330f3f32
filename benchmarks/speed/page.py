"""How long the page takes to paint an answer, in Chromium."""

import gzip
import statistics
from collections.abc import Callable

from playwright.sync_api import sync_playwright

from benchmarks.mutation.bench import dumped
from benchmarks.speed.subjects import KubeObject
from benchmarks.speed.timing import heading, row
from playground.common.values import with_value
from tests.browser.workbench import Workbench
from tests.support.browser import CHROMIUM, LAPTOP
from tests.support.stack import Stack

# From the last bytes of an answer, to just after the frame that first shows a change in the element.
STOPWATCH = """
let arrived;
const {read} = ReadableStreamDefaultReader.prototype;
ReadableStreamDefaultReader.prototype.read = function () {
  return read.call(this).finally(() => (arrived = performance.now()));
};
Response.prototype.json = function () {
  return this.text().then((text) => ((arrived = performance.now()), JSON.parse(text)));
};
window.watch = (id) => {
  window.painted = new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      const start = arrived;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    }).observe(document.getElementById(id), {childList: true});
  });
};
"""


def paints(stack: Stack, subjects: list[KubeObject], runs: int) -> None:
    heading("Answer to paint", "chart", "findings and diff", "all manifests")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        for subject in subjects:
            page = browser.new_page(base_url=stack.url, viewport=LAPTOP, permissions=["clipboard-write"])
            page.add_init_script(STOPWATCH)
            bench = Workbench(page, chart=subject.body(stack, "")["chart"])
            times = [_one_edit(bench, subject) for _ in range(runs)]
            row([subject.chart.name, *map(statistics.median, zip(*times, strict=True))])
            page.close()
    scripts = (stack.http.get(f"/static/bundle/{name}.js").content for name in ("theme", "workbench"))
    row(["KB of compressed JavaScript", sum(len(gzip.compress(script)) for script in scripts) / 1000, ""])


def _one_edit(bench: Workbench, subject: KubeObject) -> tuple[float, float]:
    def timed(element: str, action: Callable[[], None]) -> float:
        bench.page.locator("#result-pane[data-state=settled]").wait_for()
        bench.page.evaluate("watch", element)
        action()
        return float(bench.page.evaluate("painted"))

    refused = with_value(subject.fresh_values(), (*subject.path[:-1], "not a name"), "x")
    bench.tab("Findings and diff").click()
    findings = timed("findings", lambda: bench.paste(dumped(refused)))
    return findings, timed("manifest-list", bench.tab("Manifests").click)
