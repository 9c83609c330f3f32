"""Rewrites a YAML document to hold other data, changing as few of its lines as it can."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from playground.common import yamltree
from playground.common.values import same
from playground.common.yamltree import Node
from playground.manifests.align import changes

Swap = tuple[int, int, str]
UNWRAPPED = 2**30
LIKE_OTHER_TYPE = re.compile(r"\d{4}-\d\d?-\d\d?.*|<<|=")


def spliced(text: str, data: Any) -> str:
    root = yamltree.parse(text := f"{text}\n")
    swaps = list(_swaps(text, root, data)) if _fits(root, data) else [(0, len(text), _dumped(data))]
    for start, end, new in sorted(swaps, key=lambda swap: swap[:2])[::-1]:
        text = text[:start] + new + text[end:]
    try:
        if same(yamltree.parse(text).value, data):
            return text.removesuffix("\n")
    except yamltree.YamlError:
        pass  # an anchor that went, or a layout that was not foreseen
    return _dumped(data)


def _fits(node: Node, data: Any) -> bool:
    """Whether a block's entries can be changed one by one."""
    is_block = not node.style and not node.target and not node.anchor and not node.repeats
    return is_block and bool(data) and type(data) is type(node.value) and node.kind != "scalar"


def _swaps(text: str, node: Node, data: Any) -> Iterator[Swap]:
    return _of_map(text, node, data) if node.kind == "map" else _of_list(text, node, data)


def _of_map(text: str, node: Node, data: dict[str, Any]) -> Iterator[Swap]:
    members, margin = node.members(), _column(text, node.start)
    starts = [key.start for key, _ in node.entries]
    for (name, (key, child)), following in zip(members.items(), [*starts[1:], None], strict=True):
        if name not in data:
            is_last = following is None or not any(each in data for each in list(members)[starts.index(key.start) :])
            yield (key.start - margin - 1, _end(text, child), "") if is_last else (key.start, following or 0, "")
        elif same(child.value, data[name]):
            continue
        elif _fits(child, data[name]):
            yield from _swaps(text, child, data[name])
        else:
            yield key.start, _end(text, child), _dumped({name: data[name]}, margin)
    if added := {name: value for name, value in data.items() if name not in members}:
        yield _end(text, node), _end(text, node), f"\n{' ' * margin}{_dumped(added, margin)}"


def _of_list(text: str, node: Node, data: list[Any]) -> Iterator[Swap]:
    margin = _column(text, text.index("-", node.start))
    dashes = [text.rindex("-", 0, item.start) for item in node.items]
    old, new = ([json.dumps(each, sort_keys=True) for each in side] for side in (node.value, data))
    for gone, come in changes(old, new):
        for index, item in zip(gone, (data[at] for at in come), strict=False):
            if _fits(node.items[index], item):
                yield from _swaps(text, node.items[index], item)
            else:
                yield dashes[index], _end(text, node.items[index]), _dumped([item], margin)
        for index in gone[len(come) :]:
            yield dashes[index] - margin - 1, _end(text, node.items[index]), ""
        if rest := [data[at] for at in come[len(gone) :]]:
            at = _end(text, node.items[gone.stop - 1]) if gone.stop else dashes[0] - margin - 1
            yield at, at, f"\n{' ' * margin}{_dumped(rest, margin)}"


def _column(text: str, offset: int) -> int:
    return offset - text.rfind("\n", 0, offset) - 1


def _end(text: str, node: Node) -> int:
    """Of its last line."""
    return text.index("\n", max(node.end - 1, 0))


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _string(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    """Quoted wherever Go's library would take it for another type."""
    style = "|" if "\n" in text else '"' if yamltree.typed(text) != text or LIKE_OTHER_TYPE.fullmatch(text) else None
    return dumper.represent_scalar(f"{yamltree.CORE_TAG}str", text, style)


_Dumper.add_representer(str, _string)


def _dumped(data: Any, margin: int = 0) -> str:
    text = yaml.dump(data, Dumper=_Dumper, width=UNWRAPPED, allow_unicode=True, sort_keys=False)
    return re.sub(r"\n(?=[^\n])", "\n" + " " * margin, text.removesuffix("...\n").removesuffix("\n"))
