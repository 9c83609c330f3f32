"""A condition or a loop trims the line break that two lines need between them.

`-}}` removes all whitespace after an action, and `{{-` all before it. With both around an `if`, `range` or `end`, the
lines on either side are joined.
"""

from collections.abc import Iterator

from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Diagnosis, Example, Rule, config_map
from playground.diagnosis.whitespace import line_break_patches


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    for patch in line_break_patches(context):
        yield Diagnosis(
            f"The chart's template joins two lines of {context.evaluation.objects.name_of(patch.line[0])}.",
            "This is a bug in the chart: `-}}` trims the line break and the indentation after it.",
            [patch.candidate],
            culprit="chart",
            places=[patch.place, *(each.place for each in context.triggers[:2])],
        )


RULE = Rule(
    explain,
    Example(
        "cache: true\n",
        chart=config_map("  mode: fast", "  {{- if .Values.cache -}}", "  cache: enabled", "  {{- end }}"),
    ),
    explains=("broken-yaml", "unknown-field", "type", "malformed", "unknown-kind", "invalid", "missing-separator"),
)
