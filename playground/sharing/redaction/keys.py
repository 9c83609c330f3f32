"""Finds the words of keys, flags and variable names. It reads text, so comments and broken input count too."""

import re
from collections.abc import Iterator

from playground.sharing.redaction.words import words_in

NAME = r"[\w.\\/\[\]-]{1,200}+"
KEYS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # In YAML, JSON, HCL or a configuration file.
        rf"(?:^[ \t\ufeff#>+-]*+|[{{,]\s{{0,80}}+)[\"']?({NAME})[\"']?"
        r"(?::(?=\s|$|(?<=\":))| {0,80}=(?=[ \t]*[^\s=]))",
        # A flag, and a value's path in `--set`, in Terraform's `set` or in a template.
        r"(?<![\w-])--([a-z][\w.-]*)",
        rf"--set[a-z-]{{0,8}}[ =][\"']?({NAME})=",
        rf"\bname {{0,80}}= {{0,80}}\"(\w{{1,80}}\.{NAME})\"",
        r"\.Values\.([\w.]+)",
        # A variable of Terraform, of a template or of the environment.
        r"\b(?:var|local)\.([\w.-]+)",
        r"\$(\w+) :=",
        r"(?:\$[{(]?|\bname[\"']? ?[:=] ?[\"']?)([A-Z][A-Z\d_]++)\b",
        r"\b([A-Z][A-Z\d_]++)=[^\s=]",
    )
]


def key_words(text: str) -> Iterator[str]:
    return (word for pattern in KEYS for key in set(pattern.findall(text)) for word in words_in(key))
