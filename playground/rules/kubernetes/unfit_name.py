"""The template builds a name or a label that Kubernetes does not allow.

Joined names can outgrow 63 characters, a cut name can end in a hyphen, and a chart's version can hold a `+`. The
template has to trim and replace these.
"""

from collections.abc import Iterator

from playground.common.values import value_at
from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Diagnosis, Example, Rule
from playground.render.templates.parser import Token

LONGEST = 63


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    violation = context.fault.violations[0]
    text = value_at(violation.document.data, violation.field) if violation.document else None
    if not isinstance(text, str) or not {"labels", "name"} & set(violation.field[-2:]):
        return
    printing = [each for each in context.actions if each.use.token.kind == "print" and "\n" not in each.piece.printed]
    for origin in printing[:2]:
        printed, token = origin.piece.printed.strip('"'), origin.use.token
        filters = ['replace "+" "_"'] * ("+" in printed)
        if "@sha256:" in printed:  # a tag with its digest, as a version label
            yield _diagnosis(context, token, ['splitList "@"', "first"])
        filters += [f"trunc {len(printed) - len(text) + LONGEST}"] * (LONGEST < len(text) < len(printed) + LONGEST)
        filters += ['trimSuffix "-"'] * (len(text) > LONGEST or printed.endswith("-"))
        if filters:
            yield _diagnosis(context, token, filters)


def _diagnosis(context: DiagnosisContext, token: Token, filters: list[str]) -> Diagnosis:
    steps = token.steps
    at = len(steps) - (steps[-1] == "quote")
    body = " | ".join([*steps[:at], *filters, *steps[at:]])
    return Diagnosis(
        context.fault.message,
        "The template puts this text together without making it fit.",
        [patches.patch(f"add `{' | '.join(filters)}`", token, body)],
        culprit="chart",
    )


RULE = Rule(
    explain,
    Example(
        "replicaCount: 2\n",
        chart={
            "Chart.yaml": "apiVersion: v2\nname: sample\nversion: 1.0.0+build7\n",
            "templates/account.yaml": "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: app\n  labels:\n"
            "    version: {{ .Chart.Version | quote }}\n",
        },
    ),
    explains=("invalid",),
)
