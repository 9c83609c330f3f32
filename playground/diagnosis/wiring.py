"""Where a value that the chart offers, and no template reads, was meant to go; and the lines that put it there."""

import json
import re
from collections.abc import Iterator
from typing import Any

from playground.common.names import likeness, words
from playground.common.values import MISSING, KeyPath, value_at
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.references import expression_for
from playground.diagnosis.rule import Candidate
from playground.diagnosis.template_entries import block_of_field, column_of, inserted, place_of, replaced
from playground.manifests.document import Document
from playground.render.subcharts import file_of, scope_of
from playground.render.templates.blocks import Block
from playground.report import Place

QUALIFIERS = ("extra", "additional", "custom", "pod", "container")
METADATA = ("labels", "annotations", "namespace")
POD_TEMPLATES: tuple[KeyPath, ...] = (("spec", "template"), ("spec", "jobTemplate", "spec", "template"))


def wirings(context: DiagnosisContext, path: KeyPath) -> Iterator[tuple[Place, Candidate]]:
    """Only where one object alone has a field of the key's name, among those that its section configures."""
    own = words(str(path[-1]))
    qualifiers = [word for word in own[:-1] if word in QUALIFIERS]
    name = "".join(word.title() if index else word for index, word in enumerate(own[len(qualifiers) :]))
    name = name if qualifiers else str(path[-1])
    documents = _configured_by(context, path[:-1]) if path[0] != "global" else ()  # a global is for every object
    sites = {each: field for each in documents if (field := _site(context, each, name, qualifiers))}
    named = [each for each in sites if len(path) > 1 and likeness(str(path[-2]), each.kind) > 0.9]
    if len(homes := named or list(sites)) == 1:
        yield from _lines(context, homes[0], sites[homes[0]], path)


def _configured_by(context: DiagnosisContext, section: KeyPath) -> Iterator[Document]:
    outline = context.evaluation.renderer.outline
    files = {
        use.token.file
        for pattern, readers in outline.readers.items()
        if pattern[: len(section)] == section
        for _, use in readers
    }
    for document in context.evaluation.render.documents:
        if file_of(outline.chart, document.source) in files and not document.hooks:
            yield document


def _site(context: DiagnosisContext, document: Document, name: str, qualifiers: list[str]) -> KeyPath | None:
    pod = next((each for each in POD_TEMPLATES if isinstance(value_at(document.data, each), dict)), None)
    levels: dict[str, list[KeyPath]] = {
        "object": [("metadata",), ("spec",), ()],
        "pod": [(*pod, "metadata"), (*pod, "spec")] if pod else [],
        "container": [(*pod, "spec", "containers", 0)] if pod else [],
    }
    asked = [level for level in levels if level in qualifiers] or list(levels)
    for parent in (each for level in asked for each in levels[level]):
        schema = context.evaluation.cluster.field_schema(document, parent, context.evaluation.known_crds)
        is_metadata = parent[-1:] == ("metadata",)
        fields = METADATA if is_metadata else schema.properties if schema else ()
        if name in fields and isinstance(value_at(document.data, parent), dict):
            return (*parent, name)
    return None


def _lines(
    context: DiagnosisContext, document: Document, field: KeyPath, path: KeyPath
) -> Iterator[tuple[Place, Candidate]]:
    expression = expression_for(scope_of(context.evaluation.chart, document.source), path)
    present, value = value_at(document.data, field), context.written(path)
    anchor = field if present is not MISSING else (*field[:-1], next(iter(value_at(document.data, field[:-1])), ""))
    if not expression or not (block := block_of_field(context, document, anchor)):
        return
    title, place = f"write `{field[-1]}` from `{path[-1]}`", place_of(context, block, "could print it")
    margin = len(block.head.text) - len(block.head.text.lstrip(" -"))
    if present is MISSING:
        block = block.with_own_conditions()
        yield place, inserted(title, block, block.end, _printing(expression, margin, f"{field[-1]}:", value))
    elif isinstance(present, dict | list | None):
        inner = _inner_margin(document, field, present) + margin - column_of(document, field)
        yield place, inserted(title, block, block.end, _printing(expression, inner, "", value))
    elif fallback := _as_fallback(block, present):
        start, _, rest = block.head.text.partition(":")
        line = f"{start}: {{{{ {expression} | default {fallback} | toJson }}}}{rest[len(rest.rstrip()) :]}"
        yield place, replaced(title, block, line)


def _inner_margin(document: Document, field: KeyPath, present: Any) -> int:
    if not present:
        return column_of(document, field) + 2
    first = document.root.nearest((*field, 0 if isinstance(present, list) else next(iter(present))))[1]
    text = document.lines[document.line_at(first.start) - 1]
    return len(text) - len(text.lstrip())


def _printing(expression: str, margin: int, key: str, value: Any) -> list[str]:
    if not isinstance(value, dict | list):
        lines = [f"{key} {{{{ toJson . }}}}"]
    elif key:
        lines = [key, f"  {{{{- toYaml . | nindent {margin + 2} }}}}"]
    else:
        lines = [f"{{{{- toYaml . | nindent {margin} }}}}"]
    return [" " * margin + line for line in [f"{{{{- with {expression} }}}}", *lines, "{{- end }}"]]


def _as_fallback(block: Block, present: Any) -> str:
    """What the line prints today, if that is a constant or a named template, and so no other value of the user's."""
    if not (actions := block.head.actions):
        return json.dumps(present)
    is_whole = len(actions) == 1 and re.search(r": *\{\{[^{}]*\}\}\s*$", block.head.text)
    is_named = is_whole and actions[0].includes and len(actions[0].pipeline) == 1
    return f"({re.sub('^template', 'include', actions[0].body)})" if is_named else ""
