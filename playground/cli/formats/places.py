"""Where a finding lies among the user's own files."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from playground.cli.options import STDIN
from playground.report import Finding, Place, Report, Setup
from playground.repository.relocation import published_path, relocated


def with_real_paths(report: Report, chart_folder: Callable[[Setup], Path | None]) -> Report:
    """Of files that were given one by one. A folder's report has them already."""

    def located(finding: Finding) -> Finding:
        folder = chart_folder(setup := report.setup_of(finding))
        in_chart = (lambda file: os.path.relpath(folder / file)) if folder else partial(published_path, setup)
        return relocated(replace(report, findings=(finding,), setup=setup), _from_here, in_chart).findings[0]

    return replace(report, findings=tuple(map(located, report.findings)))


def own_places(report: Report, finding: Finding) -> list[Place]:
    """The most useful first. What has no line of its own, such as a published chart's bug, lies at its release."""
    return [place for place in finding.locations if is_own(place)] or list(_of_release(report.setup_of(finding)))[:1]


def is_own(place: Place) -> bool:
    return place.role != "rendered" and place.file != STDIN and os.path.isfile(place.file)  # noqa: PTH113, never raises


def _of_release(setup: Setup) -> Iterator[Place]:
    if setup.location:
        yield from filter(is_own, [replace(setup.location, end_line=setup.location.line, end_column=1, column=1)])
    metadata = [os.path.relpath(Path(setup.chart, "Chart.yaml"))] if setup.chart.startswith("/") else []
    yield from filter(is_own, (Place(_from_here(name), 1, 1) for name in (*setup.files, *metadata)))


def _from_here(name: str) -> str:
    return name if name == STDIN else os.path.relpath(name)
