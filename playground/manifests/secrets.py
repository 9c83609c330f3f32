"""Where a rendered document holds a Secret's data."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress

from playground.common.text import apply_edits
from playground.common.yamltree import Node
from playground.manifests.document import Document
from playground.report import Edit

Spans = tuple[tuple[int, int], ...]
SECRET_KIND = re.compile(r"""kind["']?\s*:\s*["']?Secret(?:List)?\b""")
DATA_KEYS = ("data", "stringData")
# For broken YAML: all from a data key to the next top-level field, but for what looks like one of its keys.
BROKEN_DATA = re.compile(
    r"(?ms)^[ -]*(?:data|stringData):(.*?)(?=^(?:apiVersion|kind|metadata|type|immutable|data|stringData):|\Z)"
)
BROKEN_VALUE = re.compile(r"(?m)^[ \t]*+(?>[\w.-]+:(?:[ \t]++|(?=\r?$)))?+(\S(?:.*\S)?)")


def secret_spans(document: Document) -> dict[int, Spans]:
    """The character ranges, by the line's index."""
    spans: dict[int, Spans] = {}
    for start, end, _ in _values(document):
        for index in range(document.line_at(start) - 1, min(document.line_at(end), len(document.lines))):
            line, offset = document.lines[index].rstrip(), document.line_starts[index]
            first, last = max(start - offset, len(line) - len(line.lstrip())), min(end - offset, len(line))
            if first < last:
                spans[index] = (*spans.get(index, ()), (first, last))
    return {index: tuple(sorted(set(own))) for index, own in spans.items()}


def secret_values(document: Document) -> Iterator[str]:
    """Each as it is written."""
    return (text for _, _, text in _values(document))


def secret_forms(document: Document) -> Iterator[str]:
    """Each value as it is written, decoded, and encoded."""
    for value in secret_values(document):
        yield from (*with_decoded(value), base64.b64encode(value.encode(errors="replace")).decode())


def without_secret_data(document: Document, mask: str) -> str:
    """The text with this in the place of every value."""
    spans = {(start, end) for start, end, _ in _values(document)}
    # A block scalar ends after its line break.
    edits = (Edit("", start, start + len(document.text[start:end].rstrip()), mask) for start, end in spans)
    return apply_edits(document.text, edits)


def with_decoded(text: str) -> list[str]:
    """The text and, if it is base64, what it stands for."""
    with suppress(ValueError):
        return [text, base64.b64decode("".join(text.split()), validate=True).decode()]
    return [text]


def _values(document: Document) -> Iterator[tuple[int, int, str]]:
    if not SECRET_KIND.search(document.text):
        return
    for block in BROKEN_DATA.finditer(document.text) if document.error else ():
        for match in BROKEN_VALUE.finditer(block[1]):
            yield block.start(1) + match.start(1), block.start(1) + match.end(1), match[1].strip("\"'").lstrip("*&!")
    for secret in _secrets(document.root):
        for data in (value for key, value in secret.entries if key.text in DATA_KEYS):
            for value in [value for _, value in data.entries] if data.kind == "map" else [data]:
                yield from _scalars(value)


def _secrets(root: Node) -> Iterator[Node]:
    """At any depth: in a `List`, or in an object that makes Secrets."""
    for node in (root, *(node for _, _, node in root.walk())):
        kinds = {value.text for key, value in node.entries if key.text == "kind"}
        if "Secret" in kinds:
            yield node
        elif "SecretList" in kinds and (items := node.find(("items",))):
            yield from items.items


def _scalars(node: Node) -> Iterator[tuple[int, int, str]]:
    """A value that YAML took for a map or a list is hidden whole."""
    node = node.target or node
    if node.value is not None:
        yield node.start, node.end, node.text
    for _, key, child in node.walk():
        yield from ((node.start, node.end, each.text) for each in (key, child) if each.text)
