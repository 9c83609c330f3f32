"""A link freezes one chart and its output, so it is of one release."""

from playground import verdict
from playground.combining import parts_of
from playground.report import Finding, Report
from playground.request import CheckRequest


def request_for(request: CheckRequest, report: Report, finding: Finding | None = None) -> CheckRequest:
    """Of several releases: the first with the finding, or else the worst, so that the link's verdict is the paste's."""
    return worst_part(request, report, finding)[0]


def worst_part(request: CheckRequest, report: Report, finding: Finding | None = None) -> tuple[CheckRequest, Report]:
    parts = [(own, part) for own, part in parts_of(request, report) if not finding or finding in part.findings]
    return min(parts, key=lambda pair: verdict.rank(pair[1].verdict))
