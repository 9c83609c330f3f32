"""Finds the part of a template that made a part of its result, where a loop or a condition lies between the two."""

from collections.abc import Collection

from playground.common.values import KeyPath
from playground.common.yamltree import Node
from playground.inputs.values.placeholders import HOLE

MOST_PATTERNS = 20


def key_for(written: Collection[str], name: str) -> str:
    """The written key that makes this one, or else this one."""
    if name in written or len(written) > MOST_PATTERNS:
        return name
    return next((key for key in written if _makes_text(key, name)), name)


def item_index(written: Node, actual: Node, index: int) -> int | None:
    if len(written.items) == len(actual.items):
        return index
    patterns = enumerate(written.items[:MOST_PATTERNS])
    fitting = [(at, pattern) for at, pattern in patterns if _makes(pattern, actual.items[index])]
    return min(fitting, key=lambda pair: _holes(pair[1]))[0] if fitting else None


def written_path(written: Node, actual: Node, path: KeyPath) -> KeyPath:
    if written is actual or not path or not (child := actual.find(path[:1])):
        return path
    step = item_index(written, actual, path[0]) if isinstance(path[0], int) else key_for(written.members(), path[0])
    if step is None or not (pattern := written.find((step,))):
        return path
    return step, *written_path(pattern, child, path[1:])


def _makes(written: Node, actual: Node) -> bool:
    if written.kind == "scalar":
        return _makes_text(written.text, actual.text)
    members = written.members()
    pairs = ((members.get(key_for(members, name)), child) for name, (_, child) in actual.members().items())
    return written.kind == actual.kind and all(member and _makes(member[1], child) for member, child in pairs)


def _makes_text(pattern: str, text: str) -> bool:
    parts = HOLE.split(pattern)
    return text.startswith(parts[0]) and text.endswith(parts[-1]) if parts[1:] else pattern == text


def _holes(node: Node) -> int:
    return sum(len(HOLE.findall(each.text)) for _, _, each in node.walk() if each.kind == "scalar")
