"""The pipeline: paste -> inputs -> charts -> render -> manifests -> cluster -> rules -> fixes -> report."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

from playground.common import caches
from playground.common.errors import BadRequest, LimitExceeded, PlaygroundError
from playground.common.masking import masked
from playground.diagnosis.baseline import baseline, start_baseline
from playground.diagnosis.reproduction import reproduction
from playground.diagnosis.stand_ins import with_fitted_stand_ins
from playground.evaluate import Evaluation, Run, Services
from playground.fixes.findings import Findings
from playground.render.comparison import differences
from playground.report import RENDERED_PREFIX, Assumption, Finding, Report, Setup, Stage
from playground.request import CheckRequest


def check(request: CheckRequest, services: Services) -> Report:
    return deque(stages(request, services), maxlen=1)[0]


def stages(request: CheckRequest, services: Services) -> Iterator[Report]:
    """A report as each stage ends. The last has the stage `fixes`, whatever went wrong."""
    caches.count_check()
    report, run = Report("incomplete"), Run(services)
    try:
        for report in _stages(run.evaluate(request)):
            yield masked(report, run.secrets)
    except PlaygroundError as error:
        failed = replace(report, status="failed", stage="fixes", findings=_with_failure(report.findings, error))
        yield masked(failed, run.secrets)


def _stages(evaluation: Evaluation) -> Iterator[Report]:
    release = evaluation.release
    report = Report("incomplete", setup=_asked(evaluation), assumptions=release.assumptions)
    if not evaluation.input_errors:
        evaluation.run.services.clusters.warm(release.kube_version)
        yield replace(report, stage="reading")
        report = replace(report, setup=_with_chart(report.setup, evaluation))
        yield replace(report, stage="fetching")
        start_baseline(evaluation)
        evaluation = with_fitted_stand_ins(evaluation)
        report = _with_cluster(replace(report, assumptions=evaluation.release.assumptions), evaluation)
        if evaluation.render.has_output:
            yield replace(report, stage="rendering")

    findings = Findings(evaluation)
    report = _concluded(report, evaluation, findings.at_a_glance(), findings, "verdict")
    yield report

    report = _concluded(report, evaluation, findings.diagnosed(), findings, "fixes")
    if evaluation.has_chart:  # broken input is reported even if its chart cannot be had
        report = replace(report, setup=_with_chart(report.setup, evaluation))
    yield replace(report, reproduction=reproduction(evaluation, report.findings))


def _concluded(
    report: Report, evaluation: Evaluation, found: list[Finding], findings: Findings, stage: Stage
) -> Report:
    other = baseline(evaluation)
    diff = differences(other.renderer, evaluation.renderer, _marked_lines(found)) if other.renderer else ()
    changed = {each.object for each in diff}
    return replace(
        report,
        status="incomplete" if findings.incomplete else "complete",
        stage=stage,
        findings=tuple(found),
        diff=diff,
        compared=other.description,
        unchanged=tuple(name for name in evaluation.objects.by_name if name not in changed),
    )


def _marked_lines(findings: Iterable[Finding]) -> dict[str, frozenset[int]]:
    lines: dict[str, frozenset[int]] = {}
    for place in (place for finding in findings for place in finding.locations if place.role == "rendered"):
        name = place.file.removeprefix(RENDERED_PREFIX)
        lines[name] = lines.get(name, frozenset()) | {*range(place.line, place.end_line + 1)[:10]}
    return lines


def _asked(evaluation: Evaluation) -> Setup:
    release = evaluation.release
    return Setup(
        release=release.name,
        namespace=release.namespace,
        deployer=release.deployer.name,
        helm_version=release.deployer.helm_version,
        kube_version=release.kube_version,
        syntax=release.syntax,
        resource=release.resource,
        resources=release.resources,
    )


def _with_chart(setup: Setup, evaluation: Evaluation) -> Setup:
    chart = evaluation.chart
    return replace(
        setup,
        chart=chart.reference,
        chart_name=chart.name,
        version=chart.version,
        digest=chart.digest,
        private=chart.private,
    )


def _with_cluster(report: Report, evaluation: Evaluation) -> Report:
    served, rendered = evaluation.cluster.version, evaluation.renderer.target.kube_version
    notes = report.assumptions
    if served.split(".")[:2] != rendered.split(".")[:2]:
        message = f"Rendered for Kubernetes {rendered}, but judged by {served}, the nearest API server that we have."
        notes = (*notes, Assumption(message))
    return replace(report, setup=replace(report.setup, kube_version=rendered), assumptions=notes)


def _with_failure(findings: tuple[Finding, ...], error: PlaygroundError) -> tuple[Finding, ...]:
    """What the user must mend is an error. A limit or an outage says nothing about their deployment."""
    places = (error.place,) if error.place else ()
    if isinstance(error, BadRequest) and not isinstance(error, LimitExceeded):
        return (*findings, Finding("bad-request", "error", str(error), places))
    return (*findings, Finding("not-checked", "info", str(error), places, culprit="playground"))
