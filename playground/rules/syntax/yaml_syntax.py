"""The input is not valid YAML.

The parser names the line at which it gave up, which is often one after the mistake. Look for a line that is indented
differently from its neighbours, a missing space after a colon, or a quote that is never closed.
"""

from playground.diagnosis.problems import reader_rule
from playground.diagnosis.rule import Example

RULE = reader_rule("yaml-syntax", Example("image:\n  tag: v2\n   pullPolicy: Always\n"))
