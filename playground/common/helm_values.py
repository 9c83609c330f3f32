"""Hands Helm a tree of values with every type intact."""

import json
import re
from typing import Any

from playground.common.values import Int64, KeyPath, Tree, leaves

# YAML would refuse these, or fold them as line breaks. It has no surrogate pairs, so the rest stays unescaped.
UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def as_document(tree: Tree) -> str:
    # Indented, since a YAML key must be within 1024 characters of its colon, on the same line.
    return as_json(tree, indent=0) + "\n"


def as_json(value: Any, indent: int | None = None) -> str:
    """JSON that is also YAML."""
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def integer_flags(tree: Tree) -> tuple[tuple[str, str], ...]:
    """A document can only make a float64, so each Int64 is set again by flag."""
    return tuple(("--set", f"{set_name(path)}={value:d}") for path, value in leaves(tree) if isinstance(value, Int64))


def set_name(path: KeyPath) -> str:
    """The path in `--set` grammar."""
    steps = (f"[{step}]" if isinstance(step, int) else "." + re.sub(r"([\\.,=\[])", r"\\\1", step) for step in path)
    return "".join(steps).removeprefix(".")
