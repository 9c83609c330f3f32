"""Documents that a template makes, as a whole text or string by string."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from playground.common import yamltree
from playground.common.helm_values import as_json
from playground.common.values import MISSING, leaves
from playground.common.yamltree import Node, YamlError
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.templating.editing import Graft, TemplatedDocument
from playground.inputs.templating.output import Output
from playground.inputs.templating.variables import Origin, Piece
from playground.inputs.values import placeholders, values_file
from playground.inputs.values.tree_source import Document, TreeSource
from playground.inputs.values.values_file import Wording
from playground.report import Place

NO_PLACEHOLDER = re.compile(r"(?!)")
Expand = Callable[[str], Sequence[Piece]]
Span = tuple[int, int, Piece]


def from_text(draft: Draft, template: Excerpt, pieces: Sequence[Piece], wording: Wording = str) -> Document | None:
    """The template's output, read as YAML. What does not parse becomes a problem."""
    output = Output(template, pieces)
    if not (document := values_file.read_document(draft, output, wording, NO_PLACEHOLDER)):
        return None
    holes = {index for index, piece in enumerate(pieces) if _is_scalar(piece, output.text, output.starts[index])}
    with suppress(YamlError):  # as when an action prints a piece of syntax
        skeleton = Output(template, pieces, holes)
        document, output = replace(document, excerpt=skeleton, written=yamltree.parse(skeleton.text)), skeleton
    spans = [
        (start, end, piece) for (start, end), piece in zip(pairwise(output.starts), pieces, strict=True) if piece.action
    ]
    nodes = list(document.written.walk())
    strings = {node: _with_holes(node.text, pieces) for _, _, node in nodes if placeholders.HOLE.search(node.text)}
    grafts = []
    for start, end, piece in [each for each in spans if each[2].origin and each[1] - each[0] > 1]:
        inside = [(path, key, node) for path, key, node in nodes if start <= key.start < end]
        if inside and piece.origin and inside[0][0][-1:] in piece.parts:
            grafts.append(graft := Graft(inside[0][0][:-1], piece.origin, piece.parts))
            spans.remove((start, end, piece))
            ends = (
                (graft.source_of(at).below(*graft.inner(at)), key, node) for at, key, node in inside if graft.holds(at)
            )
            spans += [(key.start, node.end, _leaf(origin)) for origin, key, node in ends if node.size == 1]
    return _templated(document, spans, strings, grafts)


def with_strings(origin: Origin, expand: Expand, opening: str = r"\{\{") -> Origin:
    """The same node, with each string and key in it expanded by itself."""
    document, root = origin.document, origin.document.actual.find(origin.path)
    strings: dict[Node, Sequence[Piece]] = {}
    spans: list[Span] = []

    def rebuilt(written: Node, actual: Node, is_inside: bool, is_key: bool = False) -> Node:
        is_inside = is_inside or actual is root
        if not (is_inside or actual.target or (root and actual.start <= root.start <= actual.end)):
            return actual
        if actual.kind == "scalar":
            if not is_inside or not isinstance(actual.value, str) or not re.search(opening, actual.text):
                return actual
            pieces = expand(actual.text)
            spans.extend((written.start, written.end, piece) for piece in pieces if piece.action)
            strings[written] = pieces if written.text == actual.text else ()
            return _filled(actual, pieces, is_key)
        is_alike = (len(written.items), len(written.entries)) == (len(actual.items), len(actual.entries))
        own_items = written.items if is_alike else [written] * len(actual.items)
        own_entries = written.entries if is_alike else [(written, written)] * len(actual.entries)
        node = replace(actual)
        node.items = [rebuilt(own, item, is_inside) for own, item in zip(own_items, actual.items, strict=True)]
        node.entries = [
            (rebuilt(own[0], key, is_inside, True), rebuilt(own[1], value, is_inside))
            for own, (key, value) in zip(own_entries, actual.entries, strict=True)
        ]
        return with_own_value(node)

    actual = rebuilt(document.written, document.actual, False) if root else document.actual
    return Origin(_templated(replace(document, actual=actual), spans, strings), origin.path) if strings else origin


def templates_in(origin: Origin) -> Iterator[tuple[str, Origin]]:
    """The keys and values that hold a template."""
    for path, value in leaves([origin.value]):
        texts = [each for each in (*path, value) if isinstance(each, str) and "{{" in each]
        yield from ((text, origin.below(*path[1:])) for text in texts)


def with_own_value(node: Node) -> Node:
    """A map or a list whose children were exchanged."""
    members = {name: child.value for name, (_, child) in node.members().items()}
    node.value = members if node.kind == "map" else [item.value for item in node.items]
    return node


def embedded(draft: Draft, origin: Origin, wording: Wording = str) -> Document | None:
    """The YAML in a string that a template made. Only a literal block can be edited in place."""
    document = origin.document
    node, pieces = document.written.nearest(origin.path)[2], _pieces_of(origin)
    if (variable := variable_behind(origin)) and variable.text == origin.text:
        return embedded(draft, variable, wording)
    block = document.text_at(origin.path) if node.style == "|" else None
    if block and block.text.rstrip() == node.text.rstrip() and (pieces or node.text == origin.text):
        return from_text(draft, block, pieces or [Piece(0, len(block.text), block.text)], wording)
    # Each piece is placed at the whole string, and none is the template's own text.
    whole = document.whole(origin.path)
    pieces = pieces or [Piece(0, 0, origin.text, "?", is_guess=origin.is_guess)]
    read = from_text(
        draft, whole, [replace(each, start=0, end=len(whole.text), action="?") for each in pieces], wording
    )
    return read and replace(read, editable=False)


def add_embedded(draft: Draft, origin: Origin, name: str, wording: Wording = str) -> None:
    """Values in a string of a manifest, whether or not a template made it."""
    if not _pieces_of(origin):
        values_file.add_embedded(draft, origin.document, origin.path, name, wording)
    elif (document := embedded(draft, origin, wording)) and values_file.is_values(draft, document, wording):
        draft.sources.append(TreeSource(name, document))


def variable_behind(origin: Origin) -> Origin | None:
    """Of a string that is one action and nothing else."""
    pieces = _pieces_of(origin)
    return pieces[0].origin if len(pieces) == 1 else None


def as_template(origin: Origin) -> str:
    """The string, with each action whose result is only a guess as it is written."""
    pieces = _pieces_of(origin)
    return "".join(each.action if each.is_guess else each.text for each in pieces) if pieces else origin.text


def _pieces_of(origin: Origin) -> Sequence[Piece]:
    document = origin.document
    return document.pieces_at(origin.path) if isinstance(document, TemplatedDocument) else ()


def _templated(
    base: Document, spans: Sequence[Span], strings: Mapping[Node, Sequence[Piece]], grafts: Sequence[Graft] = ()
) -> TemplatedDocument:
    def within(start: int, end: int) -> Iterator[Piece]:
        return (piece for first, last, piece in spans if first < end and (start < last or start == first == last))

    def places(start: int, end: int) -> Iterator[Place]:
        origins = (origin for piece in within(start, end) for origin in (piece.origin, *piece.uses) if origin)
        return (place for origin in origins for place in origin.places)

    document = base if isinstance(base, TemplatedDocument) else TemplatedDocument(**vars(base))
    return replace(
        document,
        unknown=lambda start, end: base.unknown(start, end) or any(piece.is_guess for piece in within(start, end + 1)),
        origins=lambda path, start, end: tuple(dict.fromkeys((*base.origins(path, start, end), *places(start, end)))),
        strings={**document.strings, **strings},
        grafts=(*document.grafts, *grafts),
    )


def _filled(node: Node, pieces: Sequence[Piece], is_key: bool) -> Node:
    if len(pieces) == 1 and pieces[0].native is not MISSING and not is_key:
        return replace(yamltree.parse(as_json(pieces[0].native)), start=node.start, end=node.end)
    text = "".join(piece.text for piece in pieces)
    return replace(node, value=text, text=text)


def _is_scalar(piece: Piece, output: str, offset: int) -> bool:
    """Whether an action printed a value or a part of one, and not whole entries."""
    starts_line = not output[output.rfind("\n", 0, offset) + 1 : offset].strip()
    is_entry = starts_line and re.search(r"^\s*(?:$|[#-])|:(?:\s|$)", piece.text)
    return bool(piece.action) and "\n" not in piece.text and not is_entry


def _with_holes(text: str, pieces: Sequence[Piece]) -> list[Piece]:
    """The pieces of a scalar that has holes. Here, each hole is how its action is written."""
    found = []
    for match in re.finditer(rf"({placeholders.HOLE.pattern})|(?:(?!{placeholders.HOLE.pattern}).)+", text, re.DOTALL):
        own = pieces[placeholders.holes_in(match[0])[0] % len(pieces)] if match[1] else Piece(0, 0, match[0])
        found.append(replace(own, start=match.start(), end=match.end(), action=match[1] or ""))
    return found


def _leaf(origin: Origin) -> Piece:
    return Piece(0, 0, origin.text, origin=origin, is_guess=origin.is_guess)
