"""Triage's jobs, in the background lane, and how they are started and followed."""

from dataclasses import dataclass
from typing import TypeVar

import msgspec
from asgiref.sync import async_to_sync

from playground.common import limits
from playground.common.errors import BadRequest, PlaygroundError
from playground.request import CheckRequest, File
from playground.sharing import links
from playground.sharing.freezing import Wish, freeze
from playground.sharing.frozen import MAIN, Frozen, thaw
from playground.triage import versions
from playground.triage.models import Event, Import, Repro, Scan, Task
from playground.web import jobs
from playground.web.api.bodies import enforce_limits
from playground.web.engine import services
from playground.web.jobs import BACKGROUND, Job, job_kind
from playground.web.problems import Refused
from playground.web.visitors import Visitor

SomeTask = TypeVar("SomeTask", bound=Task)
Request = TypeVar("Request")
STAFF = Visitor(signed_in=True)


@dataclass(frozen=True)
class Batch:
    task: int
    wishes: tuple[Wish, ...]


def start_import(reports: list[str], chart: str, version: str, publish_chart: bool) -> Import:
    files = tuple(File("report.md", text) for text in reports if text.strip())
    if not files:
        raise BadRequest("There is no report to add.")
    limits.REPORTS_PER_IMPORT.enforce(len(files))
    checks = [CheckRequest((file,), chart.strip() or None, version.strip() or None) for file in files]
    for each in checks:
        enforce_limits(each)
    task = Import.objects.create(total=len(checks))
    wishes = tuple(Wish(each, publish_chart=publish_chart) for each in checks)
    return _started(task, import_reports, Batch(task.id, wishes))


@job_kind(Batch, BACKGROUND)
def import_reports(batch: Batch, job: Job) -> None:
    task = Import.objects.get(id=batch.task)
    for wish in batch.wishes:
        task.results.append(_imported(wish, job))
        task.save(update_fields=["results"])
        job.publish("progress", len(task.results))
    Import.objects.filter(id=task.id).update(finished=True)


def _imported(wish: Wish, job: Job) -> dict[str, str]:
    try:
        return {"link": links.publish(freeze(wish, services(job.signed_in)), imported=True)[0].id}
    except PlaygroundError as error:
        return {"error": str(error)}


def start_scan(repro: Repro) -> Scan:
    if reason := why_no_scan(thaw(repro.link.frozen)):
        raise BadRequest(reason)
    running = repro.scans.filter(finished=False).first()
    if running and not settled(running).finished:
        return running
    scan = Scan.objects.create(repro=repro)
    return _started(scan, scan_versions, scan.id)


def why_no_scan(frozen: Frozen) -> str:
    if frozen.verdict not in ("error", "warning"):
        return "This repro gives no error or warning to look for."
    if MAIN not in frozen.charts or not frozen.charts[MAIN].origin:
        return "This repro's chart is from no public repository, so it has no other releases to try."
    if frozen.request["chart_files"]:
        return "This repro edits the chart's files, which would hide each release's own."
    return ""


@job_kind(int, BACKGROUND)
def scan_versions(scan_id: int, job: Job) -> None:
    scan, engine = Scan.objects.get(id=scan_id), services(signed_in=False)  # a stranger's repro gets no credentials
    itself, repro = Scan.objects.filter(id=scan_id), scan.repro
    request = msgspec.convert(links.rerun(repro.pk, thaw(repro.link.frozen)), CheckRequest)
    releases, done = versions.releases(request, engine), []
    itself.update(total=len(releases))
    for trial in versions.trials(request, releases, engine):
        done.append(trial)
        if not itself.update(results=msgspec.to_builtins(done)):
            return  # the repro has been deleted
        job.publish("progress", len(done))
    first_bad, first_fixed = versions.boundaries(done, request.version or "")
    itself.update(finished=True, first_bad=first_bad, first_fixed=first_fixed)
    summary = f"Tried {len(done)} releases. First bad: {first_bad or 'none'}. First fixed: {first_fixed or 'none'}."
    Event.objects.create(group_id=repro.group_id, text=summary)


def _started(task: SomeTask, kind: jobs.JobKind[Request], request: Request) -> SomeTask:
    try:
        task.job = kind.submit(request, STAFF)
    except PlaygroundError:
        task.delete()
        raise
    task.save(update_fields=["job"])
    return task


def settled(task: SomeTask) -> SomeTask:
    """With its error, if its job has failed or been lost."""
    if task.finished or not task.job:
        return task
    try:
        async_to_sync(jobs.latest)(task.job).result()
    except Refused as failure:
        type(task)._default_manager.filter(pk=task.pk, finished=False).update(finished=True, error=str(failure))
        task.refresh_from_db()
    except PlaygroundError:
        pass  # Redis is away, and the job may still be running
    return task
