"""A pod breaks the Pod Security level of its namespace.

Pod Security judges pods, not workloads. So a Deployment is accepted and Helm reports success, and then no pod is ever
created. `restricted` also demands a securityContext that most charts leave empty.
"""

from collections.abc import Iterator

from playground.common.values import KeyPath
from playground.diagnosis.admission import fate
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.hardening import Hardening
from playground.diagnosis.phrases import keys
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule

NAMESPACE = """\
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels:
    pod-security.kubernetes.io/enforce: restricted
"""


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    message = fate(context, "Pod Security")
    if context.fault.kind == "unhardened":
        yield _unhardened(context, message)
        return
    own = [setting.path for setting in context.settings]
    yield Diagnosis(
        message,
        f"Your {keys(own)} asks for it." if own else "None of your values causes it: the chart renders it so.",
        certain=True,
        culprit="input" if own else "chart",
        advice="Do without it, or deploy to a namespace whose level allows it. Only you can know if the pod needs it.",
    )


def _unhardened(context: DiagnosisContext, message: str) -> Diagnosis:
    hardening = Hardening(context) if context.fault.severity != "info" else None
    edits = hardening.edits if hardening else ()
    against = hardening.contradicted if hardening else []
    paths: list[KeyPath] = against or (hardening.sections if hardening else [])
    if against:
        why = f"Your {keys(against)} says otherwise."
    else:
        why = "The namespace's level demands it. The image must then do without root and without any capability."
    return Diagnosis(
        message,
        why,
        [Candidate(f"Set what the level demands in {keys(paths)}", edits)] if edits else [],
        certain=True,
        culprit="input" if paths else "chart",
        paths=paths,
        advice="Give each container's securityContext `allowPrivilegeEscalation: false`, "
        "`capabilities: {drop: [ALL]}`, `runAsNonRoot: true` and `seccompProfile: {type: RuntimeDefault}`.",
    )


RULE = Rule(explain, Example("replicaCount: 2\n" + NAMESPACE), owns=("pod-security", "unhardened"))
