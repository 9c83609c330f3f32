"""An upgrade changes a field that Kubernetes does not let change.

A workload's selector, a StatefulSet's volume claim templates and a Job's pod are fixed once created. The old objects
were created on a real API server, and the new ones tried as updates.
"""

from collections.abc import Iterator

from playground.diagnosis.clues import Clues
from playground.diagnosis.rule import Diagnosis, Example, Rule


def explain(clues: Clues) -> Iterator[Diagnosis]:
    fed = [path for paths in clues.feeders.values() for path in paths]
    yield Diagnosis(
        clues.fault.message,
        "A fresh install would work; the upgrade is refused, because the object exists with another value.",
        certain=True,
        culprit="kubernetes",
        paths=fed,
        advice="Keep the old value, or delete the object first. `kubectl delete --cascade=orphan` keeps its pods.",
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
