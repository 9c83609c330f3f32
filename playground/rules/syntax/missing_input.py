"""The input needs something that was not pasted.

Add the missing part as another file, or paste it below the rest.
"""

from playground.diagnosis.problems import reader_rule
from playground.diagnosis.rule import Example

RULE = reader_rule("missing-input", Example('variable "region" {\n  default = "north"\n}\n', "main.tf"))
