"""An upgrade changes a field that Kubernetes does not let change.

A workload's selector, a StatefulSet's volume claim templates and a Job's pod are fixed once created. The old objects
were created on a real API server, and the new ones tried as updates.
"""

import re
from collections.abc import Iterator

from playground.common.values import dotted
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import keys
from playground.diagnosis.rule import Diagnosis, Example, Rule
from playground.report import Place

VERSION = re.compile(r"\.Chart\.(?:App)?Version\b")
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
    if not own and (versions := _printing_version(context)):
        yield Diagnosis(
            f"The chart writes its version into `{dotted(violation.field)}` of {name}, which may never change.",
            "This is a bug in the chart: every new version of it is refused as an upgrade.",
            certain=True,
            culprit="chart",
            places=versions,
            paths=[],
            advice="Take the version out of this field in the template. Then, once, "
            + OTHER_WAYS.get(violation.document.kind, "delete the object first."),
        )
    yield Diagnosis(
        f"{cause} changes `{dotted(violation.field)}` of {name}, which an upgrade may not do.",
        "A fresh install would work; the upgrade is refused, because the object exists with another value.",
        certain=True,
        culprit="kubernetes",
        paths=fed,
        advice="Keep the old value, or " + OTHER_WAYS.get(violation.document.kind, "delete the object first."),
    )


def _printing_version(context: DiagnosisContext) -> list[Place]:
    outline, installed = context.evaluation.renderer.outline, context.evaluation.installed
    if not installed:
        return []
    for origin in context.actions:
        is_new = origin.piece.printed not in installed.render.output
        if is_new and any(VERSION.search(use.token.body) for use in outline.with_callees([origin.use])):
            return origin.places("prints the version")
    return []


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
