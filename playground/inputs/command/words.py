"""One word of a shell command, and changing it without upsetting its quotes or variables."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from playground.inputs.editing.excerpt import Swap, Unwritable, narrowed

SAFE = {"": re.compile(r"[\w@%+=:,./-]*"), '"': re.compile(r'[^"$`\\!]*'), "'": re.compile(r"[^']*")}
# A guess is a stand-in. An accident is a dollar sign that seems to have been meant as text.
Kind = Literal["text", "escape", "variable", "guess", "accident"]


@dataclass(frozen=True)
class Piece:
    text: str  # what the program receives
    start: int
    end: int
    quote: str = ""
    kind: Kind = "text"
    source: str = ""  # of an expansion


@dataclass(frozen=True)
class Word:
    start: int
    end: int
    pieces: tuple[Piece, ...]

    @cached_property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    @property
    def is_guess(self) -> bool:
        return any(piece.kind == "guess" for piece in self.pieces)

    def between(self, start: int, end: int) -> list[Piece]:
        """The pieces for a span of the text. An expansion is never cut."""
        found, position = [], 0
        for piece in self.pieces:
            first, last = max(start - position, 0), min(end - position, len(piece.text))
            if first < last and piece.kind == "text":
                found.append(
                    replace(piece, text=piece.text[first:last], start=piece.start + first, end=piece.start + last)
                )
            elif first < last or (piece.kind == "accident" and start <= position <= end):
                found.append(piece)
            position += len(piece.text)
        return found

    def without_prefix(self, length: int) -> "Word":
        """The value of `--flag=value`."""
        pieces = tuple(self.between(length, len(self.text)))
        if pieces and self.pieces[0].source:
            pieces = (replace(self.pieces[0], text=self.pieces[0].text[length:]), *self.pieces[1:])
        return Word(self.start if self.pieces[0].quote else self.start + length, self.end, pieces)

    def changed(self, swaps: list[Swap]) -> list[Swap]:
        """Changes to the text, as changes to the script: in place if the quotes there allow it."""
        swaps = [narrowed(start, self.text[start:end], new) for start, end, new in sorted(swaps)]
        in_place = [self._in_place(*swap) for swap in swaps]
        if all(in_place):
            return [swap for swap in in_place if swap]
        pieces, position = [], 0
        for start, end, new in swaps:
            pieces += [*self.between(position, start), Piece(new, 0, 0)]
            position = end
        pieces += self.between(position, len(self.text))
        if sum(len(piece.text) for piece in pieces) != len(self.text) + sum(len(new) - e + s for s, e, new in swaps):
            raise Unwritable  # it would cut into a variable
        return [(self.start, self.end, spelt(pieces, double=any(piece.quote == '"' for piece in self.pieces)))]

    def _in_place(self, start: int, end: int, new: str) -> Swap | None:
        if any(piece.kind in ("escape", "accident") for piece in self.pieces):
            return None
        position = 0
        for piece in self.pieces:
            inside = piece.kind == "text" and position <= start and end <= position + len(piece.text)
            if inside and SAFE[piece.quote].fullmatch(new):
                return piece.start + start - position, piece.start + end - position, new
            position += len(piece.text)
        return None


def spelt(pieces: list[Piece], double: bool = False) -> str:
    """A word for the shell, in which variables stay variables."""
    pieces = [piece for piece in pieces if piece.kind != "accident"]
    text = "".join(piece.text for piece in pieces)
    if not any(piece.source for piece in pieces):
        if SAFE[""].fullmatch(text) and text and not double:
            return text
        if not (double and SAFE['"'].fullmatch(text)):
            return "'" + text.replace("'", "'\\''") + "'"
    parts = [piece.source or re.sub(r'["$`]|\\(?![,.{])', r"\\\g<0>", piece.text) for piece in pieces]
    for index, part in enumerate(parts):
        if pieces[index].source and re.match(r"[\w\[:]", "".join(parts[index + 1 :])):
            parts[index] = re.sub(r"^\$(\w+)$", r"${\1}", part)  # what follows would run into the name
    return f'"{"".join(parts)}"'


def quoted(text: str) -> str:
    return spelt([Piece(text, 0, 0)])
