"""One release: paste -> inputs -> charts -> render -> manifests -> cluster -> rules -> fixes -> report."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from playground import verdict
from playground.charts import confirmation
from playground.common.errors import PlaygroundError
from playground.coverage import coverage_of, gap_finding, gap_findings
from playground.diagnosis.baseline import baseline, start_baseline
from playground.diagnosis.reproduction import reproduction
from playground.diagnosis.stand_ins import with_fitted_stand_ins
from playground.evaluate import Evaluation, Run
from playground.failure import NOT_STARTED, failed
from playground.fixes.findings import Findings
from playground.render.comparison import differences
from playground.report import RENDERED_PREFIX, Assumption, Finding, Report, Setup, Stage, by_urgency
from playground.request import CheckRequest


def stages(request: CheckRequest, run: Run) -> Iterator[Report]:
    """A report as each stage ends, with no secret masked yet. The last has the stage `fixes`, whatever went wrong."""
    report = NOT_STARTED
    try:
        for report in _stages(run.evaluate(request)):
            yield report
    except PlaygroundError as error:
        yield failed(error, report)


def _stages(evaluation: Evaluation) -> Iterator[Report]:
    release = evaluation.release
    report = Report("incomplete", setup=_asked(evaluation), assumptions=release.assumptions)
    if release.refusal and release.refusal.culprit == "playground":
        yield replace(report, stage="fixes", findings=tuple(map(gap_finding, (release.refusal, *release.gaps))))
        return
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
    report = _concluded(report, evaluation, findings.at_a_glance(), "verdict")
    yield report

    report = _concluded(report, evaluation, findings.diagnosed(), "fixes")
    if evaluation.has_chart:  # broken input is reported even if its chart cannot be had
        report = replace(report, setup=_with_chart(report.setup, evaluation))
    yield replace(report, reproduction=reproduction(evaluation, report.findings))


def _concluded(report: Report, evaluation: Evaluation, found: Sequence[Finding], stage: Stage) -> Report:
    found = by_urgency([*gap_findings(evaluation), *found])
    coverage = coverage_of(evaluation, found)
    other = baseline(evaluation)
    diff = differences(other.renderer, evaluation.renderer, _marked_lines(found)) if other.renderer else ()
    changed = {each.object for each in diff}
    return replace(
        report,
        status=verdict.status_of(coverage, found),
        coverage=coverage,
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
        location=release.place and replace(release.place, snippet=""),
        files=tuple(file.name for file in evaluation.request.inputs),
    )


def _with_chart(setup: Setup, evaluation: Evaluation) -> Setup:
    chart, confirmed = evaluation.chart, confirmation.of(evaluation.base_chart)
    return replace(
        setup,
        chart=chart.reference,
        chart_name=chart.name,
        version=chart.version,
        digest=chart.digest,
        private=chart.private,
        confirmed=datetime.fromtimestamp(confirmed.time, UTC).isoformat(timespec="seconds") if confirmed else "",
    )


def _with_cluster(report: Report, evaluation: Evaluation) -> Report:
    served, rendered = evaluation.cluster.version, evaluation.renderer.target.kube_version
    notes = (
        *report.assumptions,
        *evaluation.cluster_state.assumptions(evaluation.renderer, evaluation.chart, evaluation.crds),
    )
    if served.split(".")[:2] != rendered.split(".")[:2]:
        message = f"Rendered for Kubernetes {rendered}, but judged by {served}, the nearest API server that we have."
        why = evaluation.run.services.clusters.download_failure(evaluation.release.kube_version)
        notes = (*notes, Assumption(f"{message} {why}".rstrip()))
    return replace(report, setup=replace(report.setup, kube_version=rendered), assumptions=notes)
