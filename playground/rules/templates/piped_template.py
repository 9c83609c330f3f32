"""The template pipes the output of `template`, which has none to pipe.

`template` writes straight to the file, so in `template "x" . | indent 4` it is the dot that goes to `indent`. `include`
returns the text instead.
"""

from collections.abc import Iterator

from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Diagnosis, Example, Rule, config_map


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    for token in (use.token for use in context.uses):
        if token.kind == "template" and len(steps := token.steps) > 1:
            yield Diagnosis(
                f"The template pipes `template` into `{steps[1]}`, which works only with `include`.",
                "This is a bug in the chart: the function gets the named template's argument, not its output.",
                [patches.patch("use `include`", token, "include" + token.body.removeprefix("template"))],
                culprit="chart",
            )


RULE = Rule(
    explain,
    Example(
        "replicaCount: 2\n",
        chart=config_map('{{ template "sample.data" . | indent 2 }}')
        | {"templates/_helpers.tpl": '{{- define "sample.data" }}tier: web{{ end }}\n'},
    ),
    explains=("template-error",),
)
