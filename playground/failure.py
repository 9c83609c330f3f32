"""The report of a check that ended early."""

from dataclasses import replace

from playground.charts.failures import RepositoryFailure
from playground.common.errors import BadRequest, LimitExceeded, PlaygroundError
from playground.report import Culprit, Finding, Report

NOT_STARTED = Report("incomplete", stage="reading")


def failed(error: PlaygroundError, so_far: Report = NOT_STARTED) -> Report:
    """What the user must mend is an error. A limit or an outage says nothing about their deployment."""
    places = (error.place,) if error.place else ()
    if isinstance(error, BadRequest) and not isinstance(error, LimitExceeded):
        finding = Finding("bad-request", "error", str(error), places, unchecked=True)
    else:
        culprit: Culprit = "repository" if isinstance(error, RepositoryFailure) else "playground"
        finding = Finding("not-checked", "info", str(error), places, culprit=culprit, unchecked=True)
    return replace(so_far, status="failed", stage="fixes", findings=(*so_far.findings, finding))
