"""A section is indented too far, and so becomes a part of the one above it.

The chart takes that one whole, so your section ends up where something else is expected.
"""

from collections.abc import Iterator

from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.effect import closed_switches
from playground.diagnosis.phrases import key
from playground.diagnosis.relocation import one_level_up, outer_namesake, relocation
from playground.diagnosis.rule import Diagnosis, Example, Rule
from playground.inputs.release import Rename


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    for rename in _of_switches(context) if context.fault.kind == "no-effect" else _of_refused(context):
        yield Diagnosis(
            f"{key(rename.path)} is indented too far; it belongs at {key(rename.to)}.",
            f"It is taken as a part of {key(rename.path[:-1])}. {context.fault.message}",
            [relocation(rename)],
            paths=[rename.path],
        )


def _of_switches(context: DiagnosisContext) -> Iterator[Rename]:
    """The switch of a section that is off, written inside one of that section's maps."""
    for switch in closed_switches(context.evaluation, context.fault.paths[0]):
        for each in context.evaluation.settings_under(switch[:-1]):
            if each.value is True and outer_namesake(context, each.path) == switch:
                yield Rename(each.path, switch)


def _of_refused(context: DiagnosisContext) -> Iterator[Rename]:
    outline, fault = context.evaluation.renderer.outline, context.fault
    if fault.kind == "unknown-field" and context.hosts_of(str(fault.violations[0].field[-1])):
        return  # it may as well be indented too little
    starts = dict.fromkeys(path[:length] for path in context.paths for length in range(2, len(path) + 1))
    for path in (path for path in starts if isinstance(path[-1], str) and not outline.names_key(path)):
        if isinstance(context.written(path), dict | list):
            yield from (Rename(path, target) for target in one_level_up(context, path))
        elif fault.kind == "type" and (namesake := outer_namesake(context, path)):
            yield Rename(path, namesake)


RULE = Rule(
    explain,
    Example("podAnnotations:\n  owner: web\n  podLabels:\n    tier: gold\n"),
    explains=("type", "unknown-field", "invalid", "go-formatted", "template-error", "broken-yaml", "no-effect"),
)
