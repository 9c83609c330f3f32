"""The diff between two renders: what changed in meaning, shown in the rendered text."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Literal

from playground.common import limits
from playground.common.caches import Cache
from playground.manifests.align import changes, equal_lines
from playground.manifests.changes import LineChange, line_changes
from playground.manifests.document import Document
from playground.manifests.pairing import Pair
from playground.manifests.secrets import secret_spans
from playground.report import DiffLine, Hunk, Noise, ObjectDiff

CONTEXT_LINES = 3
WORDS = re.compile(r"\w+|\W")

# Given the earlier document, the later one, and a line that took the place of another.
NoiseOf = Callable[[Document, Document, LineChange], Noise]
_hunks: Cache[tuple[Hunk, ...]] = Cache(
    32 * limits.MIB, weigh=lambda hunks: sum(250 + len(line.text) for hunk in hunks for line in hunk.lines)
)


def diff(
    pairs: Iterable[Pair],
    noise_of: NoiseOf,
    template_of: Callable[[Document], str],
    shown: Mapping[str, frozenset[int]],
) -> Iterator[ObjectDiff]:
    """`shown` has the lines, by object, that a hunk must hold even where they did not change."""
    noises = {pair: _noises(pair, noise_of) for pair in pairs}
    # A checksum that no other change explains is the only sign of one.
    explained = any(noise not in ("checksum", "random") for own in noises.values() for noise in own)
    for pair, own in noises.items():
        if any(noise != "random" for noise in own):
            own = own if explained else tuple("" if noise == "checksum" else noise for noise in own)
            document = pair.new or pair.old
            assert document
            yield _summary(pair, _object_hunks(pair, own, shown.get(pair.name, frozenset())), template_of(document))


def _noises(pair: Pair, noise_of: NoiseOf) -> tuple[Noise, ...]:
    """One for each of the pair's line changes."""
    if not (pair.old and pair.new):
        return ("",)
    return tuple(
        "" if None in (change.before, change.after) else noise_of(pair.old, pair.new, change)
        for change in line_changes(pair.old, pair.new)
    )


def _object_hunks(pair: Pair, noises: tuple[Noise, ...], shown: frozenset[int]) -> tuple[Hunk, ...]:
    old, new = pair.old, pair.new

    def make() -> tuple[Hunk, ...]:
        before, after = (
            each.text.replace("\r\n", "\n").removesuffix("\r").split("\n") if each else [] for each in (old, new)
        )
        if old and new:
            lines = list(_lines(before, after, line_changes(old, new), noises, shown))
        else:
            lines = [DiffLine("removed", text, before=number) for number, text in enumerate(before, 1)]
            lines += [DiffLine("added", text, after=number) for number, text in enumerate(after, 1)]
        return tuple(_cut(_with_secrets(lines, old, new), shown))

    return _hunks.get((old and old.digest, new and new.digest, noises, shown), make)


def _lines(
    before: Sequence[str],
    after: Sequence[str],
    found: Sequence[LineChange],
    noises: Sequence[Noise],
    shown: frozenset[int],
) -> Iterator[DiffLine]:
    """In the later document's order. Of the unchanged lines, only those that a hunk could hold, and one more."""
    removed: dict[int, tuple[int, DiffLine]] = {}
    rewritten: dict[int, DiffLine] = {}
    # A line may hold several changes, and is noise only if all are. So the real ones are written last.
    for change, noise in sorted(zip(found, noises, strict=True), key=lambda each: (each[1] != "random", not each[1])):
        old, new = change.before, change.after
        if noise == "random" and old is not None and new is not None:
            rewritten[new] = DiffLine("same", after[new], old + 1, new + 1, noise=noise)
            continue
        if old is not None:
            line = DiffLine("removed", before[old], before=old + 1, noise=noise)
            removed[old] = change.position, _against(line, after, new)
        if new is not None:
            rewritten[new] = _against(DiffLine("added", after[new], after=new + 1, noise=noise), before, old)

    above: dict[int, list[DiffLine]] = {}
    for _, (position, line) in sorted(removed.items()):
        above.setdefault(position, []).append(line)
    earlier = _counterparts(_unchanged(after, rewritten), _unchanged(before, removed))
    reach = CONTEXT_LINES + 1
    anchors = {*above, *rewritten, *(number - 1 for number in shown)}
    lines: list[DiffLine] = []
    for index in sorted({index for anchor in anchors for index in range(max(anchor - reach, 0), anchor + reach + 1)}):
        lines += above.get(index, ())
        if index < len(after):
            number = earlier[index] + 1 if index in earlier else None
            lines.append(rewritten.get(index) or DiffLine("same", after[index], number, index + 1))
    for _, run in groupby(lines, key=lambda line: line.kind == "same"):
        yield from sorted(run, key=lambda line: line.kind == "added")


def _with_secrets(lines: list[DiffLine], old: Document | None, new: Document | None) -> list[DiffLine]:
    before, after = (secret_spans(each) if each else {} for each in (old, new))
    if not (before or after):
        return lines
    spans = (after.get(line.after - 1, ()) if line.after else before.get((line.before or 0) - 1, ()) for line in lines)
    return [replace(line, secret=own) for line, own in zip(lines, spans, strict=True)]


def _unchanged(lines: Sequence[str], changed: Iterable[int]) -> dict[int, str]:
    by_index = dict(enumerate(lines))
    for index in changed:
        del by_index[index]
    return by_index


def _counterparts(own: dict[int, str], other: dict[int, str]) -> dict[int, int]:
    """For each line, the index of the same one on the other side, whatever its layout or quoting."""
    if list(own.values()) == list(other.values()):
        return dict(zip(own, other, strict=True))

    def bare(lines: dict[int, str]) -> dict[int, str]:
        return {index: line.lstrip(" -").replace('"', "").replace("'", "") for index, line in lines.items()}

    return equal_lines(bare(own), bare(other))


def _against(line: DiffLine, other: Sequence[str], index: int | None) -> DiffLine:
    if index is None:
        return line
    words = WORDS.findall(line.text[:2000])
    ranges = [own for own, _ in changes(words, WORDS.findall(other[index][:2000])) if own]
    changed = tuple((len("".join(words[: own.start])), len("".join(words[: own.stop]))) for own in ranges)
    return replace(line, changed=changed)


def _cut(lines: list[DiffLine], shown: frozenset[int]) -> Iterator[Hunk]:
    spans: list[list[int]] = []
    for index, line in enumerate(lines):
        if line.kind != "same" or line.after in shown:
            if spans and index - CONTEXT_LINES <= spans[-1][1]:
                spans[-1][1] = index + CONTEXT_LINES + 1
            else:
                spans.append([max(index - CONTEXT_LINES, 0), index + CONTEXT_LINES + 1])
    return (Hunk(tuple(lines[start:end])) for start, end in spans)


def _summary(pair: Pair, hunks: tuple[Hunk, ...], template: str) -> ObjectDiff:
    change: Literal["added", "removed", "changed"] = "added" if not pair.old else "changed" if pair.new else "removed"
    kinds = ["noise" if line.noise else line.kind for hunk in hunks for line in hunk.lines if line.kind != "same"]
    counts = kinds.count("added"), kinds.count("removed"), kinds.count("noise")
    return ObjectDiff(pair.name, change, hunks, template, *counts)
