"""A check that ends in a report whatever happens, a fault of our own included."""

import logging
from collections import deque
from collections.abc import Iterator, Sequence

from playground import check as checking
from playground.common import caches, limits
from playground.common.errors import PlaygroundError, Unavailable
from playground.evaluate import Services
from playground.failure import NOT_STARTED, failed
from playground.report import Report
from playground.request import CheckRequest

log = logging.getLogger(__name__)


def check(request: CheckRequest, services: Services, neighbours: Sequence[CheckRequest] | None = None) -> Report:
    return deque(_contained(checking.stages(request, services, _contained, neighbours)), maxlen=1)[0]


def stages(request: CheckRequest, services: Services) -> Iterator[Report]:
    return _contained(checking.stages(request, services, _contained))


def _contained(reports: Iterator[Report]) -> Iterator[Report]:
    """What the last finished stage found still stands."""
    report = NOT_STARTED
    try:
        for report in reports:
            yield report
    except Exception as crash:
        yield failed(explained(crash), report)


def explained(crash: Exception) -> PlaygroundError:
    """What to tell the user. The exception's own message is never passed on."""
    if isinstance(crash, PlaygroundError):
        return crash
    if isinstance(crash, MemoryError):
        caches.clear_all()
        return limits.WORKER_MEMORY_BYTES.exceeded()
    log.error("A request crashed.", exc_info=crash)
    return Unavailable("Chart Playground itself failed before it had finished. Its log says where.")
