"""What people mean by `--set` names and values that they spell as they would in another language."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from playground.common import yamltree
from playground.common.values import KeyPath
from playground.inputs.set.grammar import typed

STEP = re.compile(r"""\[(\d*)\]|\[["']?([^\]"']+)["']?\]|"([^"]+)"|'([^']+)'|((?:\\+\.|[^.\[\]])+)""")
ACCIDENTAL_ESCAPE = re.compile(r"""(?<!\\)(?:\\\\)*\\(?![\\,.{}\[\]= "':/])""")
JOINT = re.compile(r"[;, ]+(?=[A-Za-z][\w.-]*=)")
QUOTED = re.compile(r"""(["'])([^"']*)\1""")


def meant_path(name: str) -> KeyPath:
    """Reads `a["b.c"]`, `a."b.c"`, `a[0]b`, `a[]` and `.Values.a`."""
    steps = STEP.finditer(re.sub(r"^\$?\.?Values\.", "", name.strip()))
    return tuple(
        int(step[1][:9] or 0) if step.lastindex == 1 else step[step.lastindex or 0].replace("\\", "") for step in steps
    )


def bare(text: str) -> str:
    """Without the spaces and quotes around it, which the grammar takes for content."""
    quoted = QUOTED.fullmatch(text.strip())
    return quoted[2] if quoted else text.strip()


def loses_backslashes(raw: str) -> bool:
    """Nobody escapes a letter on purpose, and in a regular expression the backslash before a dot is content too."""
    is_pattern = "\\\\" not in raw and "\\." in raw and re.search(r"^\^|\$$|\.[*+]", raw)
    return bool(is_pattern or ACCIDENTAL_ESCAPE.search(raw))


def joined_settings(text: str) -> tuple[str, dict[KeyPath, str]]:
    """Of `a;b=c`, the first value and the settings that seem to follow it."""
    first, *rest = JOINT.split(text)
    pairs = (setting.partition("=") for setting in rest)
    return first, {} if re.search(r"[\s=]", first) else {meant_path(name): value for name, _, value in pairs}


def structures(text: str, default: Any) -> Iterator[Any]:
    """The map or list that the text spells, where the chart's default does not speak against one."""
    if not isinstance(default, str | int | float) and re.match(r"\s*[{\[]", text):
        with suppress(yamltree.YamlError):
            tree = yamltree.parse(text).value
            if isinstance(tree, list) or (isinstance(tree, dict) and None not in tree.values()):
                yield tree
                return
    items = [bare(item) for item in text.strip().removeprefix("{").removesuffix("}").split(",")]
    # `--zones=a,b` is one item, and `--a,--b` are two.
    are_alike = len({item.startswith("-") for item in items}) == 1 and ("-" in text[:2] or "=" not in text)
    if isinstance(default, list) and items[1:] and are_alike:
        yield [typed(item) for item in items]
