"""A template's output as an excerpt: its places are the template's, and its edits go into the template's own text."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise

from playground.inputs.editing.excerpt import Edits, Excerpt, differences
from playground.inputs.templating.variables import Piece
from playground.inputs.values import placeholders
from playground.report import Edit, Place


class Output(Excerpt):
    """The pieces whose indexes are in `holes` show as one character each, and so can be moved or put in quotes."""

    def __init__(self, template: Excerpt, pieces: Sequence[Piece], holes: Collection[int] = ()) -> None:
        super().__init__(template.file)
        self._template, self._pieces, self._holes = template, pieces, holes
        shown = [placeholders.hole(index) if index in holes else piece.text for index, piece in enumerate(pieces)]
        self.text, self.starts = "".join(shown), [0, *accumulate(map(len, shown))]

    def place(self, start: int, end: int) -> Place:
        while end > start and self.text[end - 1 : end].isspace():
            end -= 1
        if not self._pieces:
            return self._template.place(0, 0)
        first, last = self._covered(start, end)
        outer_start, outer_end = self._offset(first, start, False), self._offset(last, end, True)
        return self._template.place(outer_start, outer_end if outer_end >= outer_start else self._pieces[first].end)

    def edit(self, start: int, end: int, text: str) -> Edit:
        """One that changes nothing, where the template has no such stretch."""
        if not self._is_written(start, end):
            return self._template.edit(0, 0, "")
        first, last = self._covered(start, end)
        outer_start = self._offset(first, start, start == self.starts[first + 1])
        outer_end = self._offset(last, end, True) if end > start else outer_start
        restored = placeholders.HOLE.sub(lambda hole: self._action(hole[0]), text)
        return self._template.edit(outer_start, outer_end, restored)

    def rewrite(self, text: str) -> Edits:
        """None at all, if they would lose an action or cross one."""
        swaps = differences(self.text, text)
        lost = Counter(placeholders.HOLE.findall(self.text)) - Counter(placeholders.HOLE.findall(text))
        if lost or not all(self._is_written(start, end) for start, end, _ in swaps):
            return ()
        return tuple(self.edit(*swap) for swap in swaps)

    def _action(self, hole: str) -> str:
        index = placeholders.holes_in(hole)[0]
        return self._pieces[index].action if index in self._holes else hole

    def _covered(self, start: int, end: int) -> tuple[int, int]:
        """The first and the last piece. An empty span between two pieces belongs to the earlier one."""
        count = len(self._pieces)
        last = min(max(bisect_left(self.starts, end) - 1, 0), count - 1)
        return min(bisect_right(self.starts, start) - 1, last), last

    def _offset(self, index: int, offset: int, is_end: bool) -> int:
        piece = self._pieces[index]
        if piece.action:
            return piece.end if is_end else piece.start
        return min(piece.start + offset - self.starts[index], piece.end)

    def _is_written(self, start: int, end: int) -> bool:
        """No condition, loop or computed block lies in the span."""
        if not self._pieces:
            return False
        first, last = self._covered(start, end)
        pieces = self._pieces[first : last + 1]
        is_plain = all(not piece.action or index in self._holes for index, piece in enumerate(pieces, first))
        return is_plain and all(one.end == other.start for one, other in pairwise(pieces))
