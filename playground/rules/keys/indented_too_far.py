"""A section is indented too far, and so becomes a part of the one above it.

The chart passes that one on whole, so Kubernetes meets your section where it expects something else.
"""

from collections.abc import Iterator

from playground.common.values import MISSING, KeyPath, up_to_list
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.inputs.release import Rename


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    violation = context.fault.violations[0]
    if (
        not violation.document
        or not violation.field
        or (context.fault.kind == "type" and violation.expected != "string")
    ):
        return
    name = violation.field[-1]
    starts = (path[: path.index(name) + 1] for path in context.paths if name in path[1:])
    for path in [path for path in dict.fromkeys(starts) if len(path) > 1 and context.written(path) is not MISSING][:1]:
        # A single value may have any name in a map of texts, and any other meaning outside its section.
        if not isinstance(context.written(path), dict | list):
            continue
        for target in _suggestions(context, path):
            yield Diagnosis(
                f"{key(path)} is indented too far; it belongs at {key(target)}.",
                f"It is passed on as a part of {key(path[:-1])}. {context.fault.message}",
                [Candidate(f"Move {key(path)} to {key(target)}", (Rename(path, target),))],
                paths=[path],
            )


def _suggestions(context: DiagnosisContext, path: KeyPath) -> Iterator[KeyPath]:
    evaluation, violation = context.evaluation, context.fault.violations[0]
    if path[-1] in context.fields_at(violation.field[:-2]) and len(path) > 2 and isinstance(path[-2], str):
        yield (*path[:-2], path[-1])
    if context.hosts_of(str(path[-1])):  # it may as well be indented too little
        return
    for length in reversed(range(len(up_to_list(path[:-1])))):
        target = (*path[:length], path[-1])
        if target in evaluation.renderer.outline.readers and context.written(target) is MISSING:
            yield target
            return


RULE = Rule(
    explain,
    Example("podAnnotations:\n  owner: web\n  podLabels:\n    tier: gold\n"),
    explains=("type", "unknown-field"),
)
