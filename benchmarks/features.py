"""Times each feature through the page, the API and the command line: `python -m benchmarks.features CHART...`."""

import base64
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click
import yaml
from playwright.sync_api import Browser, expect, sync_playwright

from benchmarks.mutation.bench import Bench, dumped
from benchmarks.speed.subjects import KubeObject, object_of
from benchmarks.speed.timing import heading, medians, row
from playground.charts.folder import read_folder
from playground.cli.standalone import in_process
from tests.browser.workbench import Workbench
from tests.support.browser import CHROMIUM, LAPTOP
from tests.support.cluster_objects import namespace, policy, rule, stream
from tests.support.folders import commit, write
from tests.support.repositories import ChartRepository
from tests.support.stack import COMMAND, Stack, running_stack

RELEASES = 5
CLUSTERS = {
    "an edit": "",
    "with Pod Security": stream(namespace("default", enforce="baseline")),
    "with an admission policy": stream(*policy("named", rule("apps", "*"), "has(object.metadata.name)")),
}
Action = Callable[[], object] | None


@click.command(help=__doc__)
@click.argument("charts", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--runs", default=3, help="Timed runs behind each median.")
def main(charts: tuple[Path, ...], runs: int) -> None:
    with in_process() as local:
        subjects = [object_of(Bench(local.services, chart.absolute())) for chart in charts]
    with (
        tempfile.TemporaryDirectory() as scratch,
        ChartRepository() as repository,
        running_stack(Path(scratch)) as stack,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        for subject in subjects:
            address = repository.add(read_folder(subject.chart))
            doors = Doors(stack, browser, subject, address, repository.url, Path(tempfile.mkdtemp(dir=scratch)))
            heading(subject.chart.name, "milliseconds", "page", "API", "`--server`", "`check` alone")
            for name, actions in doors.features():
                row([name, *(medians(runs, each)[0] if each else "" for each in actions)])


@dataclass(frozen=True)
class Doors:
    """Every run has values that none has had, and waits for causes and fixes."""

    stack: Stack
    browser: Browser
    subject: KubeObject
    address: str
    repository: str
    folder: Path

    def features(self) -> Iterator[tuple[str, list[Action]]]:
        for name, cluster in CLUSTERS.items():
            write(self.folder, {"cluster.yaml": cluster})
            options = ["--cluster", "cluster.yaml"] if cluster else []
            yield name, [self._page_edit(cluster), partial(self._check, cluster), *self._commands(*options)]
        for each in ("json", "markdown", "sarif", "github"):
            yield f"`--format {each}`", [None, None, *self._commands("--format", each)]
        share = partial(self._command, "share", "--server", self.stack.url, "--chart", self.address, "values.yaml")
        yield "sharing a link", [self._page_share(), lambda: self.stack.share(self._body()), share, None]
        link = self.stack.share(self._body())
        page, api = self._workbench().page, f"/api/v1/links/{link['id']}"
        opened = lambda: Workbench(page, link["url"]).settle(), lambda: self.stack.http.get(api).raise_for_status()
        yield "opening it", [*opened, None, None]
        yield f"a folder of {RELEASES}", [self._page_folder(), self._api_folder, *self._folder_commands(RELEASES)]
        commit(self.folder / "apps", {})
        yield "`--base`, one changed", [None, None, *self._folder_commands(1, "--base", "HEAD")]

    def _values(self) -> str:
        return dumped(self.subject.fresh_values())

    def _body(self, cluster: str = "") -> dict[str, object]:
        held = [{"name": "cluster.yaml", "text": cluster}] if cluster else []
        return {"chart": self.address, "inputs": [{"name": "values.yaml", "text": self._values()}], "cluster": held}

    def _check(self, cluster: str) -> None:
        assert self.stack.check(self._body(cluster))["coverage"]["rendered"] == "all"

    def _command(self, *arguments: str) -> None:
        write(self.folder, {"values.yaml": self._values()})
        done = subprocess.run([*COMMAND, *arguments], cwd=self.folder, env=self.stack.environment, capture_output=True)
        assert not done.returncode, done

    def _commands(self, *options: str) -> list[Action]:
        arguments = "check", "--chart", self.address, *options, "values.yaml"
        return [partial(self._command, *arguments, *where) for where in (["--server", self.stack.url], [])]

    def _releases(self, count: int = RELEASES) -> dict[str, str]:
        name = yaml.safe_load((self.subject.chart / "Chart.yaml").read_text())["name"]
        sources = (
            {"repoURL": self.repository, "chart": name, "helm": {"values": self._values()}} for _ in range(count)
        )
        head = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application"}
        # Large CRDs do not fit into client-side apply's annotation.
        spec = {"syncPolicy": {"syncOptions": ["ServerSideApply=true"]}}
        files = {
            f"app{at}.yaml": dumped(head | {"metadata": {"name": f"app{at}"}, "spec": spec | {"source": source}})
            for at, source in enumerate(sources)
        }
        write(self.folder / "apps", files)
        return files

    def _folder_commands(self, changed: int, *options: str) -> list[Action]:
        def run(*where: str) -> None:
            self._releases(changed)
            self._command("check", *options, *where, "apps")

        return [partial(run, "--server", self.stack.url), run]

    def _api_folder(self) -> None:
        contents = {name: base64.b64encode(text.encode()).decode() for name, text in self._releases().items()}
        answer = self.stack.http.post("/api/v1/folders", json={"folder": {"paths": [*contents], "contents": contents}})
        assert len(answer.json()["releases"]) == RELEASES

    def _workbench(self) -> Workbench:
        page = self.browser.new_page(base_url=self.stack.url, viewport=LAPTOP, permissions=["clipboard-write"])
        bench = Workbench(page, chart=self.address)
        self._paste(bench, self._values())
        return bench

    @staticmethod
    def _paste(bench: Workbench, text: str) -> None:
        with bench.page.expect_request("**/checks*"):
            bench.paste(text)
        # Playwright's own waiting polls at growing intervals, and this at every frame.
        bench.page.wait_for_function("() => document.getElementById('result-pane').dataset.state == 'settled'")

    def _page_edit(self, cluster: str) -> Action:
        bench = self._workbench()
        if cluster:
            bench.tab("Cluster").click()
            self._paste(bench, cluster)
            bench.page.locator("#files [role=tab]").first.click()
        return lambda: self._paste(bench, self._values())

    def _page_share(self) -> Action:
        """With the edit before it."""
        bench = self._workbench()

        def share() -> None:
            self._paste(bench, self._values())
            bench.button("Share").click()
            bench.button("Create the link").click()
            assert bench.field("The link").input_value()
            bench.page.keyboard.press("Escape")

        return share

    def _page_folder(self) -> Action:
        page = self._workbench().page
        session = page.context.new_cdp_session(page)

        def drop() -> None:
            self._releases()
            data = {"items": [], "files": [str(self.folder / "apps")], "dragOperationsMask": 1}
            with page.expect_response("**/folders*") as first:
                for step in "dragEnter", "dragOver", "drop":
                    session.send("Input.dispatchDragEvent", {"type": step, "x": 300, "y": 400, "data": data})
            assert first.value.ok
            page.wait_for_function("() => /releases: /.test(document.getElementById('folder-status').textContent)")
            expect(page.locator("#folder-releases button")).to_have_count(RELEASES)
            page.keyboard.press("Escape")

        return drop


if __name__ == "__main__":
    main()
