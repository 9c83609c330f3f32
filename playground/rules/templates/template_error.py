"""A template stops with an error.

Either the chart refuses on purpose, with `required` or `fail`, or a function was given something that it cannot use.
"""

from collections.abc import Iterator

from playground.common.values import MISSING, value_at
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import keys
from playground.diagnosis.rule import Diagnosis, Example, Rule, config_map
from playground.render.templates.reads import ANY


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    failure = context.fault.failure
    assert failure
    uses = [each for use in failure.stack[:1] for each in (use, *use.guards[-1:])]
    named = [context.scope.from_top(each) for use in uses for each in sorted(use.reads) if each and ANY not in each]
    merged = context.evaluation.renderer.merged
    empty = [path for path in dict.fromkeys(named) if value_at(merged, path) in (MISSING, None, "", [], {})]
    yield Diagnosis(
        f"The chart refuses these values: {failure.reason}" if failure.raised else context.fault.message,
        "The chart's author put this check there."
        if failure.raised
        else f"It fails at `{failure.expression}`, with the values that it is given.",
        certain=True,
        culprit="input" if failure.raised or context.settings or empty else "chart",
        paths=[*context.paths, *empty],
        advice=f"Set {keys(empty)}: only you can know its value." if empty else "",
    )


RULE = Rule(
    explain,
    Example("replicaCount: 2\n", chart=config_map('  host: {{ required "host is needed" .Values.host }}')),
    owns=("template-error",),
)
