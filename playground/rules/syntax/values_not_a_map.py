"""The values are a list or a single text, where Helm needs a map of keys.

In Terraform this is usually a file's name where its content was meant: `values` takes YAML text, as `file()` gives.
"""

from playground.diagnosis.problems import reader_rule
from playground.diagnosis.rule import Example

RULE = reader_rule("values-not-a-map", Example("values-production.yaml\n"))
