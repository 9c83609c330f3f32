"""A list has two entries with the same name, such as two environment variables.

Server-side apply, which Helm 4 uses, refuses this. Helm 3 lets it through, and the last entry counts. Usually the chart
has a value of its own for that entry, and your wish belongs there.
"""

from collections.abc import Iterator

from playground.common.values import dotted
from playground.diagnosis import repeats
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Diagnosis, Example, Rule


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    found, fault = repeats.repeats(context), context.fault
    where = f"`{dotted(fault.violations[0].field[:-1])}` of {context.evaluation.objects.name_of(fault.documents[0])}"
    yield Diagnosis(
        f"Your {key(found[0].path)} repeats an entry in {where}." if found else f"An entry is repeated in {where}.",
        "Server-side apply refuses entries with one name. Where they are accepted, the last one counts.",
        list(repeats.candidates(context, found)),
        certain=True,
        culprit="input" if found else "chart",
        paths=[repeat.path for repeat in found],
        severity=repeats.severity(context, found),
    )


RULE = Rule(
    explain,
    Example("extraEnv:\n  - name: LOG_LEVEL\n    value: debug\n", deployer="helm4"),
    owns=("duplicate-entry",),
)
