"""The command would not reach Helm as it was meant.

The command is parsed, never run. Look for a quote that is never closed, or a space after the backslash that continues a
line.
"""

from playground.diagnosis.problems import reader_rule
from playground.diagnosis.rule import Example

RULE = reader_rule("shell-syntax", Example("helm install demo ./chart \\ \n  --set logLevel=debug\n", "install.sh"))
