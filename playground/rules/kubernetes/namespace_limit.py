"""A release takes more than its namespace's LimitRange or ResourceQuota allows.

Both mostly judge pods, so the workload is accepted and its pods, or some of them, are never created. A quota on CPU or
memory also refuses every pod that does not say how much it needs.
"""

from collections.abc import Iterator

from playground.diagnosis.admission import refused_by_cluster
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Diagnosis, Example, Rule

QUOTA = """\
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: team}
spec:
  hard: {pods: "3"}
"""


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    advice = "Ask for what fits, or have the namespace's limit raised."
    if context.fault.kind == "quota" and not context.evaluation.is_upgrade:
        advice += " If the quota's `used` counts this release already, check it as an upgrade."
    yield refused_by_cluster(context, advice)


RULE = Rule(explain, Example("replicaCount: 5\n" + QUOTA), owns=("limit-range", "quota"))
