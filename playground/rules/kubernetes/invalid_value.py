"""The API server refuses a field's value.

This is Kubernetes' own validation, run by a real API server of the chosen version: names that are too long, references
to nothing, numbers out of range, fields that exclude each other. Custom resources are checked against their CRD.
"""

from collections.abc import Iterator

from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import keys
from playground.diagnosis.rule import Diagnosis, Example, Rule


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    paths = [setting.path for setting in context.settings]
    is_given = context.fault.kind == "invalid" and any(setting.value is not True for setting in context.settings)
    verb = "refuses" if context.fault.severity == "error" else "objects to"
    yield Diagnosis(
        f"Kubernetes {verb} your {keys(paths)}: {context.fault.message}" if is_given else context.fault.message,
        f"It comes from your {keys(paths)}." if paths else "None of your values causes it: the chart renders it so.",
        certain=True,
        culprit="input" if paths else "chart",
        advice="Only you can know the right value here; change it so that it meets the message above." if paths else "",
    )


RULE = Rule(
    explain,
    Example("podLabels:\n  owner: Web team\n"),
    owns=("invalid", "malformed"),
)
