"""Checks in this process."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from playground import error_boundary
from playground.charts.access import Access
from playground.charts.archive import pack
from playground.charts.chart import Chart
from playground.charts.source import Charts
from playground.charts.store import DiskStore
from playground.cli import STARTED
from playground.cli.checker import Direct, Lane
from playground.cluster import Clusters, release_replica
from playground.common import caches, limits
from playground.common.paths import data_dir
from playground.evaluate import Services
from playground.explore_results import MissingFile, Rendered
from playground.report import Report, Setup
from playground.repository.checking import check_release
from playground.repository.plan import FolderRequest, Plan
from playground.request import CheckRequest, File

if TYPE_CHECKING:
    from playground.cli.processes import ProcessLane

NEEDS_PRIVATE_SERVER = re.compile("ValidatingAdmissionPolicy|LimitRange|ResourceQuota")
MOST_PROCESSES, TASKS_PER_PROCESS = 8, 6  # a process takes as long to start as a few checks


@dataclass
class Local:
    services: Services
    scratch: Path
    _processes: list["ProcessLane"] = field(default_factory=list)

    def check(self, request: CheckRequest) -> Report:
        return error_boundary.check(request, self.services)

    def chart_folder(self, setup: Setup) -> Path | None:
        path = Path(setup.chart)
        return path if path.is_absolute() and path.is_dir() else None

    def missing_files(self, request: CheckRequest) -> list[MissingFile]:
        from playground import explore

        try:
            return explore.missing_files(request, self.services)
        except Exception as crash:
            raise error_boundary.explained(crash) from crash

    def rendered(self, request: CheckRequest) -> Rendered:
        from playground import explore

        return explore.rendered(request, self.services, with_notes=False)  # which would take another render

    def plain_values(self, request: CheckRequest) -> str:
        from playground import explore

        return explore.plain_values(request, self.services)

    def plan(self, request: FolderRequest) -> Plan:
        from playground.repository import planning

        try:
            return planning.plan(request, self.services.charts, self._publish)
        except Exception as crash:
            raise error_boundary.explained(crash) from crash

    def check_among(self, request: CheckRequest, neighbours: Sequence[CheckRequest], with_diff: bool) -> Report:
        return check_release(request, self.services, neighbours, with_diff)

    def definitions(self, request: CheckRequest, kinds: tuple[str, ...]) -> list[tuple[str, File]]:
        from playground.repository.definitions import installed_by

        try:
            return installed_by(request, self.services, kinds)
        except Exception as crash:
            raise error_boundary.explained(crash) from crash

    def lanes(self, requests: Sequence[CheckRequest]) -> list[Lane]:
        from playground.cli.processes import ProcessLane

        count = min(len(os.sched_getaffinity(0)), MOST_PROCESSES, 1 + len(requests) // TASKS_PER_PROCESS)
        if any(NEEDS_PRIVATE_SERVER.search(file.text) for file in {file for each in requests for file in each.cluster}):
            count = min(count, max(limits.ADMISSION_SERVERS.value, 1))  # each lane keeps one
        while len(self._processes) < count - 1:
            self._processes.append(ProcessLane(partial(client_of, self.scratch, STARTED)))
        return [Direct(self), *self._processes[: count - 1]]

    def rest(self) -> None:
        release_replica()

    def close(self) -> None:
        for each in self._processes:
            each.stop()

    def _publish(self, chart: Chart) -> str:
        """A copy, since the chart of a base is on no disk, and since every process must see the same one."""
        path = self.scratch / f"{chart.digest}.tgz"
        if not path.exists():
            archive = pack(chart.files, compress=False)
            path.write_bytes(archive if len(archive) <= limits.ARCHIVE_BYTES.value else pack(chart.files))
        return str(path)


def client_of(folder: Path, started: float) -> Local:
    """A client of the supervisor that runs on the folder."""
    caches.spare_the_collector(is_brief=True)
    charts = Charts(DiskStore(data_dir() / "charts"), Access.from_environment(own_machine=True), not_before=started)
    return Local(Services(charts, Clusters(folder)), folder)
