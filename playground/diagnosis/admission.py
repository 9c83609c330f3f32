"""The words for a refusal by the cluster's own rules, for which only the user can choose a way out."""

from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import keys
from playground.diagnosis.rule import Diagnosis


def fate(context: DiagnosisContext, judge: str) -> str:
    """What becomes of the fault's objects, and why, as a sentence."""
    violation, documents = context.fault.violations[0], context.fault.documents
    name = context.evaluation.objects.name_of(documents[0])
    name += f" (and {len(documents) - 1} more)" if documents[1:] else ""
    made = "claims" if "volumeClaimTemplates" in violation.field else "pods"
    fates = {
        "refused": f"{name} is refused by {judge}",
        "ignored": f"{name} is accepted, but {judge} will refuse its {made}",
        "tolerated": f"{name} does not stop the deployment, but {judge} objects to it",
    }
    return f"{fates[violation.outcome]}: {violation.detail.rstrip('.')}."


def refused_by_cluster(context: DiagnosisContext, advice: str) -> Diagnosis:
    judges = {"policy": "an admission policy", "limit-range": "a LimitRange", "quota": "a ResourceQuota"}
    own = [setting.path for setting in context.settings]
    return Diagnosis(
        fate(context, judges[context.fault.kind]),
        f"It comes from your {keys(own)}." if own else "No one value of yours causes it: the chart renders it so.",
        certain=True,
        culprit="input" if own else "chart",
        advice=advice,
    )
