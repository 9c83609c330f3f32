"""The lines whose meaning differs between two documents. Layout, quoting, comments and key order have none."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import msgspec
from rapidfuzz.distance import Indel

from playground.common import limits
from playground.common.caches import Cache
from playground.common.values import KeyPath, same
from playground.common.yamltree import Node, key_name
from playground.manifests.align import changes
from playground.manifests.document import Document

Entry = tuple[Node, Node]  # a key and its value; a list item is its own key
GREATEST_DISTANCE, ITEMS_SEARCHED, CHARACTERS_COMPARED = 0.4, 20, 2000

_line_changes: Cache[list["LineChange"]] = Cache(16 * limits.MIB, weigh=lambda found: 250 * len(found))


@dataclass(frozen=True, slots=True)
class LineChange:
    """A removed line, an added line, or one in the place of another, by index."""

    before: int | None
    after: int | None
    position: int  # the index of the later document's line above which it is shown
    # Where one scalar took the place of another: its path in the earlier document, and the two texts.
    field: KeyPath = ()
    texts: tuple[str, str] = ("", "")


def line_changes(old: Document, new: Document) -> list[LineChange]:
    def compare() -> list[LineChange]:
        if old.error or new.error:
            before, after = ([line.rstrip("\r") for line in each.lines] for each in (old, new))
            return list(_text_changes(before, after, 0, 0))
        return list(_Comparison(old, new).entries((old.root, old.root), (new.root, new.root), ()))

    return [] if old.text == new.text else _line_changes.get((old.digest, new.digest), compare)


@dataclass(frozen=True)
class _Comparison:
    old: Document
    new: Document

    def entries(self, before: Entry, after: Entry, path: KeyPath) -> Iterator[LineChange]:
        old, new = before[1], after[1]
        # `==` only rules out quickly: it takes 1 for true. A repeated key counts even where it loses.
        may_be_equal = old.value == new.value
        if may_be_equal and self.old.text[old.start : old.end] == self.new.text[new.start : new.end]:
            return
        is_equal = may_be_equal and same(old.value, new.value)
        if is_equal and not (old.repeated_keys() or new.repeated_keys()):
            return
        if old.kind == new.kind == "scalar":
            if repr(old.value) != repr(new.value):  # NaN is not equal to itself
                yield from (
                    replace(each, field=path, texts=(old.text, new.text)) for each in self._whole(before, after)
                )
        elif old.kind == new.kind and old.value and new.value and not (old.target or new.target):
            yield from self._collections(old, new, path)
        elif not is_equal:
            yield from self._whole(before, after)

    def _collections(self, old: Node, new: Node, path: KeyPath) -> Iterator[LineChange]:
        before, after = (node.entries or [(item, item) for item in node.items] for node in (old, new))
        pairs = _paired_keys(before, after) if old.kind == "map" else _paired_items(old.items, new.items)
        old_lines, new_lines = _span(self.old, (old, old)), _span(self.new, (new, new))
        on_one_line = old.style == new.style == "flow" and len(old_lines) == len(new_lines) == 1
        if on_one_line and not len(pairs) == len(before) == len(after):
            yield LineChange(old_lines.start, new_lines.start, new_lines.start)
            return
        position = new_lines.start
        for index, entry in enumerate(before):
            if index in pairs:
                step = key_name(entry[0].value) if old.kind == "map" else index
                yield from self.entries(entry, after[pairs[index]], (*path, step))
                position = _span(self.new, after[pairs[index]]).stop
            else:
                yield from (LineChange(line, None, position) for line in _span(self.old, entry))
        for index in sorted(set(range(len(after))) - set(pairs.values())):
            yield from (LineChange(None, line, line) for line in _span(self.new, after[index]))

    def _whole(self, before: Entry, after: Entry) -> list[LineChange]:
        """Two entries that differ and cannot be taken apart. Of a long text, only some lines will."""
        old, new = _span(self.old, before), _span(self.new, after)
        old_texts, new_texts = _unindented(self.old, old, before[1]), _unindented(self.new, new, after[1])
        if before[1].kind == after[1].kind == "scalar":
            if found := list(_text_changes(old_texts, new_texts, old.start, new.start)):
                return found
        elif old_texts[0] == new_texts[0] and old_texts[0].endswith(":"):  # the key alone
            old, new = old[1:], new[1:]
        paired = min(len(old), len(new), 1)
        return [
            *(LineChange(old.start, new.start, new.start) for _ in range(paired)),
            *(LineChange(line, None, new.start) for line in old[paired:]),
            *(LineChange(None, line, line) for line in new[paired:]),
        ]


def _span(document: Document, entry: Entry) -> range:
    """The indexes of the entry's lines."""
    key, node = entry
    lines, starts = document.lines, document.line_starts
    first = bisect_right(starts, key.start) - 1
    last = min(bisect_right(starts, max(node.end - 1, key.start)), len(lines)) - 1
    while last > first and not lines[last].strip() and not node.text.endswith("\n\n"):
        last -= 1
    if key is node and first and lines[first - 1].strip() == "-" and not lines[first].lstrip().startswith("-"):
        first -= 1
    return range(min(first, last), last + 1)


def _unindented(document: Document, span: range, node: Node) -> list[str]:
    """In a literal block, only the margin is layout."""
    head, *body = (line.rstrip("\r") for line in document.lines[span.start : span.stop])
    if node.style != "|":
        return [line.strip() for line in (head, *body)]
    margin = next((len(line) - len(line.lstrip(" ")) for line in body if line.strip()), 0)
    chomping = head.rpartition("|")[2][:2].strip("123456789 #")
    return [f"|{chomping}", *(line[margin:] for line in body)]


def _text_changes(before: Sequence[str], after: Sequence[str], old_start: int, new_start: int) -> Iterator[LineChange]:
    for removed, added in changes(before, after):
        pairs = _counterparts(before, removed, after, added)
        for index in removed:
            other = pairs[index] + new_start if index in pairs else None
            yield LineChange(index + old_start, other, added.start + new_start)
        for index in sorted(set(added) - set(pairs.values())):
            yield LineChange(None, index + new_start, index + new_start)


def _counterparts(before: Sequence[str], removed: range, after: Sequence[str], added: range) -> dict[int, int]:
    if len(removed) == len(added):
        return dict(zip(removed, added, strict=True))
    by_key = {after[index].partition(":")[0]: index for index in reversed(added)}
    return {index: by_key.pop(key) for index in removed if (key := before[index].partition(":")[0]) in by_key}


def _paired_keys(before: list[Entry], after: list[Entry]) -> dict[int, int]:
    """The index after, by the index before. The repeats of a key are paired as the items of a list are."""
    indexes: dict[str, tuple[list[int], list[int]]] = {}
    for side, entries in enumerate((before, after)):
        for index, (key, _) in enumerate(entries):
            indexes.setdefault(key_name(key.value), ([], []))[side].append(index)
    pairs = {}
    for old, new in indexes.values():
        if len(old) == len(new) == 1:
            pairs[old[0]] = new[0]
        elif old and new:
            repeats = _paired_items([before[index][1] for index in old], [after[index][1] for index in new])
            pairs |= {old[left]: new[right] for left, right in repeats.items()}
    return pairs


def _paired_items(before: list[Node], after: list[Node]) -> dict[int, int]:
    """By name or equal value, then by likeness. Order has meaning, so an item that moved has no counterpart."""
    old_names, new_names = ([_identity(item) for item in items] for items in (before, after))
    pairs: dict[int, int] = {}
    done = 0, 0
    for old, new in [*changes(old_names, new_names), (range(len(before), 0), range(len(after), 0))]:
        pairs |= zip(range(done[0], old.start), range(done[1], new.start), strict=True)
        pairs |= zip(old, new, strict=True) if len(old) == len(new) else _similar(before, old, after, new)
        done = old.stop, new.stop
    return pairs


def _similar(before: list[Node], old: range, after: list[Node], new: range) -> list[tuple[int, int]]:
    """The likest first, as long as no two pairs cross. Items with different names are different items."""
    old_texts, new_texts = (
        {
            index: _canonical(items[index])[:CHARACTERS_COMPARED]
            for index in own[:ITEMS_SEARCHED]
            if not _name(items[index])
        }
        for items, own in ((before, old), (after, new))
    )
    distances = sorted(
        (Indel.normalized_distance(old_texts[left], new_texts[right]), left, right)
        for left, right in product(old_texts, new_texts)
    )
    pairs: list[tuple[int, int]] = []
    for distance, left, right in distances:
        if distance <= GREATEST_DISTANCE and all((left - each[0]) * (right - each[1]) > 0 for each in pairs):
            pairs.append((left, right))
    return pairs


def _name(item: Node) -> str:
    name = item.value.get("name") if item.kind == "map" else None
    return name if isinstance(name, str) else ""


def _identity(item: Node) -> str:
    return f"name: {_name(item)}" if _name(item) else _canonical(item)


def _canonical(node: Node) -> str:
    return msgspec.json.encode(node.value, order="sorted").decode()
