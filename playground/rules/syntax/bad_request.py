"""The check could not start: the chart, its version or an option is not one that exists.

The message says which, and what there is to choose from. Nothing was rendered.
"""

from playground.diagnosis.rule import Example, Rule

# It has no fault to explain: the pipeline reports it, from the error that stopped it.
RULE = Rule(lambda _: (), Example("replicaCount: 2\n", kube_version="2.0"))
