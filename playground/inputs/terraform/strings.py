"""Changing what a string expression makes, while keeping the expression."""

from collections.abc import Iterator
from contextlib import suppress

from playground.inputs.editing.excerpt import Edits, Unwritable, narrowed
from playground.inputs.terraform import hcl
from playground.inputs.terraform.hcl import Expr
from playground.inputs.terraform.writing import in_quotes, replacement, scalar, wrapped


def rewordings(expr: Expr, old: str, new: str) -> Iterator[Edits]:
    """Ways to make an expression that gives `old` give `new`, without copying what its variables hold."""
    if expr.kind == "literal":
        yield (replacement(expr, scalar(new)),)
        return
    escapes = _added_escapes(old, new)
    separator = expr.items[0] if expr.calls("join") else None
    if escapes and separator and isinstance(separator.value, str) and separator.value:
        mended = separator.value.replace(",", "\\,")
        if old.replace(separator.value, mended) == new:
            yield (replacement(separator, scalar(mended)),)
    with suppress(Unwritable):
        yield _part_by_part(expr, old, new, escapes)
    with suppress(Unwritable):
        if escapes:
            yield _escaping(expr, old, escapes)
    if new == old.strip():
        yield wrapped(expr, "trimspace(", ")")
    elif new == "{" + old + "}":
        yield wrapped(expr, '"{${', '}}"')


def _added_escapes(old: str, new: str) -> set[int] | None:
    """The offsets in `old` before which `new` has a backslash, if that is all the difference."""
    offsets, position = set(), 0
    for offset, character in enumerate(old):
        doubled = new.startswith("\\\\", position) and character == "\\" and len(new) - position > len(old) - offset
        if doubled or (character != "\\" and new.startswith("\\", position)):
            offsets.add(offset)
            position += 1
        if new[position : position + 1] != character:
            return None
        position += 1
    return offsets if position == len(new) else None


def _escaping(expr: Expr, text: str, offsets: set[int]) -> Edits:
    """`replace` changes every occurrence. That does no harm to a brace, but it would to a dot."""
    characters = sorted({text[offset] for offset in offsets}, key=lambda character: (character != "\\", character))
    if any(character in characters and character != "{" and at not in offsets for at, character in enumerate(text)):
        raise Unwritable
    arguments = "".join(f", {scalar(character)}, {scalar(chr(92) + character)})" for character in characters)
    return wrapped(expr, "replace(" * len(characters), arguments)


def _part_by_part(expr: Expr, old: str, new: str, escapes: set[int] | None) -> Edits:
    if expr.names[:1] != ('"',) or not all(hole.expr for hole in expr.holes):
        raise Unwritable
    gaps = hcl.gaps(expr)
    literals = [hcl.unescaped(expr.file.text[start:end], quoted=True) for start, end in gaps]
    spans = _spans_of(literals, old)
    if escapes is None:
        start, end, text = narrowed(0, old, new)
        for (first, last), gap in zip(spans, gaps, strict=True):
            if first <= start and end <= last:
                return (expr.file.edit(*gap, in_quotes(old[first:start] + text + old[end:last])),)
        raise Unwritable
    edits: Edits = ()
    for (first, last), gap in zip(spans, gaps, strict=True):
        if escapes.intersection(range(first, last)):
            text = "".join("\\" * (at in escapes) + old[at] for at in range(first, last))
            edits += (expr.file.edit(*gap, in_quotes(text)),)
    for hole, (_, first), (last, _) in zip(expr.holes, spans, spans[1:], strict=False):
        if hole.expr and (inside := {at - first for at in escapes if first <= at < last}):
            edits += _escaping(hole.expr, old[first:last], inside)
    return edits


def _spans_of(literals: list[str], text: str) -> list[tuple[int, int]]:
    """Where a template's literal parts are in its result."""
    spans, position = [], 0
    for index, literal in enumerate(literals):
        start = len(text) - len(literal) if index == len(literals) - 1 else text.find(literal, position)
        if start < position or not text.startswith(literal, start):
            raise Unwritable
        spans.append((start, position := start + len(literal)))
    return spans
