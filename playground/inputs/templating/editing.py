"""Edits a document that a template made. What a variable supplied is changed where the variable is written."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import methodcaller
from typing import Any

from playground.common.values import KeyPath, is_within
from playground.common.yamltree import Node
from playground.inputs.editing.excerpt import Edits, Unwritable
from playground.inputs.editing.spelling import Verbatim, yaml_scalar
from playground.inputs.editing.tree_editor import TreeText
from playground.inputs.templating.variables import Origin, Piece, as_printed
from playground.inputs.values.tree_source import Document


@dataclass(frozen=True)
class Graft:
    """Entries or items that one action printed from a variable, as `toYaml` does."""

    parent: KeyPath
    origin: Origin
    parts: Mapping[KeyPath, Origin]

    def holds(self, path: KeyPath) -> bool:
        return is_within(path, self.parent) and self.inner(path)[:1] in self.parts

    def inner(self, path: KeyPath) -> KeyPath:
        if not is_within(path, self.parent):
            raise Unwritable
        return path[len(self.parent) :]

    def source_of(self, path: KeyPath) -> Origin:
        """The variable, in the file that gave it this path or the most of it."""
        inner = self.inner(path)
        for length in range(len(inner), 0, -1):
            if (part := self.parts.get(inner[:length])) and part.path[-length:] == inner[:length]:
                return Origin(part.document, part.path[:-length])
        return self.origin


@dataclass(frozen=True)
class TemplatedDocument(Document):
    strings: dict[Node, Sequence[Piece]] = field(default_factory=dict)  # by the written scalar
    grafts: tuple[Graft, ...] = ()

    def pieces_at(self, path: KeyPath) -> Sequence[Piece]:
        node = self.written.find(path)
        return self.strings.get(node) or self.strings.get(node.target or node, ()) if node else ()

    def graft_at(self, path: KeyPath) -> Graft | None:
        """Also for a scalar that is one action, whose result is a map or a list."""
        found, _, _ = self.written.nearest(path)
        pieces = self.pieces_at(found)
        if found != path and len(pieces) == 1 and pieces[0].origin:
            return Graft(found, pieces[0].origin, pieces[0].parts)
        return next((graft for graft in self.grafts if graft.holds(path)), None)

    def edit(self, change: Callable[[TreeText], TreeText], floor: int = 0) -> Edits:
        changed = change(_TemplateText(self.excerpt.text, self.notation, floor, self))
        assert isinstance(changed, _TemplateText)
        if changed.text == self.excerpt.text:
            return changed.elsewhere
        keeps_actions = changed.text.count("{{") >= self.excerpt.text.count("{{")
        if not (self.editable and keeps_actions and (own := self.excerpt.rewrite(changed.text))):
            raise Unwritable
        return (*own, *changed.elsewhere)


@dataclass(frozen=True)
class _TemplateText(TreeText):
    document: TemplatedDocument | None = None
    elsewhere: Edits = ()  # of the variables

    def put(self, path: KeyPath, value: Any) -> TreeText:
        assert self.document
        if graft := self.document.graft_at(path):
            return self._in_graft(graft, "put", [path], value)
        pieces = self.document.pieces_at(path)
        if not pieces or isinstance(value, Verbatim):
            return super().put(path, value)
        if variable := _changed_variable(pieces, value):
            return self._at_origin(variable[0], methodcaller("put", variable[0].path, variable[1]))
        if not isinstance(value, str):
            return super().put(path, value)
        text, node = _with_actions(value, pieces), self.document.written.nearest(path)[2]
        return (
            self.put_text(path, value, text)
            if not node.style and yaml_scalar(value) == value
            else super().put(path, text)
        )

    def remove(self, path: KeyPath) -> TreeText:
        if self.document and (graft := self.document.graft_at(path)):
            return self._in_graft(graft, "remove", [path])
        return super().remove(path)

    def rename(self, path: KeyPath, to: KeyPath) -> TreeText:
        if self.document and (graft := self.document.graft_at(path)):
            return self._in_graft(graft, "rename", [path, to])
        return super().rename(path, to)

    def _in_graft(self, graft: Graft, method: str, paths: list[KeyPath], *value: Any) -> TreeText:
        source = graft.source_of(paths[0])
        there = [(*source.path, *graft.inner(path)) for path in paths]
        return self._at_origin(source, methodcaller(method, *there, *value))

    def _at_origin(self, origin: Origin, change: Callable[[TreeText], TreeText]) -> TreeText:
        return replace(self, elsewhere=(*self.elsewhere, *origin.document.edit(change, len(origin.path))))


def _changed_variable(pieces: Sequence[Piece], value: Any) -> tuple[Origin, Any] | None:
    """The one variable, and its new value, that make the string come to this value."""
    text = as_printed(value)
    for index, piece in enumerate(pieces):
        before, after = ("".join(each.text for each in part) for part in (pieces[:index], pieces[index + 1 :]))
        if not piece.origin or piece.is_guess or not (text.startswith(before) and text[len(before) :].endswith(after)):
            continue
        own = text[len(before) : len(text) - len(after)]
        is_text = before or after or (isinstance(piece.origin.value, str) and own != piece.text)
        if not isinstance(value, dict | list):
            return piece.origin, own if is_text else value
        if not before + after:
            return piece.origin, value
    return None


def _with_actions(text: str, pieces: Sequence[Piece]) -> str:
    """A new text that keeps what each action printed keeps the action."""
    done = ""
    for piece in (each for each in pieces if each.action):
        before, found, text = text.partition(piece.text) if piece.text else ("", "", "")
        if not found:
            raise Unwritable
        done += before + piece.action
    return done + text
