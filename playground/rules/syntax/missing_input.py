"""The input needs something that was not pasted.

Add the missing part as another file, or paste it below the rest. Until then the verdict cannot be clean. The command
line reads the files that an input names by itself, if they lie in its folder or its git repository.
"""

from playground.diagnosis.problems import reader_rule
from playground.diagnosis.rule import Example

RULE = reader_rule("missing-input", Example('variable "region" {\n  default = "north"\n}\n', "main.tf"))
