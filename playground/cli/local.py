"""Checks in this process, with an API server of its own that ends with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playground import error_boundary
from playground.charts.access import Access
from playground.charts.source import Charts
from playground.charts.store import DiskStore
from playground.cli import STARTED
from playground.cluster import Clusters, Supervisor
from playground.common import caches
from playground.common.paths import data_dir
from playground.evaluate import Services
from playground.explore_results import MissingFile, Rendered
from playground.report import Report, Setup
from playground.request import CheckRequest
from playground.tools.scratch import scratch_folder


@dataclass
class Local:
    services: Services

    def check(self, request: CheckRequest) -> Report:
        return error_boundary.check(request, self.services)

    def chart_folder(self, setup: Setup) -> Path | None:
        path = Path(setup.chart)
        return path if path.is_absolute() and path.is_dir() else None

    def missing_files(self, request: CheckRequest) -> list[MissingFile]:
        from playground import explore

        try:
            return explore.missing_files(request)
        except Exception as crash:
            raise error_boundary.explained(crash) from crash

    def rendered(self, request: CheckRequest) -> Rendered:
        from playground import explore

        return explore.rendered(request, self.services)

    def plain_values(self, request: CheckRequest) -> str:
        from playground import explore

        return explore.plain_values(request, self.services)


@contextmanager
def in_process() -> Iterator[Local]:
    caches.spare_the_collector()
    charts = Charts(DiskStore(data_dir() / "charts"), Access.from_environment(own_machine=True), not_before=STARTED)
    with scratch_folder() as folder, Supervisor(folder):
        yield Local(Services(charts, Clusters(folder)))
