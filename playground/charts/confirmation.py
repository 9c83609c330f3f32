"""When a repository last confirmed our copy of a chart. Any version can be published again with other content."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from playground.charts.chart import Chart


@dataclass(frozen=True)
class Confirmation:
    time: float
    is_overdue: bool = False  # the repository has been asked since, and did not answer


# Apart from the chart, which is immutable and outlives many confirmations.
_latest: WeakKeyDictionary[Chart, Confirmation] = WeakKeyDictionary()


def note(chart: Chart, confirmation: Confirmation) -> None:
    _latest[chart] = confirmation


def of(chart: Chart) -> Confirmation | None:
    """None if no part of it came from a repository."""
    return _latest.get(chart)
