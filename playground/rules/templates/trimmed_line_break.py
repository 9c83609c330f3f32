"""A condition or a loop trims the line break that two lines need between them.

`-}}` removes all whitespace after an action, and `{{-` all before it. With both around an `if`, `range` or `end`, the
lines on either side are joined.
"""

from collections.abc import Iterator

from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Diagnosis, Example, Rule, config_map


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    outline = context.evaluation.renderer.outline
    for line in context.lines[:3]:
        for origin in context.origins_of([line]):
            uses = outline.templates[origin.use.token.file].uses
            index = uses.index(origin.use)
            source = outline.templates[origin.use.token.file].text
            previous = uses[index - 1]
            token = previous.token
            joined = origin.start and not origin.line and "\n" in source[token.end : origin.use.token.start]
            if index and joined and token.trims_right and not token.prints:
                yield Diagnosis(
                    f"The chart's template joins two lines of {context.evaluation.objects.name_of(line[0])}.",
                    "This is a bug in the chart: `-}}` trims the line break and the indentation after it.",
                    [patches.splice("remove the `-`", token.file, token.end - 3, token.end - 2, "")],
                    culprit="chart",
                    places=[outline.place(previous, "trims the line break"), *(s.place for s in context.triggers[:2])],
                )


RULE = Rule(
    explain,
    Example(
        "cache: true\n",
        chart=config_map("  mode: fast", "  {{- if .Values.cache -}}", "  cache: enabled", "  {{- end }}"),
    ),
    explains=("broken-yaml", "unknown-field", "type", "malformed", "unknown-kind", "invalid"),
)
