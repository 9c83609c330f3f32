"""The deployer would refuse the HelmRelease, Application, resource or command itself.

The fault is in what surrounds the values, such as a field of the wrong type, so the chart is never rendered.
"""

from playground.diagnosis.problems import reader_rule
from playground.diagnosis.rule import Example

RULE = reader_rule(
    "invalid-resource",
    Example(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: demo\nspec:\n"
        "  source:\n    helm:\n      parameters:\n        - name: replicaCount\n          value: 2\n",
        "application.yaml",
    ),
)
