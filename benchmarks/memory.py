"""One process's memory while a chart is edited without end: `python -m benchmarks.memory FOLDER_OF_CHARTS`."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

import click

from benchmarks.footprint import megabytes
from benchmarks.mutation.bench import Bench
from benchmarks.speed.subjects import object_of
from playground.cli.standalone import in_process

READINGS = 4


def readings(chart: Path, edits: int) -> list[int]:
    with in_process() as local:
        bench, found = Bench(local.services, chart), []
        subject = object_of(bench)
        for _ in range(READINGS):
            for _ in range(edits // READINGS):
                assert local.check(bench.request(subject.fresh_values())).diff
            found.append(megabytes(os.getpid()))
        return found


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", default="", help="Only the charts whose name holds this.")
@click.option("--edits", default=800, show_default=True)
def main(folder: Path, only: str, edits: int) -> None:
    charts = sorted(path.parent for path in folder.glob("*/Chart.yaml") if only in path.parent.name)
    click.echo("| chart | MiB after each quarter of the edits |\n| --- | --- |")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for chart, found in zip(charts, pool.map(readings, charts, repeat(edits)), strict=True):
            click.echo(f"| {chart.name} | {', '.join(map(str, found))} |")


if __name__ == "__main__":
    main()
