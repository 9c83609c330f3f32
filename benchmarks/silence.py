"""python -m benchmarks.silence FOLDER_OF_CHARTS"""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click

from benchmarks.mutation.bench import Bench
from playground.check import check
from playground.cli.standalone import in_process
from playground.request import CheckRequest, File


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", default="", help="Only the charts whose name holds this.")
def main(folder: Path, only: str) -> None:
    """Checks each chart in FOLDER with the values that its own authors hold correct, and lists every alarm."""
    click.echo("| chart | inputs | errors | warnings | slowest, s |\n" + "| --- " * 5 + "|")
    with in_process() as local:
        for chart in sorted(path.parent for path in folder.glob("*/Chart.yaml") if only in path.parent.name):
            severities, seconds = [], []
            for name, request in _requests(Bench(local.services, chart)):
                start = time.perf_counter()
                report = check(request, local.services)
                seconds.append(time.perf_counter() - start)
                for finding in report.findings:
                    severities.append(finding.severity)
                    if finding.severity != "info" or report.status == "failed":
                        click.echo(f"{chart.name}, {name}: {finding.rule}: {finding.message}", err=True)
            counts = f"{len(seconds)} | {severities.count('error')} | {severities.count('warning')}"
            click.echo(f"| {chart.name} | {counts} | {max(seconds):.1f} |")


def _requests(bench: Bench) -> Iterator[tuple[str, CheckRequest]]:
    plain = bench.request({})
    yield "no values", plain
    for path in [bench.chart / "values.yaml", *sorted(bench.chart.glob("ci/*.yaml"))]:
        name = str(path.relative_to(bench.chart))
        yield name, replace(plain, inputs=(File(f"own/{name}", path.read_text()), *plain.inputs))


if __name__ == "__main__":
    main()
