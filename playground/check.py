"""A check of all that a request deploys: each release goes through the pipeline, and one report covers them."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import get_args

from playground import pipeline
from playground.cluster import release_replica
from playground.combining import combined, only_one_checked
from playground.common import caches, limits
from playground.common.errors import PlaygroundError
from playground.common.masking import masked
from playground.evaluate import Run, Services
from playground.failure import failed
from playground.fixes.shared_lines import Neighbour, without_harmful_fixes
from playground.inputs import read_release, resources_in, with_remote_bases
from playground.inputs.several import release_requests, with_own_files
from playground.report import Report, Stage
from playground.request import CheckRequest
from playground.silencing import with_silenced

Boundary = Callable[[Iterator[Report]], Iterator[Report]]
STAGES: tuple[Stage, ...] = get_args(Stage)
SHARE_OF_TIME = 2 / 3  # of a check's limit, so that the step which starts last can end before the worker is stopped
PROGRESS_SECONDS = 2


def check(request: CheckRequest, services: Services) -> Report:
    return deque(stages(request, services), maxlen=1)[0]


def stages(
    request: CheckRequest,
    services: Services,
    boundary: Boundary = iter,
    neighbours: Sequence[CheckRequest] | None = None,
) -> Iterator[Report]:
    """A report as each stage ends. The last has the stage `fixes`. Each of several releases runs in `boundary`.

    With `neighbours`, the request is one release of a folder, and they are the others that its fixes may bear on.
    A private API server that it needed is then left for the next, until `release_replica`.
    """
    caches.count_check()
    run, deadline = Run(services), time.monotonic() + SHARE_OF_TIME * limits.CHECK_SECONDS.value
    try:
        request = with_remote_bases(request, services.charts)
        if neighbours is not None:
            reports = _among(request, neighbours, run, deadline)
        elif len(resources_in(request)) < 2:
            reports = _stages_of_one(request, run)
        elif request.resource:
            reports = _one_of_several(request, run, deadline)
        else:
            reports = _side_by_side(request, requests_in(request, services), run, boundary, deadline)
        yield from (masked(report, run.secrets) for report in reports)
    except PlaygroundError as error:
        yield masked(failed(error), run.secrets)
    finally:
        if neighbours is None:
            release_replica()


def requests_in(request: CheckRequest, services: Services) -> list[CheckRequest]:
    """One for each release."""

    def given_chart() -> str:
        with suppress(PlaygroundError):
            return Run(services).evaluate(request).chart.name
        return ""

    return release_requests(with_remote_bases(request, services.charts), given_chart)


def _stages_of_one(request: CheckRequest, run: Run) -> Iterator[Report]:
    return (with_silenced(report, request.inputs) for report in pipeline.stages(request, run))


def _among(request: CheckRequest, others: Sequence[CheckRequest], run: Run, deadline: float) -> Iterator[Report]:
    neighbours = [Neighbour(each, run.sibling()) for each in others]
    return (without_harmful_fixes(report, neighbours, deadline) for report in _stages_of_one(request, run))


def _one_of_several(request: CheckRequest, run: Run, deadline: float) -> Iterator[Report]:
    release = read_release(request)
    others = requests_in(replace(request, resource=release.resource), run.services)
    others = [each for each in others if each.resource != release.resource]
    for report in _among(with_own_files(request), others, run, deadline):
        notes = (only_one_checked(report.setup), *report.assumptions) if report.setup.resource else report.assumptions
        yield replace(report, assumptions=notes)


def _side_by_side(
    whole: CheckRequest, requests: Sequence[CheckRequest], run: Run, boundary: Boundary, deadline: float
) -> Iterator[Report]:
    """Every release finishes a stage before any starts the next, so that all verdicts come before the slow fixes."""
    running = [boundary(_stages_of_one(request, run.sibling())) for request in requests]
    reports = [next(each) for each in running]

    def so_far() -> Report:
        """With no fix yet, since none is known to leave the other releases unharmed."""
        return combined(whole, list(zip(requests, map(_without_fixes, reports), strict=True)))

    told = time.monotonic()
    for stage in STAGES:
        for index, steps in enumerate(running):
            while STAGES.index(reports[index].stage) < STAGES.index(stage):
                is_late = time.monotonic() > deadline
                reports[index] = failed(limits.CHECK_SECONDS.exceeded(), reports[index]) if is_late else next(steps)
            if time.monotonic() - told > PROGRESS_SECONDS and (report := so_far()).stage != "fixes":
                yield report  # also the moment at which an abandoned check ends
                told = time.monotonic()
        if stage != "fixes" and (report := so_far()).stage == stage:
            yield report

    neighbours = [
        Neighbour(request, run.sibling(), frozenset(fix.edits for each in report.findings for fix in each.fixes))
        for request, report in zip(requests, reports, strict=True)
    ]
    for index, report in enumerate(reports):
        reports[index] = without_harmful_fixes(report, neighbours[:index] + neighbours[index + 1 :], deadline)
    yield combined(whole, list(zip(requests, reports, strict=True)))


def _without_fixes(report: Report) -> Report:
    return replace(report, findings=tuple(replace(each, fixes=(), ambiguous=False) for each in report.findings))
