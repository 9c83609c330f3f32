"""The input holds a character that only looks right.

Tabs, typographic quotes and non-breaking spaces arrive with text copied from a web page, a chat or a word processor.
YAML, HCL and shells accept only plain spaces and straight quotes as syntax.
"""

from playground.diagnosis.problems import reader_rule
from playground.diagnosis.rule import Example

RULE = reader_rule("stray-character", Example("image:\n  tag: v2\n\tpullPolicy: Always\n"))
