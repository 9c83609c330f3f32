"""YAML with positions and repeated keys, typed as Helm and Kubernetes type it (go-yaml 2, then JSON)."""

import base64
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml

from playground.common import limits
from playground.common.values import KeyPath

CORE_TAG = "tag:yaml.org,2002:"
CONSTANTS: dict[str, Any] = {"": None, "~": None} | {
    spelling: value
    for words, value in (("y yes on true", True), ("n no off false", False), ("null", None))
    for word in words.split()
    for spelling in (word, word.capitalize(), word.upper())
}
NOT_FINITE = re.compile(r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)")
OCTAL = re.compile(r"[-+]?0[0-7]+")
INTEGER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,19}|0[xX][0-9a-fA-F]{1,16}|0[oO][0-7]{1,22}|0[bB][01]{1,64})")
FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
SURROGATE = re.compile("[\ud800-\udfff]")


class YamlError(Exception):
    """`offset` is where the parser gave up; `context_offset`, where the construct that it was reading began."""

    def __init__(self, problem: str, offset: int, context_offset: int | None = None) -> None:
        super().__init__(problem)
        self.offset = offset
        self.context_offset = offset if context_offset is None else context_offset


@dataclass(slots=True, eq=False)
class Node:
    """`start` and `end` are character offsets. An alias is a node of its own, sharing its target's content."""

    kind: Literal["scalar", "map", "list"]
    start: int
    end: int
    value: Any = None
    text: str = ""  # a scalar's content, before typing
    style: str = ""  # a scalar's quote or block indicator, or "flow"
    entries: list[tuple["Node", "Node"]] = field(default_factory=list)  # as written: repeats and `<<` included
    items: list["Node"] = field(default_factory=list)
    anchor: str | None = None
    target: "Node | None" = None
    repeats: bool = False  # it, or a descendant, may have a key twice
    size: int = 1  # nodes, with aliases expanded

    @property
    def is_merge_key(self) -> bool:
        return self.text == "<<" and not self.style

    def members(self) -> dict[str, tuple["Node", "Node"]]:
        """The key and value nodes that count, after merge keys and repeats."""
        members: dict[str, tuple[Node, Node]] = {}
        for key, value in self.entries:
            if key.is_merge_key:
                for source in reversed(value.items or [value]):
                    members |= source.members()
            else:
                members[key_name(key.value)] = key, value
        return members

    def nearest(self, path: KeyPath) -> tuple[KeyPath, "Node", "Node"]:
        """The longest start of `path` that exists, with its key and value nodes. A list item is its own key."""
        key = node = self
        for depth, step in enumerate(path):
            if isinstance(step, int) and step < len(node.items):
                key = node = node.items[step]
            elif isinstance(step, str) and (member := node.members().get(step)):
                key, node = member
            else:
                return path[:depth], key, node
        return path, key, node

    def find(self, path: KeyPath) -> "Node | None":
        found, _, node = self.nearest(path)
        return node if found == path else None

    def walk(self, path: KeyPath = ()) -> Iterator[tuple[KeyPath, "Node", "Node"]]:
        """Path, key and value of every descendant as written, without entering aliases."""
        if self.target:
            return
        children: list[tuple[str | int, Node, Node]] = [(key_name(k.value), k, v) for k, v in self.entries]
        for step, key, node in children or [(index, item, item) for index, item in enumerate(self.items)]:
            yield (*path, step), key, node
            yield from node.walk((*path, step))

    def repeated_keys(self) -> dict[KeyPath, list[tuple["Node", "Node"]]]:
        repeats: dict[KeyPath, list[tuple[Node, Node]]] = {}
        for path, _, node in [((), self, self), *self.walk()] if self.repeats else ():
            if len(node.entries) > 1 and not node.target:
                by_name: dict[str, list[tuple[Node, Node]]] = {}
                for entry in node.entries:
                    by_name.setdefault(key_name(entry[0].value), []).append(entry)
                repeats |= {(*path, name): same for name, same in by_name.items() if len(same) > 1 and name != "<<"}
        return repeats


def typed(plain: str) -> Any:
    """The value of an unquoted scalar."""
    if plain in CONSTANTS:
        return CONSTANTS[plain]
    if plain[0] not in "0123456789+-.":
        return plain
    if NOT_FINITE.fullmatch(plain):
        return float(plain.replace(".", ""))
    digits = plain if plain[0] == "." else plain.replace("_", "")
    if OCTAL.fullmatch(digits) and len(digits) < 23:
        return int(digits, 8)
    if INTEGER.fullmatch(digits) and -(2**63) <= int(digits, 0) < 2**64:
        return int(digits, 0)
    if FLOAT.fullmatch(digits) and math.isfinite(number := float(digits)):
        return int(number) if number.is_integer() and abs(number) < 2**63 else number
    return plain


def key_name(key: Any) -> str:
    """JSON has only string keys, so `on:` ends as "true"."""
    if isinstance(key, str):
        return key
    return "null" if key is None else str(key).lower()


def parse_all(text: str) -> Iterator[Node]:
    """Lazily, since Helm 3 never looks past a values file's first document."""
    shift = int(text.startswith("\ufeff"))  # libyaml does not count the mark
    if surrogate := SURROGATE.search(text):
        raise YamlError("invalid Unicode character", surrogate.start())
    try:
        yield from _Builder(shift).documents(iter(yaml.CBaseLoader(text[shift:]).get_event, None))
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # libyaml looks ahead, and so may meet its own limit before ours
            raise limits.YAML_DEPTH.exceeded() from None
        problem, context = (mark.index + shift if mark else None for mark in (error.problem_mark, error.context_mark))
        raise YamlError(error.problem or "invalid YAML", problem or 0, context) from None
    except yaml.reader.ReaderError as error:
        raise YamlError(error.reason, len(text[shift:].encode()[: error.position].decode()) + shift) from None


def parse(text: str) -> Node:
    """The first document; a null if there is none."""
    return next(parse_all(text), None) or Node("scalar", 0, 0)


def continued(head: str, tail: Node) -> Node | None:
    """What `parse` makes of `head` followed by the text of `tail`, a block map in the first column.

    None if that text would be anything but further entries of the head's own map.
    """
    start = parse(f"{head}key:")
    if start.style or not start.entries or start.entries[-1][0].start != len(head) or start.anchor:
        return None
    whole = Node("map", start.start, 0, repeats=start.repeats or tail.repeats)
    whole.items = [node for entry in (*start.entries[:-1], *_Moved(tail, len(head)).entries) for node in entry]
    whole.size += sum(node.size for node in whole.items)
    return _closed(whole, 0)


class _Moved(Node):
    """A node whose text lies further on. Its children are made only when they are asked for."""

    __slots__ = ("_distance", "_original")

    def __init__(self, node: Node, distance: int) -> None:
        super().__init__(node.kind, node.start + distance, node.end + distance, node.value, node.text, node.style)
        self.anchor, self.repeats, self.size = node.anchor, node.repeats, node.size
        self.target = node.target and _Moved(node.target, distance)
        self._original, self._distance = node, distance
        del self.entries, self.items

    def __getattr__(self, name: str) -> Any:
        if name not in ("entries", "items"):
            raise AttributeError(name)
        node, distance = self._original, self._distance
        self.entries = [(_Moved(key, distance), _Moved(value, distance)) for key, value in node.entries]
        self.items = [_Moved(item, distance) for item in node.items]
        return getattr(self, name)


class _Builder:
    """Works from events: PyYAML's composer recurses in C without a bound, and refuses an anchor used twice."""

    def __init__(self, shift: int) -> None:
        self.shift = shift
        self.anchors: dict[str, Node] = {}
        self.expanded = 0

    def documents(self, events: Iterator[Any]) -> Iterator[Node]:
        open_nodes: list[Node] = []
        shift, max_depth = self.shift, limits.YAML_DEPTH.value
        for event in events:
            kind, start, end = type(event), event.start_mark.index + shift, event.end_mark.index + shift
            if kind is yaml.ScalarEvent:
                node = Node("scalar", start, end, _scalar(event), event.value, event.style or "", anchor=event.anchor)
            elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                if len(open_nodes) >= max_depth:
                    raise limits.YAML_DEPTH.exceeded()
                node = Node("map" if kind is yaml.MappingStartEvent else "list", start, end, anchor=event.anchor)
                node.style = "flow" if event.flow_style else ""
                open_nodes.append(node)
                continue
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                node = _closed(open_nodes.pop(), end)
            elif kind is yaml.AliasEvent:
                node = self.alias(event.anchor, start, end, max_depth - len(open_nodes))
            else:
                continue
            if node.anchor:
                self.anchors[node.anchor] = node
            if open_nodes:
                parent = open_nodes[-1]
                parent.items.append(node)
                parent.size += node.size
                parent.repeats |= node.repeats
            else:
                yield node

    def alias(self, name: str, start: int, end: int, levels_left: int) -> Node:
        if not (to := self.anchors.get(name)):
            raise YamlError(f"unknown anchor '{name}' referenced", start)
        self.expanded += to.size
        limits.YAML_ALIAS_NODES.enforce(self.expanded)
        if _depth(to) > levels_left:
            raise limits.YAML_DEPTH.exceeded()
        return Node(to.kind, start, end, to.value, to.text, to.style, to.entries, to.items, target=to, size=to.size)


def _depth(node: Node) -> int:
    children = node.items or [value for _, value in node.entries]
    return 1 + max(map(_depth, children)) if children else 0


def _scalar(event: Any) -> Any:
    tag = event.tag
    if tag is None:
        return event.value if event.style else typed(event.value)
    if tag == CORE_TAG + "binary":
        try:
            return base64.b64decode(event.value).decode(errors="replace")
        except ValueError:
            raise YamlError("!!binary value contains invalid base64 data", event.start_mark.index) from None
    return typed(event.value) if tag.removeprefix(CORE_TAG) in ("int", "float", "bool", "null") else event.value


def _closed(node: Node, end: int) -> Node:
    # A block's end event lies after the comments that follow it.
    node.end = end if node.style else node.items[-1].end
    if node.kind == "list":
        node.value = [item.value for item in node.items]
        return node
    node.entries, node.items = list(zip(node.items[::2], node.items[1::2], strict=True)), []
    node.value = {}
    for key, value in node.entries:
        if key.kind != "scalar":
            raise YamlError("invalid map key", key.start)
        if not key.is_merge_key:
            node.value[key_name(key.value)] = value.value
            continue
        for source in reversed(value.items or [value]):
            if source.kind != "map":
                raise YamlError("map merge requires map or sequence of maps as the value", value.start)
            node.value |= source.value
            node.repeats = True
    node.repeats |= len(node.value) < len(node.entries)
    return node
