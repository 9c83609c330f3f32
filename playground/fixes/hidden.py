"""Faults that show only once the errors before them are mended, placed in the text as it was sent."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from playground.common.text import place_of_line
from playground.diagnosis.rule import Candidate
from playground.evaluate import Evaluation
from playground.fixes.edits import applied, changed_files
from playground.manifests.align import matching_line
from playground.report import Edit, Finding, Fix, Place

ADVICE = "This shows once the errors above are mended. Check again then, for a fix."


def with_errors_mended(evaluation: Evaluation, findings: Sequence[Finding]) -> Evaluation | None:
    """None where the verifier has seen already that nothing lies behind them."""
    fixes: list[Fix] = [
        each.fixes[0] for each in findings if each.severity == "error" and each.fixes and not each.ambiguous
    ]
    if evaluation.input_errors or not (fixes[1:] or any(fix.uncovers for fix in fixes)):
        return None
    edits = tuple(edit for fix in fixes for edit in fix.edits)
    if any(_touch(*pair) for pair in combinations(edits, 2)):
        edits = fixes[0].edits
    return next((after for _, after in applied(evaluation, Candidate("", edits=edits)) if not after.input_errors), None)


def as_hidden(finding: Finding, before: Evaluation, after: Evaluation) -> Finding:
    """Its fixes and rendered lines belong to another text, and are left out."""
    locations = tuple(_places(finding.locations, before, after))
    return replace(finding, locations=locations, fixes=(), ambiguous=False, advice=finding.advice or ADVICE)


def _places(places: Sequence[Place], before: Evaluation, after: Evaluation) -> Iterator[Place]:
    edited = {new.name: (old, new) for old, new in changed_files(before, after)}
    for place in (place for place in places if place.role != "rendered"):
        if place.file not in edited:
            yield place
            continue
        old, new = edited[place.file]
        index = matching_line(new.text.split("\n"), old.text.split("\n"), place.line - 1)
        if index is not None:
            yield place_of_line(old, index + 1, place.role, place.label)


def _touch(one: Edit, other: Edit) -> bool:
    return one.file == other.file and one.start <= other.end and other.start <= one.end
