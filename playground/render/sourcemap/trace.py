"""The source map: which token of which template wrote each part of the true output."""

import base64
import bisect
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

from playground.common.text import place_of_line
from playground.manifests.align import likest, matching_line
from playground.manifests.document import Document, parts_of
from playground.render.helm import Render
from playground.render.sourcemap.instrument import FIELD, MARKER, NOTES
from playground.render.subcharts import Scope, scope_of
from playground.render.templates.outline import Outline
from playground.render.templates.reads import Use
from playground.report import Place


@dataclass(frozen=True, eq=False)
class Piece:
    """All that one token printed, on one pass."""

    use: Use
    callers: tuple[Use, ...]  # innermost first
    start: int
    text: str  # with the space that the template has after it

    @property
    def printed(self) -> str:
        return self.text.strip()


@dataclass(frozen=True)
class Origin:
    """A piece's share in one rendered line."""

    piece: Piece
    line: int  # within the piece, from 0
    start: int  # columns of the rendered line, from 0
    end: int
    outline: Outline

    @property
    def use(self) -> Use:
        return self.piece.use

    def places(self, label: str = "") -> list[Place]:
        """The template line, then the includes that led to it."""
        token = self.use.token
        place = self.outline.place(self.use, label)
        if token.kind == "text":
            file = self.outline.chart.file(token.file)
            first = file.text.count("\n", 0, token.end - len(token.body.lstrip())) + 1
            place = place_of_line(file, first + self.line, "template", label)
        return [place, *(self.outline.place(caller, "included here") for caller in self.piece.callers)]


class TracedFile:
    def __init__(self, marked: str, uses: list[list[Use]]) -> None:
        first, *parts = MARKER.split(marked.replace("<no value>", ""))
        self.pieces: list[Piece] = []
        texts, position = [first], len(first)
        callers: tuple[Use, ...] = ()
        for file, token, calls, text in zip(parts[::4], parts[1::4], parts[2::4], parts[3::4], strict=True):
            if file is None:
                callers = callers[1:]
            elif int(file) < len(uses) and int(token) < len(uses[int(file)]):  # a value may hold a marker's look-alike
                use = uses[int(file)][int(token)]
                self.pieces.append(Piece(use, callers, position, text))
                callers = (use, *callers) if calls else callers
            texts.append(text)
            position += len(text)
        self.text = "".join(texts)
        self._starts = [piece.start for piece in self.pieces]

    @cached_property
    def documents(self) -> list[tuple[int, list[str]]]:
        """The offset and lines of each, cut as Helm cuts them."""
        found, position = [], 0
        for part in parts_of(self.text):
            position = self.text.index(part, position)
            found.append((position, part.split("\n")))
            position += len(part)
        return found

    @cached_property
    def by_use(self) -> dict[Use, list[Piece]]:
        found: dict[Use, list[Piece]] = {}
        for piece in self.pieces:
            found.setdefault(piece.use, []).append(piece)
        return found

    @cached_property
    def entered(self) -> set[Use]:
        """The guards whose block ran."""
        inside = {use.guards: use for use in self.by_use if use.token.kind != "else"}.values()
        return {guard for use in inside for guard in use.branches} | {u for u in self.by_use if u.token.kind == "else"}

    def between(self, start: int, end: int) -> list[Piece]:
        return self.pieces[max(bisect.bisect_right(self._starts, start) - 1, 0) : bisect.bisect_left(self._starts, end)]


# Each template's last trace, with its encoded text: an edit changes few of them.
_last_files: WeakKeyDictionary[Outline, dict[str, tuple[str, TracedFile]]] = WeakKeyDictionary()


class Trace:
    """It only annotates: the true output always comes from the chart's own templates."""

    def __init__(self, outline: Outline, instrumented_render: Render) -> None:
        self.outline = outline
        self._uses = [template.uses for template in outline.templates.values()]
        self._encoded = {source: text.strip().removeprefix(FIELD) for source, text in instrumented_render.files}
        self._files: dict[str, TracedFile] = {}
        self._traced: dict[Document, tuple[int, list[str]]] = {}

    def file(self, source: str) -> TracedFile:
        if source not in self._files:
            encoded, last = self._encoded.get(source, ""), _last_files.setdefault(self.outline, {})
            if not (known := last.get(source)) or known[0] != encoded:
                marked = base64.b64decode(encoded).decode(errors="replace")
                known = last[source] = encoded, TracedFile(marked, self._uses)
            self._files[source] = known[1]
        return self._files[source]

    @property
    def notes(self) -> str:
        return self.file(f"{self.outline.chart.name}/{NOTES}").text.strip()

    @cached_property
    def executed(self) -> list[tuple[Scope, Piece]]:
        """Every action that ran, with what it printed."""
        return [
            (scope, piece)
            for source in self._encoded
            for scope in [scope_of(self.outline.chart, source)]
            for piece in self.file(source).pieces
            if piece.use.token.kind != "text"
        ]

    @cached_property
    def ran(self) -> set[Use]:
        """Text too. What an `include` gives to a function is not traced, and is not among these."""
        return set().union(*(self.file(source).by_use for source in self._encoded))

    @cached_property
    def entered(self) -> set[Use]:
        """The guards whose block ran."""
        return set().union(*(self.file(source).entered for source in self._encoded))

    def pieces_of(self, scope: Scope, uses: Set[Use]) -> Iterator[Piece]:
        """What these printed in the templates of one chart or subchart."""
        for by_use in (self.file(source).by_use for source in self._sources.get(scope, ())):
            for use in by_use.keys() & uses:
                yield from by_use[use]

    @cached_property
    def _sources(self) -> dict[Scope, list[str]]:
        found: dict[Scope, list[str]] = {}
        for source in self._encoded:
            found.setdefault(scope_of(self.outline.chart, source), []).append(source)
        return found

    def blocker(self, use: Use) -> Use | None:
        """The condition that was evaluated, and kept this action from running."""
        closed = next((guard for guard in use.branches if guard not in self.entered), None)
        before = use.guards[: use.guards.index(closed) + 1] if closed else ()
        head = next((guard for guard in reversed(before) if guard.token.kind != "else"), None)
        return head if head in self.ran else None

    def origins(self, document: Document, line: int) -> list[Origin]:
        """What wrote the line, from left to right. An action that printed nothing there has no share."""
        start, text = self._traced_line(document, line)
        return list(self._shares(self.file(document.source), start, text))

    def _shares(self, file: TracedFile, start: int, text: str) -> Iterator[Origin]:
        for piece in file.between(start, start + len(text)):
            first, last = max(piece.start - start, 0), min(piece.start + len(piece.text) - start, len(text))
            if last > first and text[first:last].strip():
                yield Origin(piece, piece.text.count("\n", 0, max(start - piece.start, 0)), first, last, self.outline)

    def _traced_line(self, document: Document, line: int) -> tuple[int, str]:
        if document not in self._traced:
            candidates = self.file(document.source).documents or [(0, [""])]
            self._traced[document] = candidates[likest(document.lines, [lines for _, lines in candidates])]
        start, lines = self._traced[document]
        index = matching_line(document.lines, lines, line - 1)
        return (0, "") if index is None else (start + sum(map(len, lines[:index])) + index, lines[index])
