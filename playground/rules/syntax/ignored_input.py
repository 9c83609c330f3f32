"""The deployer skips a part of the input without a word.

Helm 3 reads only the first document of a values file. Argo CD ignores `values` once there is a `valuesObject`, and
Terraform ignores `set_wo` without `set_wo_revision`.
"""

from playground.diagnosis.problems import reader_rule
from playground.diagnosis.rule import Example

RULE = reader_rule("ignored-input", Example("replicaCount: 2\n---\nlogLevel: debug\n"))
