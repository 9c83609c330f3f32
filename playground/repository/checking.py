"""The check of one planned release."""

from collections.abc import Sequence
from dataclasses import replace

from playground import error_boundary
from playground.evaluate import Services
from playground.report import Report
from playground.request import CheckRequest


def check_release(
    request: CheckRequest, services: Services, neighbours: Sequence[CheckRequest], with_diff: bool
) -> Report:
    """Without a diff, it is compared with itself, which spares the render of the chart's defaults."""
    if with_diff or request.upgrade_from or request.upgrade_from_version or request.upgrade_from_values is not None:
        return error_boundary.check(request, services, neighbours)
    report = error_boundary.check(replace(request, compare_values=request.inputs), services, neighbours)
    return replace(report, diff=(), compared="", unchanged=(*report.unchanged, *(each.object for each in report.diff)))
