"""Changes one part of a YAML, JSON or HCL tree and leaves the rest of its text alone."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from playground.common import limits
from playground.common.caches import Cache
from playground.common.values import MISSING, KeyPath, with_value
from playground.common.yamltree import Node, key_name
from playground.inputs.editing import brackets
from playground.inputs.editing.excerpt import (
    Swap,
    Unwritable,
    column,
    line_end,
    line_start,
    shifted,
    starts_line,
    swapped,
    without_lines,
)
from playground.inputs.editing.spelling import YAML, Notation, yaml_block, yaml_item, yaml_scalar

PROPERTIES = re.compile(r"(?:[&!]\S*+[ \t]*)*")
COMMENT_LINE = re.compile(r"^ *(#.*|//.*)", re.MULTILINE)
FILE_DIRECTIVE = re.compile(r"#(?:!| *(?:yaml-language-server|yamllint|vim|SPDX|Copyright)\b)")

_roots: Cache[Node] = Cache(16 * limits.MIB, weigh=lambda root: 400 * root.size + root.end)


@dataclass(frozen=True)
class Fragment:
    """A value's text, for either kind of surroundings."""

    value: Any
    inline: str
    block: str  # as it follows the colon of a key in column 0


@dataclass(frozen=True)
class Spot:
    """The deepest node on the way to a path that is written out there, and not behind an alias or a merge key."""

    path: KeyPath
    parent: Node | None
    key: Node  # a list item is its own key
    node: Node


@dataclass(frozen=True)
class TreeText:
    text: str
    notation: Notation = YAML
    floor: int = 0  # parents up to this depth stay when they are left empty

    @property
    def _root(self) -> Node:
        """Every candidate for a file starts from the same text."""
        return _roots.get((self.notation, self.text), lambda: self.notation.parse(self.text))

    def put(self, path: KeyPath, value: Any) -> "TreeText":
        spot = self._spot(path)
        if spot.path == path and spot.node.style in ("'", '"') and type(value) is str and self.notation is YAML:
            return self.put_text(path, value, yaml_scalar(value, spot.node.style))
        return self._insert(path, self._spell(value))

    def put_text(self, path: KeyPath, value: Any, text: str) -> "TreeText":
        return self._insert(path, Fragment(value, text, " " + text))

    def remove(self, path: KeyPath) -> "TreeText":
        if self._root.find(path) is None:
            return self
        spot = self._spot(path)
        if spot.path != path or not spot.parent:
            return self._replace(spot, self._spell(with_value(spot.node.value, path[len(spot.path) :], MISSING)))
        if len(spot.parent.entries or spot.parent.items) > 1:
            rest = self._drop(spot)
            if len(rest.text) >= len(self.text):  # YAML also ends a line at characters such as U+0085
                raise Unwritable
            return rest if spot.parent.items else rest.remove(path)
        if len(path) - 1 > self.floor:
            return self.remove(path[:-1])
        if len(path) == 1 or spot.parent.style:
            return self._drop(spot)
        return self.put(path[:-1], [] if spot.parent.items else {})

    def rename(self, path: KeyPath, to: KeyPath) -> "TreeText":
        """The comments above the key move with it, as do those of a parent that it leaves empty."""
        moved = self._moved(path, to)
        lost = Counter(COMMENT_LINE.findall(self.text)) - Counter(COMMENT_LINE.findall(moved.text))
        start = moved._spot(to).key.start
        if not lost or not starts_line(moved.text, start):
            return moved
        margin = " " * column(moved.text, start)
        return moved._swap((start, start, "".join(f"{comment}\n{margin}" for comment in lost.elements())))

    def _moved(self, path: KeyPath, to: KeyPath) -> "TreeText":
        spot, target = self._spot(path), self._spot(to)
        if spot.path != path or not spot.parent:
            raise Unwritable
        steps = to[len(target.path) :]
        if steps and isinstance(steps[0], str) and path[: len(target.path)] == target.path != path:
            # The new key can take the place of the old one, or of a parent that holds nothing else.
            old = self._spot(path[: len(target.path) + 1])
            if old.parent and old.parent.entries and _only_holds(old.node, path[len(old.path) :]):
                moved = self if old.path == path and not steps[1:] else self._replace_whole(old, spot, steps[1:])
                quoted = self.notation is YAML and old.key.style
                name = yaml_scalar(steps[0], old.key.style) if quoted else self.notation.key(steps[0])
                return moved._swap((old.key.start, old.key.end, name))
        return self._without_comments_above(path).remove(path)._merge(to, self, spot)

    def _without_comments_above(self, path: KeyPath) -> "TreeText":
        spot = self._spot(path)
        while spot.parent and len(spot.parent.entries or spot.parent.items) == 1 and len(spot.path) - 1 > self.floor:
            spot = self._spot(spot.path[:-1])
        if not starts_line(self.text, spot.key.start):
            return self
        start = end = line_start(self.text, spot.key.start)
        margin = self.text[end : spot.key.start]
        while start and (line := self.text[line_start(self.text, start - 1) : start]).startswith(
            (margin + "#", margin + "//")
        ):
            if FILE_DIRECTIVE.match(line):
                break
            start -= len(line)
        return self._swap((start, end, ""))

    def merge_repeat(self, path: KeyPath, key: Node, node: Node) -> "TreeText":
        """Moves the content of one repeat of a key into the other."""
        spot = replace(self._spot(path), key=key, node=node)
        return self._drop(spot)._merge(path, self, spot)

    def drop_repeat(self, path: KeyPath, key: Node, node: Node) -> "TreeText":
        return self._drop(replace(self._spot(path), key=key, node=node))

    def _replace_whole(self, old: Spot, content: Spot, steps: KeyPath) -> "TreeText":
        fragment = self._wrap(steps, self._lift(content))
        if old.parent and old.parent.style:
            return self._replace(old, fragment)
        block = shifted(fragment.block, column(self.text, old.key.start))
        return self._swap((self._after_indicator(old), line_end(self.text, self._end(old.node)), block))

    def _merge(self, to: KeyPath, origin: "TreeText", spot: Spot) -> "TreeText":
        there = self._root.find(to)
        if not (there and there.entries and spot.node.entries and not spot.node.target):
            return self._insert(to, origin._lift(spot))
        result = self
        for name, (key, node) in spot.node.members().items():
            result = result._merge((*to, name), origin, Spot((), spot.node, key, node))
        return result

    def _spot(self, path: KeyPath) -> Spot:
        root = self._root
        spot = Spot((), None, root, root)
        for step in path:
            node = spot.node
            member = node.members().get(step) if isinstance(step, str) else None
            if isinstance(step, int) and step < len(node.items):
                member = node.items[step], node.items[step]
            if node.target or not member or (node.entries and member not in node.entries):
                break
            spot = Spot((*spot.path, step), node, *member)
        return spot

    def _insert(self, path: KeyPath, fragment: Fragment) -> "TreeText":
        spot = self._spot(path)
        node, steps = spot.node, path[len(spot.path) :]
        if not steps:
            return self._replace(spot, fragment)
        step, changed = steps[0], with_value(node.value, steps, fragment.value)
        inherited = isinstance(step, str) and step in node.members()
        child = self._spell(changed[step]) if inherited else self._wrap(steps[1:], fragment)
        if node.target and node.entries and isinstance(step, str):
            alias, own = self.text[node.start : node.end], self._wrap((step,), child)
            block = shifted(f"\n<<: {alias}", self._step()) + own.block
            return self._replace(spot, Fragment(changed, f"{{<<: {alias}, {own.inline[1:]}", block))
        if node.target:
            return self._replace(spot, self._spell(changed))
        if node.entries and isinstance(step, str):
            return self._add(node, self.notation.entry(step, child.inline), f"{yaml_scalar(step)}:{child.block}")
        if node.items and isinstance(step, int):
            if step > len(node.items):
                return self.put((*spot.path, len(node.items)), None)._insert(path, fragment)
            return self._add(node, child.inline, yaml_item(child.block))
        return self._replace(spot, self._wrap(steps, fragment))

    def _add(self, node: Node, inline: str, block: str) -> "TreeText":
        key, last = node.entries[-1] if node.entries else (node.items[-1], node.items[-1])
        if node.style:
            needs_comma = not (node.entries and self.notation.line_breaks_separate)
            return self._swap(*brackets.appended(self.text, node.end - 1, (key.start, last.end), inline, needs_comma))
        start = key.start if node.entries else self._dash(last)
        end = line_end(self.text, self._end(last))
        return self._swap_block(end, end, shifted("\n" + block, column(self.text, start)))

    def _replace(self, spot: Spot, fragment: Fragment) -> "TreeText":
        node, text, end = spot.node, self.text, self._end(spot.node)
        if not spot.parent and not (node.style and node.value):
            return self._replace_root(node, fragment)
        properties = PROPERTIES.match(text, node.start) if node.anchor else None
        anchor = f"&{node.anchor} " if properties and node.anchor else ""
        one_line = "\n" not in fragment.block and node.start < end and (node.kind == "scalar" or node.style)
        if not spot.parent or spot.parent.style or one_line or (node.style == "flow" and node.value):
            gap = " " if text[node.start - 1 : node.start] == ":" and node.start == end else ""
            return self._swap((node.start, end, gap + anchor + fragment.inline))
        start = self._after_indicator(spot)
        block = f" {anchor}".rstrip() + fragment.block
        if spot.parent.items:
            block = shifted(yaml_item(block)[1:], column(text, start - 1))
        else:
            block = shifted(block, column(text, spot.key.start))
        # A comment on the key's line stays there.
        eol = line_end(text, end)
        comment = text[end:eol] if "\n" not in text[start:end] else ""
        head, line_break, body = block.partition("\n")
        return self._swap_block(start, eol, head + comment + line_break + body)

    def _replace_root(self, node: Node, fragment: Fragment) -> "TreeText":
        if self.notation is not YAML:
            return self._swap((node.start, node.end, fragment.inline))
        content = shifted(fragment.block, -self._step()).lstrip()
        if node.start < node.end:
            return self._swap_block(node.start, self._end(node), content)
        end = node.start or len(self.text.rstrip())
        return self._swap_block(end, end, f"\n{content}" if end else content)

    def _drop(self, spot: Spot) -> "TreeText":
        assert spot.parent
        text, end = self.text, self._end(spot.node)
        if spot.parent.style:
            return self._swap(brackets.removed(text, spot.key.start, end))
        start = spot.key.start if spot.parent.entries else self._dash(spot.node)
        if starts_line(text, start):
            return self._swap(without_lines(text, start, end))
        # It shares its line with a dash, which the next member takes over.
        following = spot.parent.entries[1][0].start if spot.parent.entries else self._dash(spot.parent.items[1])
        return self._swap((start, following, ""))

    def _spell(self, value: Any) -> Fragment:
        return Fragment(value, self.notation.inline(value), yaml_block(value, self._step()))

    def _wrap(self, steps: KeyPath, fragment: Fragment) -> Fragment:
        for step in reversed(steps):
            if isinstance(step, int):
                inline = f"[{'null, ' * step}{fragment.inline}]"
                block = "\n- null" * step + "\n" + yaml_item(fragment.block)
            else:
                inline = self.notation.braced(self.notation.entry(step, fragment.inline))
                block = f"\n{yaml_scalar(step)}:{fragment.block}"
            fragment = Fragment(with_value(None, (step,), fragment.value), inline, shifted(block, self._step()))
        return fragment

    def _lift(self, spot: Spot) -> Fragment:
        """The text that is there, comments included."""
        node, text = spot.node, self.text
        written = text[node.start : self._end(node)]
        is_block = node.style in ("|", ">") or (node.kind != "scalar" and not node.style and not node.target)
        inline = self.notation.inline(node.value) if is_block or not written else written
        if not spot.parent or spot.parent.style:
            return Fragment(node.value, inline, " " + inline)
        start, end = self._after_indicator(spot), line_end(text, self._end(node))
        if spot.parent.items and is_block and node.kind != "scalar":
            block = "\n" + shifted(text[node.start : end], -column(text, node.start))
            return Fragment(node.value, inline, shifted(block, self._step()))
        margin = column(text, start - 1 if spot.parent.items else spot.key.start)
        return Fragment(node.value, inline, shifted(text[start:end], -margin))

    def _after_indicator(self, spot: Spot) -> int:
        return self._dash(spot.node) + 1 if spot.key is spot.node else self.text.index(":", spot.key.end) + 1

    def _dash(self, item: Node) -> int:
        dash = self.text.rindex("-", 0, item.start)
        while self.text[dash - column(self.text, dash) : dash].strip(" -"):  # inside a comment
            dash = self.text.rindex("-", 0, dash)
        return dash

    def _end(self, node: Node) -> int:
        end = node.end
        while end > node.start and self.text[end - 1] in " \n":
            end -= 1
        return end

    def _step(self) -> int:
        nested = re.search(r"^[^\s#-].*:\n( +)[^\s#-]", self.text, re.MULTILINE)
        return len(nested[1]) if nested else 2

    def _swap_block(self, start: int, end: int, block: str) -> "TreeText":
        # A block scalar at the very end would lose its last line break.
        ending = "\n" if end == len(self.text) and (" |" in block or not end) else ""
        return self._swap((start, end, block + ending))

    def _swap(self, *swaps: Swap) -> "TreeText":
        return replace(self, text=swapped(self.text, *swaps))


def _only_holds(node: Node, steps: KeyPath) -> bool:
    for step in steps:
        if len(node.entries) != 1 or key_name(node.entries[0][0].value) != step:
            return False
        node = node.entries[0][1]
    return True
