"""A check that ends in a report whatever happens, a fault of our own included."""

import logging
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from playground import check as pipeline
from playground.common import caches, limits
from playground.common.errors import PlaygroundError, Unavailable
from playground.evaluate import Services
from playground.report import Finding, Report
from playground.request import CheckRequest

log = logging.getLogger(__name__)


def check(request: CheckRequest, services: Services) -> Report:
    return deque(stages(request, services), maxlen=1)[0]


def stages(request: CheckRequest, services: Services) -> Iterator[Report]:
    """What the last finished stage found still stands."""
    report = Report("incomplete")
    try:
        for report in pipeline.stages(request, services):
            yield report
    except Exception as crash:
        finding = Finding("not-checked", "info", str(explained(crash)), culprit="playground")
        yield replace(report, status="failed", stage="fixes", findings=(*report.findings, finding))


def explained(crash: Exception) -> PlaygroundError:
    """What to tell the user. The exception's own message is never passed on."""
    if isinstance(crash, PlaygroundError):
        return crash
    if isinstance(crash, MemoryError):
        caches.clear_all()
        return limits.WORKER_MEMORY_BYTES.exceeded()
    log.error("A request crashed.", exc_info=crash)
    return Unavailable("Chart Playground itself failed before it had finished. Its log says where.")
