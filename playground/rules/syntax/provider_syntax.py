"""The resource is written for another version of Terraform's Helm provider.

Provider 2 takes one `set { }` block for each value. Provider 3 takes a single list, `set = [{ }, { }]`.
"""

from playground.diagnosis.problems import reader_rule
from playground.diagnosis.rule import Example

RULE = reader_rule(
    "provider-syntax",
    Example(
        'resource "helm_release" "app" {\n  name = "demo"\n'
        '  set {\n    name  = "logLevel"\n    value = "debug"\n  }\n}\n',
        "main.tf",
        deployer="terraform3",
    ),
)
