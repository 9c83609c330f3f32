"""A section is indented too far, and so becomes a part of the one above it.

The chart takes that one whole, so your section ends up where something else is expected.
"""

from collections.abc import Iterator

from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import key
from playground.diagnosis.relocation import one_level_up, relocation
from playground.diagnosis.rule import Diagnosis, Example, Rule
from playground.inputs.release import Rename


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    outline, fault = context.evaluation.renderer.outline, context.fault
    if fault.kind == "unknown-field" and context.hosts_of(str(fault.violations[0].field[-1])):
        return  # it may as well be indented too little
    starts = dict.fromkeys(path[:length] for path in context.paths for length in range(2, len(path) + 1))
    # A single value may have any name in a map of texts, and any other meaning outside its section.
    sections = (path for path in starts if isinstance(path[-1], str) and isinstance(context.written(path), dict | list))
    for path in (path for path in sections if not outline.names_key(path)):
        for target in one_level_up(context, path):
            yield Diagnosis(
                f"{key(path)} is indented too far; it belongs at {key(target)}.",
                f"It is taken as a part of {key(path[:-1])}. {fault.message}",
                [relocation(Rename(path, target))],
                paths=[path],
            )


RULE = Rule(
    explain,
    Example("podAnnotations:\n  owner: web\n  podLabels:\n    tier: gold\n"),
    explains=("type", "unknown-field", "invalid", "go-formatted", "template-error", "broken-yaml"),
)
