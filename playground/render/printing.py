"""How Go prints a value that a template did not pass through `toYaml` or `toJson`."""

import re
from decimal import Decimal
from typing import Any

from playground.common.values import Int64

NOWHERE = "\0"


def go_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | Int64):
        return str(value)
    if isinstance(value, int | float):
        return _float_text(float(value))
    if isinstance(value, list):
        return f"[{' '.join(map(go_text, value))}]"
    if isinstance(value, dict):
        return f"map[{' '.join(f'{key}:{go_text(value[key])}' for key in sorted(value))}]"
    return "<nil>"


def go_type(value: Any) -> str:
    names = {bool: "bool", str: "string", Int64: "int64", int: "float64", float: "float64", list: "list", dict: "map"}
    return names.get(type(value), "null")


def shows(text: str, value: str) -> bool:
    """Whether the value stands in the text as itself, not as part of a longer word or number."""
    start = text.find(value) if value else -1
    while start >= 0:
        before, after = text[start - 1 : start], text[start + len(value) : start + len(value) + 1]
        joined = (before.isalnum() and value[0].isalnum()) or (after.isdigit() and value[-1].isdigit())
        if not joined and not (after.isalpha() and value[-1].isalpha()):
            return True
        start = text.find(value, start + 1)
    return False


def _float_text(number: float) -> str:
    shortest = Decimal(repr(number)).normalize()
    if not shortest.is_finite() or -4 <= shortest.adjusted() < 6:
        return f"{shortest:f}"
    return re.sub(r"e([-+])(\d)$", r"e\g<1>0\2", f"{shortest:e}")


def longest_line(value: object) -> str:
    """The text by which a value is known in the output, however that indents it."""
    return max(go_text(value).split("\n"), key=len).strip()


def telltale(value: object) -> str:
    """What is in any line that shows the value, even in JSON; empty if there is no such text."""
    if isinstance(value, str) and value.strip():
        return "" if "\n" in value.strip() else max(re.split(r"[^\w.-]", value, flags=re.ASCII), key=len)
    return go_text(value)[:1] if isinstance(value, int | float) else NOWHERE
