"""A template stops with an error.

Either the chart refuses on purpose, with `required` or `fail`, or a function was given something that it cannot use.
"""

from collections.abc import Iterator

from playground.common.values import MISSING, value_at
from playground.diagnosis.advice import to_set
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Diagnosis, Example, Rule, config_map
from playground.render.templates.reads import ANY

MOST_WEIGHED = 3


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    failure = context.fault.failure
    assert failure
    uses = [each for use in failure.stack[:1] for each in (use, *use.guards[-1:])]
    named = [context.scope.from_top(each) for use in uses for each in sorted(use.reads) if each and ANY not in each]
    merged = context.evaluation.renderer.merged
    empty = [path for path in dict.fromkeys(named) if value_at(merged, path) in (MISSING, None, "", [], {})]
    # Of the values that a guard weighs, each one of the user's takes part, even if another alone would trip it too.
    weighed = [each.path for each in context.triggers[:MOST_WEIGHED]] if failure.raised else []
    yield Diagnosis(
        f"The chart refuses these values: {failure.reason}" if failure.raised else context.fault.message,
        "The chart's author put this check there."
        if failure.raised
        else f"It fails at `{failure.expression}`, with the values that it is given.",
        certain=True,
        culprit="input" if failure.raised or context.settings or empty else "chart",
        paths=list(dict.fromkeys([*context.paths, *weighed, *empty])),
        advice=to_set(context, empty),
    )


RULE = Rule(
    explain,
    Example("replicaCount: 2\n", chart=config_map('  host: {{ required "host is needed" .Values.host }}')),
    owns=("template-error",),
)
