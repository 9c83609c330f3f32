"""Reads what a resource, a patch or a generator gives to the objects that it went into."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from playground.common.values import KeyPath, same, value_at
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.kustomize import fields
from playground.inputs.kustomize.built import Fragment
from playground.inputs.kustomize.entries import Entry, Patch, as_document
from playground.inputs.kustomize.files import Files, Manifest
from playground.inputs.values.tree_source import Document

ENV_LINE = re.compile(r"^[ \t]*([^#=\s][^=\n]*)=(.*)", re.MULTILINE)
Reader = Callable[[Manifest], Document]


def of_patch(patch: Patch, read: Reader, made: Any, is_shared: bool) -> Iterator[Fragment]:
    if not patch.manifest:
        return
    document, raw = replace(read(patch.manifest), editable=not patch.is_inherited), as_document(patch.manifest)
    is_shared |= patch.is_inherited
    if raw.actual.kind == "map":
        yield Fragment(document, raw, is_shared=is_shared)
    for index in range(document.count()):
        if document.string(index, "op") in ("add", "replace") and document.actual.find((index, "value")):
            at = _path_of(document.string(index, "path"), made, document.get(index, "value"))
            yield Fragment(document, raw, at, (index, "value"), is_shared=is_shared)


def of_generator(generator: Entry, files: Files) -> Iterator[Fragment]:
    owner, field = generator.owner, generator.field
    yield Fragment(owner, owner, (), field)
    for key, within, text in _values_of(generator, files):
        yield Fragment(owner, owner, ("data", key), within, text)


def key_of(generator: Entry, file: fields.Reference) -> str:
    key, is_named, _ = generator.owner.string(*file.field).partition("=")
    return key if is_named else posixpath.basename(file.written)


def _values_of(generator: Entry, files: Files) -> Iterator[tuple[str, KeyPath, Excerpt | None]]:
    owner, field = generator.owner, generator.field
    for reference in files.references_in("", generator.folder, owner.actual.value):
        if reference.field[:2] != field or reference.path not in files:
            continue
        text = files.excerpt(reference.path)
        if "files" in reference.field:
            yield key_of(generator, reference), reference.field, text
        else:
            yield from ((line[1], reference.field, text.cut(*line.span(2))) for line in ENV_LINE.finditer(text.text))
    for index in range(owner.count(*field, "literals")):
        path = (*field, "literals", index)
        key, literal = owner.string(*path).partition("=")[0], owner.text_at(path)
        yield key, path, literal and literal.cut(len(key) + 1, len(literal.text))


def _path_of(pointer: str, made: Any, value: Any) -> KeyPath:
    """Where the value of an operation has ended up."""
    path: KeyPath = ()
    steps = [step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:]]
    for depth, step in enumerate(steps, 1):
        there = value_at(made, path)
        if not isinstance(there, list) or not re.fullmatch(r"-|[0-9]{1,9}", step):
            path = (*path, step)
            continue
        index = max(len(there) - 1, 0) if step == "-" else int(step)
        if depth == len(steps) and not same(value_at(there, (index,)), value):
            index = next((at for at, item in enumerate(there) if same(item, value)), index)
        path = (*path, index)
    return path
