"""The template quotes a value where Kubernetes needs a number or a boolean.

`replicas: {{ .Values.replicas | quote }}` is text, however the value is written.
"""

from collections.abc import Iterator

from playground.common.values import dotted, value_at
from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Diagnosis, Example, Rule


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    violation = context.fault.violations[0]
    if not violation.document or not isinstance(value_at(violation.document.data, violation.field), str):
        return
    if violation.expected in ("string", "array", "object"):
        return
    name = context.evaluation.objects.name_of(violation.document)
    for origin in context.actions[:1]:
        token, source = origin.use.token, context.evaluation.chart.file(origin.use.token.file).text
        steps = [step.removeprefix("quote ") for step in token.steps if step not in ("quote", "squote")]
        if source[token.start - 1 : token.start] == source[token.end : token.end + 1] in ('"', "'"):
            action = source[token.start : token.end]
            candidate = patches.splice("remove the quotes", token.file, token.start - 1, token.end + 1, action)
        elif steps != token.steps:
            candidate = patches.patch("remove `quote`", token, " | ".join(steps))
        else:
            continue
        yield Diagnosis(
            f"The template quotes `{dotted(violation.field)}` of {name}, which must not be text.",
            "This is a bug in the chart: no way of writing the value can undo the template's quotes.",
            [candidate],
            culprit="chart",
        )


RULE = Rule(
    explain,
    Example(
        "locked: true\n",
        chart={
            "templates/settings.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n"
            "immutable: {{ .Values.locked | quote }}\n"
        },
    ),
    explains=("type", "invalid"),
)
