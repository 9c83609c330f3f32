"""A `--set` argument, or a Terraform `set`, does not parse.

Name and value are joined and read with one grammar: a comma starts the next assignment, a dot a nested key, and a brace
a list. Put a backslash before the character, or pass the value as YAML, where none of this applies.
"""

from playground.diagnosis.problems import reader_rule
from playground.diagnosis.rule import Example

RULE = reader_rule(
    "set-syntax", Example('set {\n  name  = "podAnnotations.owners"\n  value = "web,data"\n}\n', "main.tf")
)
