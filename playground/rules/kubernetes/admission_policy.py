"""A ValidatingAdmissionPolicy of your cluster refuses an object.

The policy, its bindings and their parameters are stored in a real API server that this check has to itself. A policy
that is about pods lets the workload in, and then refuses each pod.
"""

from collections.abc import Iterator

from playground.diagnosis.admission import refused_by_cluster
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Diagnosis, Example, Rule

POLICY = """\
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: few-replicas}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}]
  validations: [{expression: object.spec.replicas <= 5, message: at most 5 replicas}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: few-replicas}
spec: {policyName: few-replicas, validationActions: [Deny]}
"""


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    yield refused_by_cluster(context, "Change the release so that it meets the policy, or ask the policy's owner.")


RULE = Rule(explain, Example("replicaCount: 9\n" + POLICY), owns=("policy",))
