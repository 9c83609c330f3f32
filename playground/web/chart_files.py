"""A chart's own files, for the page to edit, and the edits as a patch."""

from collections.abc import Sequence
from dataclasses import replace

from playground.common import limits
from playground.common.errors import BadRequest
from playground.evaluate import Services, evaluated
from playground.fixes.edits import git_diff
from playground.report import CHART_PREFIX
from playground.request import CheckRequest, File


def chart_file(request: CheckRequest, services: Services, name: str) -> File:
    content = evaluated(request, services).published_chart.files.get(name.removeprefix(CHART_PREFIX))
    if content is None:
        raise BadRequest(f"The chart has no file `{name}`.")
    if len(content) > limits.PASTE_BYTES.value:
        raise BadRequest(f"`{name}` is too large to edit here. {limits.PASTE_BYTES.exceeded()}")
    try:
        return File(name, content.decode())
    except UnicodeDecodeError:
        raise BadRequest(f"`{name}` is not UTF-8 text, so it cannot be edited here.") from None


def chart_patch(request: CheckRequest, services: Services, originals: Sequence[File] | None) -> str:
    """From the published chart to the request's edited files, or from `originals` if those files are the chart."""
    after = {file.name: file for file in request.chart_files}
    if originals is None:
        chart = evaluated(replace(request, chart_files=()), services).published_chart
        paths = (name.removeprefix(CHART_PREFIX) for name in after)
        originals = [chart.file(path) for path in paths if path in chart.files]
    limits.PASTE_BYTES.enforce(sum(len(file.text) for file in originals))
    before = {file.name: file for file in originals}
    return "".join(_unified_diff(name, before.get(name), after.get(name)) for name in sorted(before | after))


def _unified_diff(name: str, old: File | None, new: File | None) -> str:
    """For a file that may also be new or gone."""
    if not name.isprintable():
        raise BadRequest(f"{name!r} is no name for a chart's file.")
    _, found, hunks = git_diff(old or File(name, ""), new or File(name, "")).partition("\n@@")
    path = name.removeprefix(CHART_PREFIX) + ("\t" if " " in name else "")
    header = f"--- {f'a/{path}' if old else '/dev/null'}\n+++ {f'b/{path}' if new else '/dev/null'}"
    return header + found + hunks if found else ""
