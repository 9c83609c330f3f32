"""A section is indented too far, and so becomes a part of the one above it.

The chart passes that one on whole, so Kubernetes meets your section where it expects something else.
"""

from collections.abc import Iterator

from playground.common.values import MISSING, KeyPath, up_to_list
from playground.diagnosis.context import Clues
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.diagnosis.wishes import settings_arrive
from playground.inputs.release import Rename


def explain(clues: Clues) -> Iterator[Diagnosis]:
    objection = clues.fault.objections[0]
    if not objection.document or not objection.field or (clues.fault.kind == "type" and objection.expected != "string"):
        return
    name = objection.field[-1]
    starts = (path[: path.index(name) + 1] for path in clues.paths if name in path[1:])
    for path in [path for path in dict.fromkeys(starts) if len(path) > 1 and clues.written(path) is not MISSING][:1]:
        # A single value may have any name in a map of texts, and any other meaning outside its section.
        if not isinstance(clues.written(path), dict | list):
            continue
        wish = settings_arrive(clues.evaluation, clues.evaluation.settings_under(path))
        for target in _homes(clues, path):
            yield Diagnosis(
                f"{key(path)} is indented too far; it belongs at {key(target)}.",
                f"It is passed on as a part of {key(path[:-1])}. {clues.fault.message}",
                [Candidate(f"Move {key(path)} to {key(target)}", (Rename(path, target),), wish=wish)],
                paths=[path],
            )


def _homes(clues: Clues, path: KeyPath) -> Iterator[KeyPath]:
    evaluation, objection = clues.evaluation, clues.fault.objections[0]
    if path[-1] in clues.fields_at(objection.field[:-2]) and len(path) > 2 and isinstance(path[-2], str):
        yield (*path[:-2], path[-1])
    if clues.hosts_of(str(path[-1])):  # it may as well be indented too little
        return
    for length in reversed(range(len(up_to_list(path[:-1])))):
        target = (*path[:length], path[-1])
        if target in evaluation.renderer.outline.readers and clues.written(target) is MISSING:
            yield target
            return


RULE = Rule(
    explain,
    Example("podAnnotations:\n  owner: web\n  podLabels:\n    tier: gold\n"),
    explains=("type", "unknown-field"),
)
