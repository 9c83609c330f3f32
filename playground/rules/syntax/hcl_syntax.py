"""The Terraform input is not valid HCL, or an expression in it fails.

A common cause is a single backslash: HCL needs two of them to hand one to Helm.
"""

from playground.diagnosis.problems import reader_rule
from playground.diagnosis.rule import Example

RULE = reader_rule(
    "hcl-syntax", Example('set {\n  name  = "podLabels.example\\.com/team"\n  value = "web"\n}\n', "main.tf")
)
