"""One report on several releases, and the way back from it to each release. It needs nothing but their reports."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import get_args

from playground import verdict
from playground.report import Assumption, CheckedRelease, Finding, Report, Reproduction, Setup, Stage, by_urgency
from playground.request import CheckRequest

# The options that need not hold for every release of a paste.
PARTIAL_OPTIONS = ("chart", "version", "chart_files", "upgrade_from", "upgrade_from_version", "upgrade_from_values")


def combined(whole: CheckRequest, parts: Sequence[tuple[CheckRequest, Report]]) -> Report:
    """Each part is a release's own request, whose `resource` names it, and its report."""
    report = side_by_side([(request.resource or "", report) for request, report in parts])
    unused = (tuple(o for o in PARTIAL_OPTIONS if getattr(whole, o) != getattr(request, o)) for request, _ in parts)
    releases = (replace(each, unused_options=own) for each, own in zip(report.releases, unused, strict=True))
    return replace(report, releases=tuple(releases))


def side_by_side(named: Sequence[tuple[str, Report]]) -> Report:
    reports = [report for _, report in named]
    comparisons = {report.compared for report in reports if report.compared} or {""}
    return Report(
        verdict.worst_status(report.status for report in reports),
        findings=_merged(named),
        diff=tuple(replace(each, release=name) for name, report in named for each in report.diff),
        stage=min((report.stage for report in reports), key=get_args(Stage).index),
        setup=reports[0].setup,
        compared=comparisons.pop() if len(comparisons) == 1 else "Each release is compared with its own other side.",
        unchanged=tuple(name for report in reports for name in report.unchanged),
        assumptions=tuple(dict.fromkeys(each for report in reports for each in report.assumptions)),
        reproduction=_reproduction(reports),
        coverage=verdict.least_coverage([report.coverage for report in reports]),
        releases=tuple(_entry(*each) for each in named),
    )


def parts_of(whole: CheckRequest, report: Report) -> Iterator[tuple[CheckRequest, Report]]:
    """For each release, a request that checks it alone, and its share of the report."""
    if not report.releases:
        yield whole, report
    for each in report.releases:
        own = replace(
            report,
            status=each.status,
            findings=tuple(finding for finding in report.findings if each.name in finding.releases),
            diff=tuple(diff for diff in report.diff if diff.release == each.name),
            setup=each.setup,
            compared=each.compared,
            unchanged=each.unchanged,
            coverage=each.coverage,
            releases=(),
        )
        yield without_options(replace(whole, resource=each.name, chart_for=None), each.unused_options), own


def only_one_checked(setup: Setup) -> Assumption:
    return Assumption(f"The paste has {len(setup.resources)} releases. Only {setup.resource} is checked.")


def without_options(request: CheckRequest, options: Sequence[str]) -> CheckRequest:
    return replace(request, **{option: getattr(CheckRequest(), option) for option in options})


def _entry(name: str, report: Report) -> CheckedRelease:
    return CheckedRelease(
        name, report.verdict, report.status, report.coverage, report.setup, report.compared, report.unchanged
    )


def _merged(reports: Sequence[tuple[str, Report]]) -> tuple[Finding, ...]:
    """One cause is one finding, however many releases share its lines. Its rendered lines are the first one's."""
    merged: dict[Hashable, Finding] = {}
    for name, report in reports:
        for finding in report.findings:
            key = _cause(finding)
            if key in merged and name in merged[key].releases:
                key = name, finding
            first = merged.get(key, finding)
            objects = tuple(dict.fromkeys((*first.objects, *finding.objects)))
            merged[key] = replace(first, objects=objects, releases=(*first.releases, name))
    return by_urgency(merged.values())


def _cause(finding: Finding) -> Hashable:
    message = finding.message
    for name in finding.objects:
        message = message.replace(name, "")
    places = tuple(place for place in finding.locations if place.role != "rendered")
    return finding.rule, finding.severity, message, places, tuple(fix.edits for fix in finding.fixes), finding.ambiguous


def _reproduction(reports: Sequence[Report]) -> Reproduction | None:
    outcomes = [report.reproduction for report in reports]
    if not (known := [each for each in outcomes if each]):
        return None
    reproduced = any(each.reproduced for each in known)
    return Reproduction(known[0].reported, reproduced, reproduced or all(each and each.tried for each in outcomes))
