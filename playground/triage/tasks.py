"""Triage's jobs, in the background lane. Each keeps its progress in the database, so an interrupted one is resumed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import msgspec
from celery.signals import worker_ready
from django.db import transaction
from django.db.models import F, QuerySet
from django.dispatch import receiver

from playground import error_boundary
from playground.common import limits
from playground.common.errors import BadRequest, PlaygroundError
from playground.request import CheckRequest, File
from playground.sharing import links
from playground.sharing.freezing import Wish, freeze
from playground.sharing.frozen import MAIN, Draft, Frozen, thaw
from playground.triage import batches, versions
from playground.triage.batches import Batch
from playground.triage.models import Event, Import, Repro, Scan, Task
from playground.web import jobs
from playground.web.api.bodies import enforce_limits
from playground.web.engine import services
from playground.web.expiry import sweeping
from playground.web.jobs import BACKGROUND, Job, job_kind
from playground.web.visitors import Visitor

SomeTask = TypeVar("SomeTask", bound=Task)
STAFF = Visitor(signed_in=True)
MOST_ATTEMPTS = 3  # what stops the worker every time must not be tried for ever
KEEPS_STOPPING = f"The worker stopped {MOST_ATTEMPTS} times while it ran this."


def start_import(reports: list[str], chart: str, version: str, publish_chart: bool) -> Import:
    batch = Batch(tuple(text for text in reports if text.strip()), chart.strip(), version.strip(), publish_chart)
    if not batch.reports:
        raise BadRequest("There is no report to add.")
    limits.REPORTS_PER_IMPORT.enforce(len(batch.reports))
    for text in batch.reports:
        enforce_limits(CheckRequest((File(batches.FILE_NAME, text),), batch.chart, batch.version))
    with transaction.atomic():
        task = Import.objects.create(total=len(batch.reports))
        batches.keep(task.id, batch)
    return resumed(task)


@job_kind(int, BACKGROUND)
def import_reports(import_id: int, job: Job) -> None:
    itself = Import.objects.filter(id=import_id)
    with _finishing(itself):
        batch = batches.kept(import_id)
        while len((task := itself.get()).results) < task.total:
            outcome = _frozen(batch, task, job)
            with transaction.atomic():
                # A job that was given up for lost may still be running beside its successor.
                if itself.select_for_update().get().results == task.results:
                    itself.update(results=[*task.results, _published(outcome)], attempts=0)
            job.publish("progress", len(task.results) + 1)
    batches.forget(import_id)


def _frozen(batch: Batch, task: Import, job: Job) -> Draft | str:
    """The next report, or why it cannot be added. One report's failure never stops the others."""
    engine = services(job.signed_in)
    try:
        _count_attempt(task)
        request = batch.request_for(batch.reports[len(task.results)], engine.charts)
        return freeze(Wish(request, publish_chart=batch.publish_chart), engine)
    except Exception as failure:
        return str(error_boundary.explained(failure))


def _published(outcome: Draft | str) -> dict[str, str]:
    if isinstance(outcome, str):
        return {"error": outcome}
    try:
        return {"link": links.publish(outcome, imported=True)[0].id}
    except PlaygroundError as error:
        return {"error": str(error)}


def start_scan(repro: Repro, author: str) -> Scan:
    if reason := why_no_scan(thaw(repro.link.frozen)):
        raise BadRequest(reason)
    if not (scan := repro.scans.filter(finished=False).first()):
        scan = Scan.objects.create(repro=repro)
        Event.objects.create(group_id=repro.group_id, author=author, text="Asked which versions have it.")
    return resumed(scan)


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
    with _finishing(itself):
        _count_attempt(scan)
        request = msgspec.convert(links.rerun(repro.pk, thaw(repro.link.frozen)), CheckRequest)
        releases = versions.releases(request, engine)
        done: list[versions.Trial] = []
        itself.update(total=len(releases))
        for trial in versions.trials(request, releases, engine):
            done = sorted([*done, trial], key=lambda each: releases.index(each.version))
            if not itself.update(results=msgspec.to_builtins(done)):
                return  # the repro has been deleted
            job.publish("progress", len(done))
        first_bad, first_fixed = versions.boundaries(done, request.version or "")
        itself.update(first_bad=first_bad, first_fixed=first_fixed)
        tried = f"Tried {len(done)} of {len(releases)} releases."
        summary = f"{tried} First bad: {first_bad or 'none'}. First fixed: {first_fixed or 'none'}."
        repro.refresh_from_db(fields=["group"])  # staff may have moved it meanwhile
        Event.objects.create(group_id=repro.group_id, text=summary)


def _count_attempt(task: Task) -> None:
    if task.attempts >= MOST_ATTEMPTS:
        raise BadRequest(KEEPS_STOPPING)
    type(task)._default_manager.filter(pk=task.pk).update(attempts=F("attempts") + 1)


@contextmanager
def _finishing(task: QuerySet[Any]) -> Iterator[None]:
    """Any other end than success or a refusal is an interruption, and leaves the task to be resumed."""
    try:
        yield
    except PlaygroundError as error:
        task.filter(finished=False).update(finished=True, error=str(error))
    else:
        task.update(finished=True)


def resumed(task: SomeTask) -> SomeTask:
    """Gives an unfinished task a job, unless its last one still waits or runs."""
    with suppress(PlaygroundError):  # Redis is away or full: the next look tries again
        if not task.finished and not jobs.is_alive(task.job):
            jobs.abandon(task.job)
            job = (scan_versions if isinstance(task, Scan) else import_reports).submit(task.pk, STAFF)
            if not type(task)._default_manager.filter(pk=task.pk, job=task.job, finished=False).update(job=job):
                jobs.abandon(job)
    return task


@worker_ready.connect
@receiver(sweeping)
def resume_all(**_: Any) -> None:
    for model in (Import, Scan):
        for task in model.objects.filter(finished=False):
            resumed(task)
