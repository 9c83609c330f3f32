"""Looks for many texts at once, in time that does not grow with their number."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from playground.sharing.redaction.extents import Span

SHORTEST, PIECE = 6, 256


@dataclass
class Needles:
    _labels: dict[str, str] = field(default_factory=dict)
    _lengths: dict[str, set[int]] = field(default_factory=dict)  # by how they start

    def add(self, needle: str, label: str) -> None:
        """A long one is looked for in overlapping pieces, so no comparison is long."""
        last = max(len(needle) - PIECE, 0)
        for piece in (needle[start : start + PIECE] for start in (*range(0, last, PIECE - SHORTEST), last)):
            self._labels.setdefault(piece, label)
            self._lengths.setdefault(piece[:SHORTEST], set()).add(len(piece))

    def found_in(self, text: str) -> Iterator[tuple[Span, str]]:
        lengths = self._lengths
        for start in (at for at in range(len(text) if lengths else 0) if text[at : at + SHORTEST] in lengths):
            for length in lengths[text[start : start + SHORTEST]]:
                if label := self._labels.get(text[start : start + length]):
                    yield (start, start + length), label
