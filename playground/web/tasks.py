"""The jobs that the API hands to workers."""

import time
from dataclasses import replace
from datetime import datetime

import msgspec

from playground import error_boundary, explore, explore_results, tracing, tracing_results
from playground.charts import uploads
from playground.charts.reference import FRESH_SECONDS
from playground.cluster import release_replica
from playground.report import Report
from playground.repository import checking, definitions
from playground.repository.plan import DefinitionsQuestion, FolderRequest, Plan, ReleaseCheck
from playground.request import CheckRequest, File
from playground.tools import programs, sandbox
from playground.web import chart_files, folders, grid, pasted
from playground.web.engine import charts, services
from playground.web.jobs import BACKGROUND, Job, job_kind
from playground.web.questions import (
    AboutChartEdits,
    AboutChartFile,
    AboutCheck,
    AboutInputLine,
    AboutOutput,
    AboutRenderedLine,
)

REUSE_SECONDS = 60  # short, because "the newest version" and a git branch move


@job_kind(CheckRequest)
def check_in_stages(request: CheckRequest, job: Job) -> Report:
    for report in error_boundary.stages(request, services(job.signed_in)):
        if report.stage != "fixes":
            job.publish("stage", report)
    return _reusable(report, request, job)


@job_kind(CheckRequest)
def check_to_verdict(request: CheckRequest, job: Job) -> Report:
    for report in error_boundary.stages(request, services(job.signed_in)):
        if report.stage == "verdict":
            break
    return _reusable(report, request, job)


@job_kind(CheckRequest)
def check_to_fixes(request: CheckRequest, job: Job) -> Report:
    return _reusable(error_boundary.check(request, services(job.signed_in)), request, job)


def _reusable(report: Report, request: CheckRequest, job: Job) -> Report:
    """Never a failure or a chart that was not found, and no longer than its uploads and its charts' copies last."""
    setups = [each.setup for each in report.releases] or [report.setup]
    if report.status == "failed":
        job.outcome = "failed"
    elif all(setup.digest for setup in setups) and not any(each.culprit == "repository" for each in report.findings):
        used = uploads.REFERENCE.finditer(msgspec.json.encode(request).decode())
        ends = [uploads.expiry(match[0]) for match in used]
        ends += [
            datetime.fromisoformat(each.confirmed).timestamp() + FRESH_SECONDS for each in setups if each.confirmed
        ]
        job.reuse_seconds = int(max(min([REUSE_SECONDS, *(end - time.time() for end in ends)]), 0))
    return report


@job_kind(str)
def probe(_: str, job: Job) -> bool:
    return sandbox.run(programs.helm("3"), ["version"], {}).status == 0


@job_kind(CheckRequest, BACKGROUND)
def fill_grid(request: CheckRequest, job: Job) -> grid.Grid:
    empty, cells = grid.empty(), []
    job.publish("grid", empty)
    for cell in grid.cells(empty, request, services(job.signed_in)):
        cells.append(cell)
        job.publish("cell", cell)
    return replace(empty, cells=tuple(cells))


@job_kind(folders.FolderJob, BACKGROUND)
def check_folder(asked: folders.FolderJob, job: Job) -> folders.CheckedFolder:
    return folders.check(asked, charts(job.signed_in), services(job.signed_in), job)


@job_kind(FolderRequest)
def plan_folder(request: FolderRequest, job: Job) -> Plan:
    return folders.plan(request, charts(job.signed_in), services(job.signed_in))


@job_kind(ReleaseCheck)
def check_release(asked: ReleaseCheck, job: Job) -> Report:
    request, *neighbours = asked.requests
    try:
        return checking.check_release(request, services(job.signed_in), neighbours, asked.diff)
    finally:
        release_replica()  # there are few, and other clients may be waiting for one


@job_kind(DefinitionsQuestion)
def installed_definitions(asked: DefinitionsQuestion, job: Job) -> list[tuple[str, File]]:
    return definitions.installed_by(asked.check, services(job.signed_in), asked.kinds)


@job_kind(AboutOutput)
def rendered(about: AboutOutput, job: Job) -> explore_results.Rendered:
    return explore.rendered(about.check, services(job.signed_in), about.notes)


@job_kind(AboutRenderedLine)
def line_origin(about: AboutRenderedLine, job: Job) -> tracing_results.LineOrigin:
    return tracing.line_origin(about.check, services(job.signed_in), about.object, about.line, about.side)


@job_kind(AboutInputLine)
def value_reach(about: AboutInputLine, job: Job) -> tracing_results.ValueReach:
    return tracing.value_reach(about.check, services(job.signed_in), about.file, about.line)


@job_kind(AboutCheck)
def merged_values(about: AboutCheck, job: Job) -> list[explore_results.MergedValue]:
    return explore.merged_values(about.check, services(job.signed_in))


@job_kind(AboutCheck)
def chart_contents(about: AboutCheck, job: Job) -> explore_results.ChartContents:
    return explore.chart_contents(about.check, services(job.signed_in))


@job_kind(AboutChartFile)
def chart_file(about: AboutChartFile, job: Job) -> File:
    return chart_files.chart_file(about.check, services(job.signed_in), about.name)


@job_kind(AboutChartEdits)
def chart_patch(about: AboutChartEdits, job: Job) -> str:
    return chart_files.chart_patch(about.check, services(job.signed_in), about.originals)


@job_kind(AboutCheck)
def pasted_options(about: AboutCheck, job: Job) -> list[pasted.PastedOption]:
    return pasted.pasted_options(about.check, services(job.signed_in))


@job_kind(AboutCheck)
def chart_versions(about: AboutCheck, job: Job) -> list[str]:
    return explore.chart_versions(about.check, services(job.signed_in))


@job_kind(AboutCheck)
def missing_files(about: AboutCheck, job: Job) -> list[explore_results.MissingFile]:
    return explore.missing_files(about.check, services(job.signed_in))


@job_kind(AboutCheck)
def plain_values(about: AboutCheck, job: Job) -> str:
    return explore.plain_values(about.check, services(job.signed_in))
