"""The one place that decides a verdict. Every output only shows what is decided here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, get_args

# Each from the worst to the best.
Verdict = Literal["error", "warning", "unchecked", "clean"]
Status = Literal["failed", "incomplete", "complete"]
Extent = Literal["none", "part", "all"]


@dataclass(frozen=True)
class Coverage:
    """How much a check got done. Nothing counts as done until the pipeline says so."""

    read: Extent = "none"  # of the user's files and releases
    rendered: Extent = "none"  # of what the deployer would send, and of the release that it upgrades
    judged: Extent = "none"  # of the objects and their changes, by the API server and the rules


WHOLE = Coverage("all", "all", "all")


class Graded(Protocol):
    """What counts of a finding."""

    @property
    def rule(self) -> str: ...

    @property
    def severity(self) -> str: ...


def status_of(coverage: Coverage, findings: Sequence[Graded]) -> Status:
    """Of a check that ran to its end. An error leaves the later steps nothing to do."""
    extents = {coverage.read, coverage.rendered, coverage.judged}
    return "complete" if extents == {"all"} or ("part" not in extents and _has(findings, "error")) else "incomplete"


def verdict_of(status: Status, coverage: Coverage, findings: Sequence[Graded], is_finished: bool) -> Verdict:
    """A request that we refuse says nothing of the deployment: no deployer or cluster saw it."""
    if _has((each for each in findings if each.rule != "bad-request"), "error"):
        return "error"
    if _has(findings, "warning"):
        return "warning"
    is_whole = is_finished and status == "complete" and coverage == WHOLE and not _has(findings, "error")
    return "clean" if is_whole else "unchecked"


def exit_status(status: Status, coverage: Coverage, findings: Sequence[Graded], strict: bool) -> int:
    if _has(findings, "error") or (strict and _has(findings, "warning")):
        return 1
    needed = (coverage.read, coverage.rendered, *([coverage.judged] if strict else []))
    return 2 if status == "failed" or set(needed) != {"all"} else 0


def rank(verdict: Verdict) -> int:
    return get_args(Verdict).index(verdict)


def worst_status(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=get_args(Status).index)


def least_coverage(coverages: Sequence[Coverage]) -> Coverage:
    def least(extents: Iterable[Extent]) -> Extent:
        return min(extents, key=get_args(Extent).index)

    return Coverage(
        least(each.read for each in coverages),
        least(each.rendered for each in coverages),
        least(each.judged for each in coverages),
    )


def _has(findings: Iterable[Graded], severity: str) -> bool:
    return any(finding.severity == severity for finding in findings)
