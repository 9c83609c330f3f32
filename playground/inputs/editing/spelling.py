"""How values are written in each notation for trees."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from playground.common import yamltree
from playground.common.helm_values import as_json
from playground.inputs.editing.excerpt import shifted

PLAIN = re.compile(r"(?:[A-Za-z0-9_/.]|--?[A-Za-z])(?:[\w/.@=+%*~()-]|[: ](?=[\w/.(-]))*", re.ASCII)
# Other YAML readers on the way to a cluster take these for times, dates or numbers.
AMBIGUOUS = re.compile(r"[\d_:.]+:[\d_.]+|\d{4}-\d\d?-\d\d?.*|[\d_]+|0[xob][\da-fA-F_]+")
BLOCK_TEXT = re.compile(r"[!-~][ -~\n]*[!-~]\n?")


class Verbatim(str):
    """Source text to write as it is, in a value's place: a variable, an expression or an alias."""


@dataclass(frozen=True)
class Notation:
    parse: Callable[[str], yamltree.Node]
    scalar: Callable[[Any], str]
    key: Callable[[str], str]
    colon: str = ": "
    padding: str = ""  # inside the braces of a map
    line_breaks_separate: bool = False  # entries of a map on separate lines need no comma

    def entry(self, key: str, value: str) -> str:
        return f"{self.key(key)}{self.colon}{value}"

    def braced(self, entries: str) -> str:
        return f"{{{self.padding}{entries}{self.padding}}}" if entries else "{}"

    def inline(self, value: Any) -> str:
        if isinstance(value, Verbatim):
            return value
        if isinstance(value, dict):
            return self.braced(", ".join(self.entry(key, self.inline(child)) for key, child in value.items()))
        if isinstance(value, list):
            return f"[{', '.join(map(self.inline, value))}]"
        return self.scalar(value)


def yaml_scalar(value: Any, quote: str = "") -> str:
    """A string keeps the kind of quote that it had, where that can hold it."""
    if not isinstance(value, str):
        return json.dumps(value)
    if quote == "'" and value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    plain = PLAIN.fullmatch(value) and yamltree.typed(value) == value and not AMBIGUOUS.fullmatch(value)
    return value if plain and quote != '"' and not value.startswith("...") else as_json(value)


def yaml_block(value: Any, step: int = 2) -> str:
    """What follows the colon of a key in column 0."""
    if isinstance(value, dict) and value:
        return shifted("".join(f"\n{yaml_scalar(key)}:{yaml_block(item, step)}" for key, item in value.items()), step)
    if isinstance(value, list) and value:
        return shifted("".join(f"\n{yaml_item(yaml_block(item, step))}" for item in value), step)
    if type(value) is str and "\n" in value and BLOCK_TEXT.fullmatch(value) and " \n" not in value:
        return (" |" if value.endswith("\n") else " |-") + shifted("\n" + value.removesuffix("\n"), step)
    return " " + YAML.inline(value)


def yaml_item(block: str) -> str:
    """The same, after a dash in column 0."""
    if not block.startswith("\n"):
        return "-" + block
    content = block.lstrip("\n ")
    return "- " + shifted(content, 2 - (len(block.lstrip("\n")) - len(content)))


def yaml_file(tree: dict[str, Any]) -> str:
    return "".join(f"{yaml_scalar(key)}:{yaml_block(value)}\n" for key, value in tree.items()) or "{}\n"


YAML = Notation(yamltree.parse, yaml_scalar, yaml_scalar)
JSON = Notation(yamltree.parse, as_json, as_json)
