"""The template's lines behind a rendered entry, and patches that indent, move, guard or remove them."""

from playground.common.text import place_at
from playground.common.values import KeyPath
from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Candidate
from playground.manifests.document import Document
from playground.render.sourcemap.provenance import Line
from playground.render.templates.blocks import Block, entry_at
from playground.report import Place


def block_of_line(context: DiagnosisContext, line: Line) -> Block | None:
    """The entry that the line starts, if the template's own text starts it."""
    origin = next(iter(context.origins_of([line])), None)
    if not origin or (token := origin.use.token).kind != "text":
        return None
    content = token.body.lstrip()
    offset = token.end - len(content) + patches.offset_of_line(content, origin.line + 1)
    return entry_at(token.file, context.evaluation.renderer.outline.templates[token.file], offset)


def block_of_field(context: DiagnosisContext, document: Document, field: KeyPath) -> Block | None:
    path, key, _ = document.root.nearest(field)
    return block_of_line(context, (document, document.line_at(key.start))) if field and path == field else None


def column_of(document: Document, field: KeyPath) -> int:
    """Of the field's key."""
    start = document.root.nearest(field)[1].start
    return start - document.line_starts[document.line_at(start) - 1]


def place_of(context: DiagnosisContext, block: Block, label: str) -> Place:
    head = block.head
    file, end = context.evaluation.chart.file(block.file), head.start + len(head.text.rstrip())
    return place_at(file, head.start + head.column, end, "template", label)


def replaced(title: str, block: Block, text: str) -> Candidate:
    return patches.splice(title, block.file, block.start, block.end, text)


def inserted(title: str, beside: Block, offset: int, lines: list[str]) -> Candidate:
    """Whole lines, at the start of one of the template's lines or at its very end."""
    last, end = beside.lines[-1], patches.line_break(beside.lines[0].text)
    lead = end if offset == last.start + len(last.text) and not last.text.endswith("\n") else ""
    return patches.splice(title, beside.file, offset, offset, lead + "".join(line + end for line in lines))


def moved(title: str, block: Block, delta: int, offset: int) -> Candidate:
    lines = block.shifted(delta).splitlines()
    return patches.together(title, [inserted("", block, offset, lines), replaced("", block, "")])


def guarded(title: str, block: Block, condition: str) -> Candidate:
    margin = " " * block.head.column
    lines = [f"{margin}{{{{- if {condition} }}}}", *block.shifted(0).splitlines(), f"{margin}{{{{- end }}}}"]
    end = patches.line_break(block.head.text)
    return replaced(title, block, "".join(line + end for line in lines))
