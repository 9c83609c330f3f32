"""A whole folder as one job, for the page: every release's verdict, and the request that opens it in the workbench."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from playground.charts.archive import pack
from playground.charts.chart import Chart
from playground.charts.locations import InGit
from playground.charts.source import Charts
from playground.cluster import release_replica
from playground.common.errors import BadRequest
from playground.evaluate import Services
from playground.report import Report
from playground.repository import checking, definitions, git_url, planning, summary
from playground.repository.narrowing import narrowed
from playground.repository.plan import FileIndex, FolderRequest, IndexedRequest, Plan
from playground.repository.running import Checked, Definitions, FolderRun, Task
from playground.request import CheckRequest, File
from playground.verdict import Verdict
from playground.web.jobs import Job


@dataclass(frozen=True)
class FolderJob:
    folder: FolderRequest = field(default_factory=FolderRequest)
    git_url: str = ""  # in place of the folder's files


@dataclass(frozen=True)
class ListedRelease:
    name: str
    verdict: Verdict | None = None  # until it is checked
    message: str = ""  # of the finding that gives the verdict
    chart: str = ""
    request: IndexedRequest | None = None  # only in the result


@dataclass(frozen=True)
class CheckedFolder:
    """While any file is `wanted`, the rest is empty: send those too, and ask again."""

    wanted: tuple[str, ...] = ()
    releases: tuple[ListedRelease, ...] = ()
    files: tuple[File, ...] = ()
    archives: dict[str, bytes] = field(default_factory=dict)  # of its own charts, by their uploads, which expire


def plan(request: FolderRequest, charts: Charts, services: Services) -> Plan:
    return planning.plan(request, services.charts, lambda chart: charts.upload(pack(chart.files)))


def check(asked: FolderJob, charts: Charts, services: Services, job: Job) -> CheckedFolder:
    archives: dict[str, bytes] = {}

    def publish(chart: Chart) -> str:
        archive = pack(chart.files)
        archives[reference := charts.upload(archive)] = archive
        return reference

    ask = partial(planning.plan, charts=services.charts, publish=publish)
    if asked.git_url:
        planned, origin = git_url.plan_of(asked.git_url, asked.folder.options, charts, ask)
    else:
        planned, origin = ask(asked.folder), None
    if planned.wanted:
        return CheckedFolder(planned.wanted)
    if not planned.releases:
        raise BadRequest(summary.NONE_FOUND)
    job.publish("releases", [ListedRelease(each.name) for each in planned.releases])
    run = FolderRun(planned, _InTurn(services, partial(job.publish, "working", None)))
    for each in run.run():
        job.publish("release", _listed(each))
    index = FileIndex()
    requests = []
    for each in run.results:
        job.publish("working", None)
        requests.append(_reopened(each, origin, charts))
    releases = [replace(_listed(each), request=index.add(own)) for each, own in zip(run.results, requests, strict=True)]
    used = {each.chart: archives[each.chart] for each in requests if each.chart in archives}
    return CheckedFolder((), tuple(releases), index.files, used)


def _reopened(checked: Checked, origin: InGit | None, charts: Charts) -> CheckRequest:
    """A chart in a repository on the network is named by its address, so that a link can publish it."""
    request, path = narrowed(checked.request, charts), checked.release.chart_path
    if not origin or path is None or path.endswith(".tgz"):
        return request
    return replace(request, chart=replace(origin, path=path).reference)


def _listed(checked: Checked) -> ListedRelease:
    report, setup = checked.report, checked.report.setup
    message = report.deciding.message if report.deciding else ""
    return ListedRelease(checked.release.name, report.verdict, message, f"{setup.chart_name} {setup.version}".strip())


@dataclass(frozen=True)
class _InTurn:
    services: Services
    tick: Callable[[], None]  # ends an abandoned job, and starts its time limit afresh

    def check(self, tasks: Sequence[Task]) -> Iterator[tuple[Task, Report]]:
        """The list shows no fixes, so none needs to be tried on a neighbour."""
        try:
            for task in (task for task in tasks if not task.neighbours):
                yield task, checking.check_release(task.request, self.services, (), with_diff=False)
        finally:
            release_replica()

    def definitions(self, tasks: Sequence[Task], kinds: tuple[str, ...]) -> Iterator[tuple[Task, Definitions]]:
        for task in tasks:
            self.tick()
            with suppress(Exception):  # its own check says why
                yield task, definitions.installed_by(task.request, self.services, kinds)
