"""The template indents its output wrongly, or trims a line break that YAML needs.

`{{-` removes the line break before an action, so what follows needs `nindent`, which puts one back; `indent` does not.
The number must match the lines around it. Such a fault often stays unseen until someone sets the value that it prints.
"""

import re
from collections.abc import Iterator

from playground.common.values import value_at
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, Step
from playground.diagnosis.rule import Diagnosis, Example, Rule, config_map
from playground.diagnosis.whitespace import indentation_patches
from playground.evaluate import Evaluation
from playground.render.sourcemap.provenance import Line
from playground.render.subcharts import file_of
from playground.render.templates.blocks import indent_call
from playground.render.templates.reads import ANY, Use

GAP = re.compile(r"""[^\s:] {2,}(?:- |[\w"'./-]+:\s)""")  # then an item or a key


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    """The silent cases, in which the output still parses."""
    yield from _joined(evaluation)
    yield from _beside_own_key(evaluation)


def _beside_own_key(evaluation: Evaluation) -> Iterator[Fault]:
    """A map lands beside the key that opens it, and leaves that empty. Only a schema could object, if there is one."""
    outline = evaluation.renderer.outline
    maps = {each.path[:length] for each in evaluation.choices for length in range(1, len(each.path))}
    maps = {path for path in maps if isinstance(value_at(evaluation.release.values, path), dict)}
    readers = [(each, use) for each in sorted(maps, key=str) for _, use in outline.readers.get(each, ())]
    for path, use in readers:
        call, token = indent_call(use.token), use.token
        if not (call and token.prints and token.trims_left and "toYaml" in token.words):
            continue
        opening = f"\n{' ' * int(call.texts[1])}{path[-1]}:"
        is_beside = outline.templates[token.file].text[: token.start].rstrip().endswith(opening)
        if is_beside and (lines := tuple(_printed_after(evaluation, use, opening))):
            message = f"The template leaves `{path[-1]}` empty, and writes its entries beside it."
            yield Fault("joined-block", "warning", message, (("beside-key", token.file, path),), lines=lines)


def _printed_after(evaluation: Evaluation, action: Use, opening: str) -> Iterator[Line]:
    for document in evaluation.render.documents:
        for match in re.finditer(re.escape(opening), document.text):
            number = document.line_at(match.end()) + 1
            while any(origin.use is action for origin in evaluation.renderer.origins(document, number)):
                yield document, number
                number += 1


def _joined(evaluation: Evaluation) -> Iterator[Fault]:
    """A block lands at the end of a text or a comment, and YAML takes it for more of that."""
    renderer = evaluation.renderer
    suspects = {
        use
        for pattern in {each for setting in evaluation.choices for each in renderer.outline.patterns_over(setting.path)}
        for _, use in renderer.outline.readers[pattern]
        if use.token.trims_left and "indent" in use.token.words and use.token.prints
    }
    joined: dict[Use, list[Line]] = {}
    files = {use.token.file if use.define is None else ANY for use in suspects}
    for document in evaluation.render.documents:
        if files.isdisjoint((ANY, file_of(renderer.chart, document.source))):
            continue  # spares a trace
        for match in GAP.finditer(document.text) if document.kind != "CustomResourceDefinition" else ():
            line = document, document.line_at(match.start())
            for origin in renderer.origins(*line):
                before = document.lines[line[1] - 1][: origin.start].strip()
                if origin.use in suspects and not origin.line and before and not before.endswith((":", "-")):
                    joined.setdefault(origin.use, []).append(line)
    for use, lines in joined.items():
        message = f"The template joins a block to the line above it, in {evaluation.objects.name_of(lines[0][0])}."
        symptom = "joined-block", use.token.file, use.token.start
        yield Fault("joined-block", "warning", message, (symptom,), Step.OBJECTS, lines=tuple(dict.fromkeys(lines)))


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    evaluation = context.evaluation
    for patch in indentation_patches(context):
        named = context.named_by([patch.use]) or context.source_values.get(patch.line, [])
        settings = [setting for path in named for setting in evaluation.settings_under(path)]
        causes = [*settings[:2], *[setting for setting in context.triggers if setting not in settings][:2]]
        yield Diagnosis(
            f"The chart's template {patch.reason}, which breaks {evaluation.objects.name_of(patch.line[0])}.",
            "This is a bug in the chart. Your values only make the template take this path.",
            [patch.candidate],
            certain=context.fault.kind == "joined-block",
            culprit="chart",
            places=[patch.place, *(each.place for each in causes)],
            paths=named,
        )


RULE = Rule(
    explain,
    Example("settings:\n  region: north\n", chart=config_map("  {{- toYaml .Values.settings | indent 2 }}")),
    owns=("joined-block",),
    explains=("broken-yaml", "unknown-field", "type", "malformed"),
    detect=detect,
)
