"""Carries a tree's variables, expressions and aliases over into the value that replaces it."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from playground.common.helm_values import as_json
from playground.common.yamltree import Node
from playground.inputs.editing.spelling import Verbatim

SHORTEST_INSIDE = 4  # a shorter text may stand inside another by chance


def with_expressions(value: Any, source: str, written: Node, actual: Node, is_hcl: bool) -> Any:
    """The value, with the source text in the place of each scalar that an expression under `written` made."""
    scalars: dict[str, deque[tuple[Node, Node]]] = {}
    for own, made in _scalars(written, actual):
        scalars.setdefault(made.text, deque()).append((own, made))
    inside = {
        text: same[0][0].text
        for text, same in scalars.items()
        if not is_hcl and len(same) == 1 and len(text) >= SHORTEST_INSIDE and same[0][0].text != text
    }

    def spelt(leaf: Any) -> Any:
        # Equal scalars are taken in order, which a change of shape keeps.
        if not (same := scalars.get(leaf if isinstance(leaf, str) else as_json(leaf))):
            return _with_holes(leaf, inside)
        own, made = same.popleft()
        text = source[own.start : own.end]
        if own.text == made.text and not (own.anchor or own.target):
            return leaf
        if isinstance(leaf, str) and not isinstance(made.value, str):
            return Verbatim(f"tostring({text})" if is_hcl else text if own.target else as_json(own.text))
        return Verbatim(text)

    def rebuilt(node: Any) -> Any:
        if isinstance(node, dict):
            return {_with_holes(key, inside): rebuilt(child) for key, child in node.items()}
        return [rebuilt(item) for item in node] if isinstance(node, list) else spelt(node)

    return rebuilt(value)


def _with_holes(leaf: Any, holes: dict[str, str]) -> Any:
    for made, own in holes.items() if isinstance(leaf, str) else ():
        leaf = leaf.replace(made, own)
    return leaf


def _scalars(written: Node, actual: Node) -> Iterator[tuple[Node, Node]]:
    """Each value and computed key as it is written, with what it comes to."""
    if actual.kind == "scalar":
        yield written, actual
    elif len(written.items) == len(actual.items) and len(written.entries) == len(actual.entries) and not written.target:
        for pair in zip(written.items, actual.items, strict=True):
            yield from _scalars(*pair)
        for (own_key, own), (made_key, made) in zip(written.entries, actual.entries, strict=True):
            yield from [(own_key, made_key)] if own_key.text != made_key.text else []
            yield from _scalars(own, made)
