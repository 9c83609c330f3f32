"""The diff between two renders: object by object, then line by line, so that a repeated key stays visible."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from playground.common import limits
from playground.common.caches import Cache
from playground.manifests.align import changes
from playground.manifests.document import Document
from playground.manifests.objects import Objects
from playground.report import DiffLine, Hunk, ObjectDiff

CONTEXT_LINES = 3
WORDS = re.compile(r"\w+|\W")
VERSION_LABEL = re.compile(r"""\s*["']?(?:helm\.sh/chart|chart|app\.kubernetes\.io/version)["']?: """)
CHECKSUM = re.compile(r"""\s*[^\s:]*(?:checksum|hash|sha\d*)[^\s:]*: ["']?[0-9a-f]{32,}["']?\s*$""", re.IGNORECASE)

# Given the earlier document, a line's index in it and the line that took its place: is the difference mere chance?
IsRandom = Callable[[Document, int, str], bool]
_changes: Cache[list[tuple[range, range]]] = Cache(4 * limits.MIB, weigh=lambda stretches: 200 * len(stretches))
_hunks: Cache[tuple[Hunk, ...]] = Cache(
    32 * limits.MIB, weigh=lambda hunks: sum(250 + len(line.text) for hunk in hunks for line in hunk.lines)
)


def diff(
    before: Objects,
    after: Objects,
    is_random: IsRandom,
    template_of: Callable[[Document], str],
    shown: Mapping[str, frozenset[int]],
) -> Iterator[ObjectDiff]:
    """`shown` has the lines, by object, that a hunk must hold even where they did not change."""
    renamed = _renamed(before, after)
    for name, new in after.by_name.items():
        old = before.by_name.get(renamed.get(name, name))
        if old is not None and old.text == new.text:
            continue
        random = _random_lines(old, new, is_random) if old else {}
        hunks = _object_hunks(old, new, random, shown.get(name, frozenset()))
        if hunks:
            yield _summary(name, "changed" if old else "added", hunks, template_of(new))
    for name, old in before.by_name.items():
        if name not in after.by_name and name not in renamed.values():
            yield _summary(name, "removed", _object_hunks(old, None, {}, frozenset()), template_of(old))


def _renamed(before: Objects, after: Objects) -> dict[str, str]:
    """A template's only object of a kind is the same object under a new name, be it chosen or random."""

    def unpaired(own: Objects, other: Objects) -> dict[tuple[str, str], list[str]]:
        names: dict[tuple[str, str], list[str]] = {}
        for name, document in own.by_name.items():
            if name not in other.by_name:
                names.setdefault((document.source, document.kind), []).append(name)
        return names

    old, new = unpaired(before, after), unpaired(after, before)
    return {names[0]: old[key][0] for key, names in new.items() if len(names) == len(old.get(key, ())) == 1}


def _random_lines(old: Document, new: Document, is_random: IsRandom) -> dict[int, int]:
    """The index before, by the index after."""
    found = {}
    for removed, added in _changes.get((old.digest, new.digest), lambda: changes(old.lines, new.lines)):
        for before, after in _counterparts(old.lines, removed, new.lines, added).items():
            if is_random(old, before, new.lines[after]):
                found[after] = before
    return found


def _object_hunks(
    old: Document | None, new: Document | None, random: dict[int, int], shown: frozenset[int]
) -> tuple[Hunk, ...]:
    def make() -> tuple[Hunk, ...]:
        before, after = list(old.lines) if old else [], new.lines if new else []
        for after_index, before_index in random.items():
            before[before_index] = after[after_index]
        stretches = changes(before, after)
        return tuple(_cut(list(_lines(before, after, stretches, random, shown)), shown)) if stretches else ()

    return _hunks.get((old and old.digest, new and new.digest, tuple(random), shown), make)


def _lines(
    before: Sequence[str],
    after: Sequence[str],
    stretches: list[tuple[range, range]],
    random: Mapping[int, int],
    shown: frozenset[int],
) -> Iterator[DiffLine]:
    """Of the unchanged lines, only those that a hunk could hold, and one more to keep hunks apart."""
    position, reach = 0, CONTEXT_LINES + 1
    anchors = {edge for _, added in stretches for edge in (added.start, added.stop)} | {line - 1 for line in shown}
    near = {index for anchor in anchors for index in range(anchor - reach, anchor + reach + 1)}
    for removed, added in [*stretches, (range(len(before), len(before)), range(len(after), len(after)))]:
        for index in filter(near.__contains__, range(position, added.start)):
            number = index + removed.start - added.start + 1
            yield DiffLine("same", after[index], number, index + 1, noise="random" if index in random else "")
        pairs = _counterparts(before, removed, after, added)
        for index in removed:
            yield _against(DiffLine("removed", before[index], before=index + 1), after, pairs.get(index))
        back = {new: old for old, new in pairs.items()}
        for index in added:
            yield _against(DiffLine("added", after[index], after=index + 1), before, back.get(index))
        position = added.stop


def _counterparts(before: Sequence[str], removed: range, after: Sequence[str], added: range) -> dict[int, int]:
    if len(removed) == len(added):
        return dict(zip(removed, added, strict=True))
    by_key = {after[index].partition(":")[0]: index for index in reversed(added)}
    return {index: by_key.pop(key) for index in removed if (key := before[index].partition(":")[0]) in by_key}


def _against(line: DiffLine, other: Sequence[str], index: int | None) -> DiffLine:
    if index is None:
        return line
    words = WORDS.findall(line.text[:2000])
    ranges = [own for own, _ in changes(words, WORDS.findall(other[index][:2000])) if own]
    changed = tuple((len("".join(words[: own.start])), len("".join(words[: own.stop]))) for own in ranges)
    if CHECKSUM.match(line.text) and CHECKSUM.match(other[index]):
        return replace(line, changed=changed, noise="checksum")
    is_version = VERSION_LABEL.match(line.text) and VERSION_LABEL.match(other[index])
    return replace(line, changed=changed, noise="version" if is_version else "")


def _cut(lines: list[DiffLine], shown: frozenset[int]) -> Iterator[Hunk]:
    spans: list[list[int]] = []
    for index, line in enumerate(lines):
        if line.kind != "same" or line.after in shown:
            if spans and index - CONTEXT_LINES <= spans[-1][1]:
                spans[-1][1] = index + CONTEXT_LINES + 1
            else:
                spans.append([max(index - CONTEXT_LINES, 0), index + CONTEXT_LINES + 1])
    return (Hunk(tuple(lines[start:end])) for start, end in spans)


def _summary(
    name: str, change: Literal["added", "removed", "changed"], hunks: tuple[Hunk, ...], template: str
) -> ObjectDiff:
    kinds = ["noise" if line.noise else line.kind for hunk in hunks for line in hunk.lines if line.kind != "same"]
    return ObjectDiff(name, change, hunks, template, kinds.count("added"), kinds.count("removed"), kinds.count("noise"))
