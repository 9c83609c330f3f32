"""An upgrade changes a field that Kubernetes does not let change.

A workload's selector, a StatefulSet's volume claim templates and a Job's pod are fixed once created. The old objects
were created on a real API server, and the new ones tried as updates.
"""

from collections.abc import Iterator

from playground.common.values import dotted
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import keys
from playground.diagnosis.rule import Diagnosis, Example, Rule

OTHER_WAYS = {
    "PersistentVolumeClaim": "copy the data to a new claim. Deleting this one can delete its data.",
    **dict.fromkeys(
        ("Deployment", "StatefulSet", "DaemonSet"),
        "delete the object first. `kubectl delete --cascade=orphan` keeps its pods.",
    ),
}


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    fed = [path for paths in context.source_values.values() for path in paths]
    violation, own = context.fault.violations[0], [path for path in fed if context.evaluation.settings_under(path)]
    assert violation.document
    name = context.evaluation.objects.name_of(violation.document)
    cause = f"Your {keys(list(dict.fromkeys(own)))}" if own else "The upgrade"
    yield Diagnosis(
        f"{cause} changes `{dotted(violation.field)}` of {name}, which an upgrade may not do.",
        "A fresh install would work; the upgrade is refused, because the object exists with another value.",
        certain=True,
        culprit="kubernetes",
        paths=fed,
        advice="Keep the old value, or " + OTHER_WAYS.get(violation.document.kind, "delete the object first."),
    )


RULE = Rule(
    explain,
    Example(
        "claim:\n  class: fast\n",
        chart={
            "templates/claim.yaml": "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata:\n  name: data\nspec:\n"
            "  storageClassName: {{ .Values.claim.class }}\n  accessModes: [ReadWriteOnce]\n"
            "  resources:\n    requests:\n      storage: 1Gi\n"
        },
        upgrade_from="claim:\n  class: slow\n",
    ),
    owns=("immutable",),
)
