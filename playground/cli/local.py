"""Checks in this process, with an API server of its own that ends with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playground import error_boundary
from playground.charts.access import Access
from playground.charts.source import Charts
from playground.charts.store import DiskStore
from playground.cluster import Clusters, Supervisor
from playground.common import caches
from playground.common.paths import data_dir
from playground.evaluate import Services
from playground.explore_results import Rendered
from playground.report import Report
from playground.request import CheckRequest
from playground.tools.scratch import scratch_folder


@dataclass
class Local:
    services: Services
    chart_folder: Path | None = None  # of the last check's chart, if it has one

    def check(self, request: CheckRequest) -> Report:
        report = error_boundary.check(request, self.services)
        path = Path(report.setup.chart)
        self.chart_folder = path if path.is_absolute() and path.is_dir() else None
        return report

    def rendered(self, request: CheckRequest) -> Rendered:
        from playground import explore

        return explore.rendered(request, self.services)

    def plain_values(self, request: CheckRequest) -> str:
        from playground import explore

        return explore.plain_values(request, self.services)


@contextmanager
def in_process() -> Iterator[Local]:
    caches.spare_the_collector()
    charts = Charts(DiskStore(data_dir() / "charts"), Access.from_environment(own_machine=True))
    with scratch_folder() as folder, Supervisor(folder):
        yield Local(Services(charts, Clusters(folder)))
