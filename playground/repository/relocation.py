"""Gives a report's files the names by which the user's editor and git know them."""

import re
from collections.abc import Callable
from dataclasses import replace

from playground.report import CHART_PREFIX, REMOTE_PREFIX, Finding, Fix, Place, Report, Setup

Rename = Callable[[str], str]
PATCH_HEADER = re.compile(r"^--- a/(.+?)\t?\n\+\+\+ b/.+\n(?=@@ )", re.MULTILINE)


def published_path(setup: Setup, path: str) -> str:
    """For a file of a chart that has no folder here. With several charts in one report, `chart/` would not do."""
    return f"{setup.chart_name}-{setup.version}/{path}"


def relocated(report: Report, input_path: Rename, chart_path: Rename) -> Report:
    """Of one release. `chart_path` takes a path from the chart's folder."""

    def name(file: str, is_charts: bool) -> str:
        return chart_path(file.removeprefix(CHART_PREFIX)) if is_charts else input_path(file)

    def place(each: Place) -> Place:
        if each.role == "rendered" or each.file.startswith(REMOTE_PREFIX):
            return each
        is_charts = each.file.startswith(CHART_PREFIX) and each.file not in report.setup.files
        return replace(each, file=name(each.file, is_charts))

    def fix(each: Fix) -> Fix:
        def header(match: re.Match[str]) -> str:
            path = (chart_path if each.target == "chart" else input_path)(match[1])
            return f"--- a/{path}\n+++ b/{path}\n"

        edits = tuple(replace(edit, file=name(edit.file, each.target == "chart")) for edit in each.edits)
        return replace(each, edits=edits, patch=PATCH_HEADER.sub(header, each.patch))

    def finding(each: Finding) -> Finding:
        return replace(each, locations=tuple(map(place, each.locations)), fixes=tuple(map(fix, each.fixes)))

    def setup(own: Setup) -> Setup:
        return replace(own, files=tuple(map(input_path, own.files)), location=own.location and place(own.location))

    assumptions = (replace(each, location=each.location and place(each.location)) for each in report.assumptions)
    return replace(
        report, findings=tuple(map(finding, report.findings)), assumptions=tuple(assumptions), setup=setup(report.setup)
    )
