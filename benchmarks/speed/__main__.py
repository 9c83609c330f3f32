"""python -m benchmarks.speed FOLDER_OF_CHARTS"""

import os
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, TextIO

import click
import yaml

from benchmarks.footprint import kibibytes
from benchmarks.mutation.bench import Bench, dumped
from benchmarks.speed.by_hand import Terminal, terminal
from benchmarks.speed.page import paints
from benchmarks.speed.subjects import KubeObject, as_terraform, long_values, object_of, with_typos
from benchmarks.speed.timing import heading, medians, row
from playground.cli.standalone import in_process
from playground.common.values import Tree
from tests.support.stack import COMMAND, Stack, running_stack

PARTS = ("verdict", "fixes", "typos", "doors", "page", "throughput")
LONG_FILE_LINES, THROUGHPUT_SECONDS, CLIENTS = 113, 15, 4
TYPOS = (0, 1, 19)
_namespaces = count()


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--runs", default=15, help="Timed runs behind each median.")
@click.option("--cases", type=click.Path(exists=True, path_type=Path), help="Faulty cases on those charts.")
@click.option(
    "--long", "long_chart", default="", help="The chart, by folder name, to give a long values file with typos."
)
@click.option("--values", type=click.File(), multiple=True, help="A long file for it, in place of a generated one.")
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
def main(
    folder: Path, runs: int, cases: Path | None, long_chart: str, values: tuple[TextIO, ...], parts: tuple[str, ...]
) -> None:
    """Times each chart in FOLDER, and prints Markdown tables. Every request is a fresh edit."""
    folder = folder.absolute()
    with in_process() as local:
        benches = {path.parent.name: Bench(local.services, path.parent) for path in sorted(folder.glob("*/Chart.yaml"))}
        subjects = {name: object_of(bench) for name, bench in benches.items()}
        longs = [yaml.safe_load(file) for file in values]
        longs += [long_values(benches[long_chart], LONG_FILE_LINES)] if long_chart and not longs else []
    smallest = min(subjects.values(), key=lambda each: sum(file.stat().st_size for file in each.chart.rglob("*")))
    with tempfile.TemporaryDirectory() as scratch:
        with terminal(Path(scratch)) as hand, running_stack(Path(tempfile.mkdtemp(dir=scratch))) as stack:
            race = Race(stack, hand, runs)
            if "doors" in parts:
                race.doors(smallest)
            if "verdict" in parts:
                race.verdicts(list(subjects.values()))
            if "fixes" in parts:
                heading(
                    "Edit to causes and proven fixes", "input", "one render", "allowed", "an edit", "nothing cached"
                )
                for case in sorted(cases.rglob("case.yaml")) if cases else ():
                    race.case(case, subjects)
            for long in longs if "typos" in parts else ():
                title = f"Typos in {dumped(long).count(chr(10))} lines on {long_chart}"
                heading(title, "typos", "one render", "an edit", "nothing cached", "in renders")
                for typos in TYPOS:
                    race.typos(subjects[long_chart], long, typos)
            if "page" in parts:
                paints(stack, list(subjects.values()), runs // 2)
        if "throughput" in parts:
            _throughput(smallest, Path(scratch))


@dataclass(frozen=True)
class Race:
    stack: Stack
    hand: Terminal
    runs: int

    def post(self, body: dict[str, Any], wait: str = "verdict") -> None:
        """The report is read in full, but decoding it is the client's own business."""
        response = self.stack.http.post("/api/v1/checks", params={"wait": wait}, json=body)
        assert response.status_code == 200 and b'"status":"failed"' not in response.content[:30], response.text[:500]

    def edit(self, subject: KubeObject, wait: str = "verdict", base: Tree | None = None) -> None:
        self.post(subject.body(self.stack, dumped(subject.fresh_values(base))), wait)

    def verdicts(self, subjects: list[KubeObject]) -> None:
        heading("Edit to diff and verdict", "chart", "one render", "by hand", "playground", "times faster")
        gains = [self._verdict(subject) for subject in subjects]
        row(["geometric mean", "", "", "", f"{statistics.geometric_mean(gains):.1f}"])

    def case(self, file: Path, subjects: dict[str, KubeObject]) -> None:
        case = yaml.safe_load(file.read_text())
        subject = subjects[case["real_chart"]]
        inputs = [{"name": name, "text": file.with_name(name).read_text()} for name in case["inputs"]]
        options = {"release": "demo", "deployer": case["deployer"], "kube_version": case["kube"]}

        def edit() -> None:
            body = subject.body(self.stack, dumped(subject.fresh_values()), "edit.yaml")
            self.post(body | options | {"inputs": inputs + body["inputs"]}, "fixes")

        def first_check() -> None:
            # Another namespace changes every object, so nothing that was rendered before can be used again.
            unseen = {"inputs": inputs, "namespace": f"edit-{next(_namespaces)}"}
            self.post(subject.body(self.stack, "") | options | unseen, "fixes")

        values = dumped(subject.needed)
        render, *product = medians(self.runs // 2, lambda: self.hand.render(subject.chart, values), edit, first_check)
        row([file.parent.name, render, max(10 * render, 1000.0), *product])

    def typos(self, subject: KubeObject, correct: Tree, count: int) -> None:
        values = with_typos(correct, count)

        def first_check() -> None:
            self.post(subject.body(self.stack, dumped(values)) | {"namespace": f"edit-{next(_namespaces)}"}, "fixes")

        render, edit, first = medians(
            self.runs // 2,
            lambda: self.hand.render(subject.chart, dumped(subject.fresh_values(values))),
            lambda: self.edit(subject, "fixes", values),
            first_check,
        )
        row([count, render, edit, first, f"{first / render:.1f}"])

    def doors(self, subject: KubeObject) -> None:
        stack, file = self.stack, self.hand.folder / "values.yaml"
        same = subject.body(stack, dumped(subject.fresh_values()))
        link = stack.http.post("/api/v1/links", json={"check": same, "publish_chart": True}).json()["id"]
        memory = sum(map(kibibytes, [stack.process.pid, *stack.processes()])) / 1024

        def command(*options: str) -> None:
            file.write_text(dumped(subject.fresh_values()))
            arguments = [*COMMAND, "check", "--chart", str(subject.chart), *options, str(file)]
            subprocess.run(arguments, env=stack.environment, check=True, capture_output=True)

        actions = {
            "one render": lambda: self.hand.render(subject.chart, dumped(subject.needed)),
            "an edit in YAML": lambda: self.edit(subject),
            "the same edit in Terraform": lambda: self.post(
                subject.body(stack, as_terraform(subject.fresh_values()), "main.tf")
            ),
            "a repeated check": lambda: self.post(same),
            "a shared link": lambda: stack.http.get(f"/s/{link}").raise_for_status(),
            "an edit, with causes and fixes": lambda: self.edit(subject, "fixes"),
            "the same by `check --server`": lambda: command("--server", stack.url),
        }
        heading(f"Other ways in, on {subject.chart.name}", "what", "ms")
        for cells in zip(actions, medians(self.runs, *actions.values()), strict=True):
            row(cells)
        row(["`check` alone", *medians(3, command)])
        click.echo(f"\nIdle with one API server: {memory:.0f} MB")

    def _verdict(self, subject: KubeObject) -> float:
        render, hand, product = medians(
            self.runs,
            lambda: self.hand.render(subject.chart, dumped(subject.fresh_values())),
            lambda: self.hand.edit(subject.chart, dumped(subject.needed), dumped(subject.fresh_values())),
            lambda: self.edit(subject),
        )
        row([subject.chart.name, render, hand, product, f"{hand / product:.1f}"])
        return hand / product


def _throughput(subject: KubeObject, scratch: Path) -> None:
    title = f"Checks a second on {subject.chart.name}, {os.cpu_count()} cores"
    heading(title, "worker processes", "checks a second", "cores busy, %")
    for processes in (1, 2):
        with running_stack(Path(tempfile.mkdtemp(dir=scratch)), "serve", f"--processes={processes}") as stack:
            race = Race(stack, Terminal(scratch), 0)
            race.edit(subject)

            def client(_: int, race: Race = race) -> int:
                end = time.monotonic() + THROUGHPUT_SECONDS
                return sum(race.edit(subject) is None for _ in iter(lambda: time.monotonic() < end, False))

            idle = _idle_seconds()
            with ThreadPoolExecutor(CLIENTS) as pool:
                rate = sum(pool.map(client, range(CLIENTS))) / THROUGHPUT_SECONDS
            row([processes, rate, 100 - 100 * (_idle_seconds() - idle) / THROUGHPUT_SECONDS])


def _idle_seconds() -> float:
    """Of the average core, since the machine started."""
    return float(Path("/proc/uptime").read_text().split()[1]) / (os.cpu_count() or 1)


if __name__ == "__main__":
    main()
