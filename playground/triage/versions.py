"""Which releases of a chart have a repro's fault."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from playground import check
from playground.charts import semver
from playground.charts.failures import TooManyRequests
from playground.charts.reference import ChartReference
from playground.common import limits
from playground.common.errors import BadRequest, PlaygroundError
from playground.common.values import dotted
from playground.diagnosis.faults import Fault, reached
from playground.diagnosis.stand_ins import with_fitted_stand_ins
from playground.evaluate import Services, evaluated
from playground.report import Finding
from playground.request import CheckRequest
from playground.rules.registry import all_faults
from playground.sharing.minimising import faults_behind

MOST_TRIALS_A_SIDE = 16  # Docker Hub allows 100 anonymous pulls in six hours


@dataclass(frozen=True)
class Trial:
    version: str
    # `ignored`: this release does not read the values at fault. `unknown`: it stops before the fault could show.
    outcome: Literal["affected", "unaffected", "ignored", "unknown"]
    detail: str = ""


def releases(request: CheckRequest, services: Services) -> list[str]:
    """Oldest first. Past the limit, those nearest to the reported one."""
    reported = request.version or ""
    listed = services.charts.versions(ChartReference(request.chart or ""))
    stable = {each for each in listed if (version := semver.parse(each)) and version.stable}
    versions = semver.newest_first({reported, *stable})[::-1]
    if reported not in versions or len(versions) < 2:
        raise BadRequest("The place that this chart came from lists no other releases.")
    most = limits.VERSIONS_PER_SCAN.value
    start = max(min(versions.index(reported) - most // 2, len(versions) - most), 0)
    return versions[start : start + most]


def trials(request: CheckRequest, versions: Sequence[str], services: Services) -> Iterator[Trial]:
    """Bisects on each side of the reported release, since each trial may be a pull that a registry counts."""
    _ = evaluated(request, services).chart  # a check would only report that it cannot be had
    finding = next((each for each in check.check(request, services).findings if each.severity != "info"), None)
    if not finding or not (faults := faults_behind(finding, evaluated(request, services))):
        raise BadRequest("This repro gives no error or warning to look for.")

    def trial(version: str) -> Trial:
        try:
            return _trial(replace(request, version=version), finding, faults, services)
        except TooManyRequests:
            raise
        except PlaygroundError as error:
            return Trial(version, "unknown", str(error)[:300])

    at = versions.index(request.version or "")
    yield trial(versions[at])
    for side in versions[:at][::-1], versions[at + 1 :]:
        yield from bisected(side, trial)


def bisected(versions: Sequence[str], trial: Callable[[str], Trial]) -> Iterator[Trial]:
    """Looks for where the fault ends. The versions lead away from one that has it."""
    last_bad, first_good = -1, len(versions)
    unknown: set[int] = set()
    for _ in range(MOST_TRIALS_A_SIDE):
        edges = [last_bad, *sorted(index for index in unknown if last_bad < index < first_good), first_good]
        gaps = [(start, end) for start, end in pairwise(edges) if end - start > 1]
        if not gaps:
            return
        # Next to the fault first, since releases far from it often fail for reasons of their own.
        start, end = gaps[0] if gaps[0][0] == last_bad else max(gaps, key=lambda gap: gap[1] - gap[0])
        yield (result := trial(versions[middle := (start + end) // 2]))
        if result.outcome == "unknown":
            unknown.add(middle)
        elif result.outcome == "affected":
            last_bad = middle
        else:
            first_good = middle


def _trial(request: CheckRequest, finding: Finding, wanted: list[Fault], services: Services) -> Trial:
    version, evaluation = request.version or "", with_fitted_stand_ins(evaluated(request, services))
    faults = [fault for fault in all_faults(evaluation) if fault.severity != "info"]
    symptoms = {symptom for fault in wanted for symptom in fault.symptoms}
    if any(symptoms & set(fault.symptoms) for fault in faults):
        return Trial(version, "affected")
    # A template may have been renamed or its lines moved, and only a diagnosis sees through that.
    if {fault.kind for fault in faults} & {fault.kind for fault in wanted}:
        found = check.check(request, services).findings
        if any(each.rule == finding.rule and _same_values(each, finding) for each in found):
            return Trial(version, "affected")
    if reached(evaluation) < max(fault.step for fault in wanted) or evaluation.render.error:
        return Trial(version, "unknown", faults[0].message[:300])
    for fault in faults:
        paths = [dotted(path) for path in fault.paths]
        if any(path.startswith(value) or value.startswith(path) for path in paths for value in finding.values):
            return Trial(version, "ignored", fault.message[:300])
    return Trial(version, "unaffected", faults[0].message[:300] if faults else "")


def _same_values(one: Finding, other: Finding) -> bool:
    return bool(set(one.values) & set(other.values)) or one.values == other.values


def boundaries(done: Sequence[Trial], reported: str) -> tuple[str, str]:
    """The first bad release of the run that holds the reported one, and the first good one after it."""
    at = [trial.version for trial in done].index(reported)
    first_bad = ""
    for trial in reversed(done[: at + 1]):
        if trial.outcome in ("unaffected", "ignored"):
            break
        first_bad = trial.version if trial.outcome == "affected" else first_bad
    return first_bad, next((trial.version for trial in done[at + 1 :] if trial.outcome == "unaffected"), "")
