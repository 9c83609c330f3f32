"""Text taken out of a paste, which still knows where each character came from and how to write it back."""

import difflib
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from playground.common.text import SNIPPET_CHARACTERS, SNIPPET_LINES
from playground.report import Edit, Place
from playground.request import File

Swap = tuple[int, int, str]  # start, end, and the text that stands there instead
Edits = tuple[Edit, ...]
COMMENT_LINE = re.compile(" *#")


class Unwritable(Exception):
    """This way of making a change does not exist here."""


class _Gap(NamedTuple):
    start: int
    end: int
    outer_start: int
    outer_end: int


class Excerpt:
    def __init__(self, file: File) -> None:
        self.file, self.text = file, file.text
        self._outer: Excerpt | None = None
        self._gaps: list[_Gap] = []
        self._encode: Callable[[str], str] = str

    def cut(self, start: int, end: int, swaps: Iterable[Swap] = (), encode: Callable[[str], str] = str) -> "Excerpt":
        """A part of this text, after ordered swaps. `encode` undoes them for text that is written into it."""
        inner = Excerpt(self.file)
        inner._outer, inner._encode, inner._gaps = self, encode, [_Gap(0, 0, start, start)]
        pieces, length = [], 0
        for swap_start, swap_end, text in swaps:
            pieces += [self.text[start:swap_start], text]
            length += swap_start - start + len(text)
            inner._gaps.append(_Gap(length - len(text), length, swap_start, swap_end))
            start = swap_end
        inner.text = "".join([*pieces, self.text[start:end]])
        return inner

    def dedented(self, start: int, end: int, width: int | None = None) -> "Excerpt":
        """Whole lines, less `width` characters of indentation, or less all that they share."""
        lines = self.text[start:end]
        if width is None:
            found = re.findall(r"^[ \t]*(?=\S)", lines, re.MULTILINE) or [""]
            width = shared(min(found), max(found))
        if not width:
            return self.cut(start, end)
        margins = list(re.finditer(rf"(\A|\n)([ \t]{{0,{width}}})", lines))
        margin = max((match[2] for match in margins), key=len)
        swaps = [(start + match.start(), start + match.end(), match[1]) for match in margins]
        return self.cut(start, end, swaps, lambda text: re.sub(r"\n(?!\n)", "\n" + margin, text))

    def place(self, start: int, end: int) -> Place:
        while end > start and self.text[end - 1 : end].isspace():
            end -= 1
        if self._outer:
            return self._outer.place(*self._outer_span(start, end))
        starts = self._line_starts
        line, end_line = bisect_right(starts, start), bisect_right(starts, end)
        first, last = starts[line - 1], starts[min(end_line, line + SNIPPET_LINES - 1)] - 1
        snippet = self.text[first : min(last, first + SNIPPET_CHARACTERS)].replace("\r\n", "\n").rstrip("\r")
        columns = start - first + 1, end - starts[end_line - 1] + 1
        return Place(self.file.name, line, end_line, *columns, snippet=snippet)

    def line_place(self, offset: int) -> Place:
        offset = min(offset, len(self.text.rstrip()))
        line = self.text[line_start(self.text, offset) : line_end(self.text, offset)]
        end = line_end(self.text, offset)
        return self.place(end - len(line.lstrip(" ")), end)

    def edit(self, start: int, end: int, text: str) -> Edit:
        if not self._outer:
            return Edit(self.file.name, start, end, text)
        return self._outer.edit(*self._outer_span(start, end), self._encode(text))

    def restored(self, text: str) -> str:
        """With this cut's own swaps undone."""
        return self._encode(text)

    def rewrite(self, text: str) -> Edits:
        return tuple(self.edit(*swap) for swap in differences(self.text, text))

    @cached_property
    def _line_starts(self) -> list[int]:
        return [
            0,
            *(match.end() for match in re.finditer("\n" if "\n" in self.text else "\r", self.text)),
            len(self.text) + 1,
        ]

    def _outer_span(self, start: int, end: int) -> tuple[int, int]:
        gap = self._gaps[bisect_right(self._gaps, start, key=_gap_start) - 1]
        outer_start = gap.outer_start if start < gap.end else gap.outer_end + start - gap.end
        if end <= start:
            return outer_start, outer_start
        gap = self._gaps[bisect_left(self._gaps, end, key=_gap_start) - 1]
        return outer_start, gap.outer_end + max(end - gap.end, 0)


def _gap_start(gap: _Gap) -> int:
    return gap.start


def normalised(file: File) -> Excerpt:
    """Without a byte order mark or carriage returns. New lines end as the file's own do."""
    whole, start = Excerpt(file), int(file.text.startswith("\ufeff"))
    swaps = [(*match.span(), "\n") for match in re.finditer("\r\n?", file.text)]
    if not swaps:
        return whole.cut(start, len(file.text)) if start else whole
    ending = "\r\n" if "\r\n" in file.text else "\n" if "\n" in file.text else "\r"
    return whole.cut(start, len(file.text), swaps, lambda text: text.replace("\n", ending))


def differences(old: str, new: str) -> list[Swap]:
    # A line owns the break before it, so that a change never touches the margin of the line after it.
    before, after = re.split(r"(?=\r\n|(?<!\r)\n)", old), re.split(r"(?=\r\n|(?<!\r)\n)", new)
    head = shared(before, after)
    tail = shared(before[head:][::-1], after[head:][::-1])
    position = sum(map(len, before[:head]))
    before, after = before[head : len(before) - tail], after[head : len(after) - tail]
    swaps = []
    for tag, old_first, old_last, new_first, new_last in difflib.SequenceMatcher(None, before, after).get_opcodes():
        removed = "".join(before[old_first:old_last])
        if tag != "equal":
            swaps.append(narrowed(position, removed, "".join(after[new_first:new_last])))
        position += len(removed)
    return swaps


def shared(left: Sequence[object], right: Sequence[object]) -> int:
    """The length of their common start."""
    unequal = (index for index, pair in enumerate(zip(left, right, strict=False)) if pair[0] != pair[1])
    return next(unequal, min(len(left), len(right)))


def narrowed(position: int, removed: str, added: str) -> Swap:
    head = len(removed[: shared(removed, added)].rstrip("\r\n"))
    tail = shared(removed[head:][::-1], added[head:][::-1])
    return position + head, position + len(removed) - tail, added[head : len(added) - tail]


def swapped(text: str, *swaps: Swap) -> str:
    for start, end, new in sorted(swaps, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def column(text: str, offset: int) -> int:
    return offset - line_start(text, offset)


def margin_at(text: str, offset: int) -> str:
    line = text[line_start(text, offset) : line_end(text, offset)]
    return line[: len(line) - len(line.lstrip(" \t"))]


def starts_line(text: str, offset: int) -> bool:
    return not text[line_start(text, offset) : offset].strip()


def in_comment_line(text: str, offset: int) -> bool:
    return bool(COMMENT_LINE.match(text, line_start(text, offset)))


def shifted(text: str, columns: int) -> str:
    """Moves every line but the first to the right or, if negative, to the left."""
    if columns < 0:
        return re.sub(rf"\n {{0,{-columns}}}", "\n", text)
    return re.sub(r"\n(?=[^\n])", "\n" + " " * columns, text)


def without_lines(text: str, start: int, end: int) -> Swap:
    start, end = line_start(text, start), line_end(text, end)
    return (start - 1, end, "") if start else (0, min(end + 1, len(text)), "")
