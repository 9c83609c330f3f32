"""An upgrade deletes an object.

The new release no longer renders it, so Helm removes it, unless it has the annotation `helm.sh/resource-policy: keep`.
With a volume claim or a CRD, its data goes too.
"""

from collections.abc import Iterator

from playground.common.values import value_at
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault
from playground.diagnosis.rule import Diagnosis, Example, Rule
from playground.evaluate import Evaluation

POLICY = ("metadata", "annotations", "helm.sh/resource-policy")


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    old = evaluation.installed.objects.by_name if evaluation.installed else {}
    gone = [
        name
        for name, document in old.items()
        if name not in evaluation.objects.by_name and not document.hooks and value_at(document.data, POLICY) != "keep"
    ]
    if gone:
        yield Fault("object-deleted", "info", f"The upgrade deletes {', '.join(gone)}.", tuple(gone))


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    yield Diagnosis(context.fault.message, "The new release no longer renders these.", certain=True)


RULE = Rule(
    explain,
    Example("replicaCount: 2\n", upgrade_from="service:\n  enabled: true\n"),
    owns=("object-deleted",),
    detect=detect,
)
