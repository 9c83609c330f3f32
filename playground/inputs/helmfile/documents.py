"""The YAML files of a helmfile, which may be templates."""

import re
from dataclasses import replace

from playground.common.yamltree import Node
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.helmfile.templates import Context, Unreadable
from playground.inputs.templating.documents import NO_PLACEHOLDER, from_text, with_own_value, with_strings
from playground.inputs.templating.variables import Origin, Piece
from playground.inputs.values import values_file
from playground.inputs.values.tree_source import Document

SECRET_REFERENCE = r"(?:secret)?ref\+[a-z0-9]+://[^+\s]*\+?"
OLD_BOOLEAN = re.compile(r"(?i)y|n|yes|no|on|off")


def read(context: Context, file: Excerpt, is_template: bool) -> Document | None:
    if is_template and "{{" in file.text:
        return from_text(context.draft, file, context.expand(file))
    return values_file.read_document(context.draft, file, pattern=NO_PLACEHOLDER)


def read_own(context: Context, file: Excerpt, is_template: bool) -> Origin:
    """A file that helmfile parses itself. Since version 1 its YAML is 1.2, so that `yes` and `on` are text."""
    if not (document := read(context, file, is_template)):
        raise Unreadable("This file is not valid YAML.", file.place(0, 1))
    return Origin(document if context.is_before_1 else replace(document, actual=_with_words(document.actual)))


def with_secret_references(draft: Draft, origin: Origin) -> Origin:
    """helmfile would fetch each `ref+vault://...` from a secret store."""

    def pieces(text: str) -> list[Piece]:
        found, position = [], 0
        for match in re.finditer(SECRET_REFERENCE, text):
            value = draft.stand_in(match[0], origin.place, why="A secret store has this value, so it gets a stand-in.")
            found += [Piece(position, match.start(), text[position : match.start()])]
            found += [Piece(*match.span(), value, match[0], is_guess=draft.is_guess(match[0]))]
            position = match.end()
        return [*found, Piece(position, len(text), text[position:])]

    return with_strings(origin, pieces, SECRET_REFERENCE) if "ref+" in origin.document.text else origin


def _with_words(node: Node) -> Node:
    if node.kind == "scalar":
        is_word = isinstance(node.value, bool) and OLD_BOOLEAN.fullmatch(node.text)
        return replace(node, value=node.text) if is_word else node
    items, entries = list(map(_with_words, node.items)), [(_with_words(k), _with_words(v)) for k, v in node.entries]
    is_same = items == node.items and entries == node.entries
    return node if is_same else with_own_value(replace(node, items=items, entries=entries))
