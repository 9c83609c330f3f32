"""A key or list entry that the user adds although the template writes it already."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from playground.cluster.violation import Violation
from playground.common.values import MISSING, KeyPath, leaves, same, value_at
from playground.common.yamltree import Node
from playground.diagnosis import patches
from playground.diagnosis.context import MOST_OBJECTS, DiagnosisContext
from playground.diagnosis.phrases import key, keys
from playground.diagnosis.rule import Candidate
from playground.diagnosis.template_entries import block_of_line, replaced
from playground.inputs.release import Put, Remove, ValueEdit
from playground.manifests.document import Document
from playground.render.subcharts import scope_of
from playground.render.templates.reads import ANY
from playground.report import Severity


@dataclass(frozen=True)
class Repeat:
    document: Document
    field: KeyPath
    path: KeyPath  # the user's own entry, in their values
    own: Node
    other: tuple[Node, Node]
    own_wins: bool
    other_path: KeyPath | None  # if the other entry is the user's too


def repeats(context: DiagnosisContext) -> list[Repeat]:
    return [repeat for each in context.fault.violations[:MOST_OBJECTS] if (repeat := _repeat(context, each))]


def severity(context: DiagnosisContext, found: list[Repeat]) -> Severity:
    """Where the repeat is accepted, the last one counts: it matters if that is not the user's."""
    loses = any(not repeat.own_wins and not same(repeat.own.value, repeat.other[1].value) for repeat in found)
    return "warning" if loses and context.fault.severity == "info" else context.fault.severity


def candidates(context: DiagnosisContext, found: list[Repeat]) -> Iterator[Candidate]:
    if not found:
        yield from _without_loser(context)
        return
    removals: tuple[ValueEdit, ...] = tuple(Remove(path) for path in dict.fromkeys(repeat.path for repeat in found))
    removals = (*_for_other_objects(context, found), *removals)
    puts = {path: value for repeat in found for path, value in _feeding_values(context, repeat)}
    if puts:
        value_edits: tuple[ValueEdit, ...] = (*(Put(path, value) for path, value in puts.items()), *removals)
        yield Candidate(f"Set {keys(list(puts))}, which the template reads already", value_edits)
        if all(context.written(path) is MISSING for path in puts):
            yield Candidate(f"Delete the chart's {keys(list(puts))}", tuple(Put(path, None) for path in puts))
    else:
        yield Candidate(f"Remove {key(found[0].path)}, which the template writes already", removals)
    yield from _guards(context, found[0])


def _without_loser(context: DiagnosisContext) -> Iterator[Candidate]:
    """Where the template repeats itself, taking out an entry that does not count changes nothing else."""
    violation = context.fault.violations[0]
    assert violation.document
    entries = context.entries(violation.document, violation.field, violation.others)
    for entry in entries:
        line = context.lines_of(violation.document, *entry)[0]
        kept = next((node for _, node in reversed(entries) if node is not entry[1]), None)
        is_same, is_scalar = kept and same(kept.value, entry[1].value), entry[1].kind == "scalar"
        if kept and same(kept.value, entries[-1][1].value) and (is_same or is_scalar):
            for block in filter(None, [block_of_line(context, line)]):
                yield replaced("remove the repeated entry", block.with_own_conditions(), "")


def _for_other_objects(context: DiagnosisContext, found: list[Repeat]) -> Iterator[Put]:
    """A shared entry may also reach objects that do not repeat it. Each keeps it through a map of its own."""
    first, evaluation = found[0], context.evaluation
    if first.path[-1] != first.field[-1]:
        return
    for document in evaluation.render.documents:
        if document in context.fault.documents or str(first.field[-1]) not in document.text:
            continue
        path, entry, node = document.root.nearest(first.field)
        lines = (
            context.lines_of(document, entry, node) if path == first.field and same(node.value, first.own.value) else []
        )
        scope = scope_of(evaluation.chart, document.source)
        read = {scope.from_top(pattern) for origin in context.origins_of(lines) for pattern in origin.use.reads}
        maps = {pattern[:-1] if pattern[-1:] == (ANY,) else pattern for pattern in read}
        for own in sorted(maps - {first.path[:-1]})[:1] if first.path[:-1] in maps else ():
            yield Put((*own, first.path[-1]), context.written(first.path))


def _repeat(context: DiagnosisContext, violation: Violation) -> Repeat | None:
    document = violation.document
    assert document
    entries = context.entries(document, violation.field, violation.others)

    def own_path(entry: tuple[Node, Node]) -> KeyPath | None:
        paths = (path for line in context.lines_of(document, *entry) for path in context.source_values.get(line, ()))
        return next(filter(None, (_own_entry(context, path, violation.field, entry[1]) for path in paths)), None)

    for entry in reversed(entries):
        if own := own_path(entry):
            other = next((each for each in entries if each is not entry), entry)
            return Repeat(document, violation.field, own, entry[1], other, entry is entries[-1], own_path(other))
    return None


def _own_entry(context: DiagnosisContext, path: KeyPath, field: KeyPath, node: Node) -> KeyPath | None:
    """The user's value that gives the entry its name, as opposed to one that only fills it in."""
    names = {field[-1]} if isinstance(field[-1], str) else {value_at(node.value, ("name",))}
    for length in range(len(path), 0, -1):
        written = context.written(path[:length])
        is_item = isinstance(path[length - 1], int) and isinstance(written, dict)
        if written is not MISSING and (path[length - 1] in names or (is_item and isinstance(field[-1], int))):
            return path[:length]
    return None


def _feeding_values(context: DiagnosisContext, repeat: Repeat) -> Iterator[tuple[KeyPath, Any]]:
    key_node, node = repeat.other
    for inner, wanted in leaves({"": repeat.own.value}):
        if not same(value_at(node.value, inner[1:]), wanted):
            line = repeat.document.line_at((node.nearest(inner[1:])[1] if inner[1:] else key_node).start)
            for path in context.source_values.get((repeat.document, line), [])[:1]:
                yield path, wanted


def _guards(context: DiagnosisContext, repeat: Repeat) -> Iterator[Candidate]:
    """Lets the user's key replace the template's own line."""
    name = repeat.field[-1]
    lines = context.lines_of(repeat.document, *repeat.other)
    origins = context.origins_of(lines[:1])
    if not (origins and len(lines) == 1 and repeat.path[-1] == name and origins[0].use.define is None):
        return
    place = origins[0].places()[0]
    file = origins[0].use.token.file
    source = context.evaluation.chart.file(file).text
    steps = repeat.path[len(context.scope.prefix) * (repeat.path[0] != "global") : -1]
    if origins[0].use.token.kind == "text" and all(str(step).isidentifier() for step in steps) and '"' not in str(name):
        start = patches.offset_of_line(source, place.line)
        indent, end = " " * (place.column - 1), patches.line_break(source)
        condition = f'{{{{- if not (hasKey (default dict $.Values.{".".join(map(str, steps))}) "{name}") }}}}'
        text = f"{indent}{condition}{end}{place.snippet}{end}{indent}{{{{- end }}}}"
        yield patches.splice("skip its own line when the key is given", file, start, start + len(place.snippet), text)
