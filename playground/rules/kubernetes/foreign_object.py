"""An object of the release exists already, and Helm will not take it over.

Helm adopts an object only if its `app.kubernetes.io/managed-by` label and its two `meta.helm.sh` annotations name this
release. Flux and Argo CD take over whatever is there.
"""

from collections.abc import Iterator

from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Diagnosis, Example, Rule

SERVICE = """\
---
apiVersion: v1
kind: Service
metadata: {name: demo}
"""


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    first, *others = context.fault.documents
    name = context.evaluation.objects.name_of(first) + (f" (and {len(others)} more)" if others else "")
    own = [setting.path for setting in (*context.settings, *context.triggers)]
    yield Diagnosis(
        f"{name} exists in the cluster and does not belong to this release, so Helm refuses to go on.",
        "It was made by hand, by another tool or by another release.",
        certain=True,
        culprit="input",
        paths=own,
        advice="Give the release's object another name, or switch it off. To have the release overwrite the one that "
        "exists, and delete it when it is uninstalled, use `--take-ownership` (Helm 3.17 and later).",
    )


RULE = Rule(explain, Example("service:\n  enabled: true\n" + SERVICE), owns=("not-owned",))
