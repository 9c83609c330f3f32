"""The template prints text that was not meant: a key twice, a character after an action, or a variable's name.

An edit that was half made leaves `name: name: web`, `{{- end }}:`, or `$name` without its `{{ }}`.
"""

import re
from collections.abc import Iterator

from playground.common.text import place_at
from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Diagnosis, Example, Rule, config_map
from playground.render.sourcemap.trace import Origin

EXPRESSION = re.compile(r"\$?\.Values(?:\.\w+)+|\$\w+")
LEFTOVER = re.compile(r"""^[ -]*([\w./-]+): +(?P<key>\1: +)|\}\}(?P<mark>[:}"',;)])[ \r]*$""", re.MULTILINE)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    origins = context.origins_of(context.lines[:3])
    yield from _without_braces(context, origins) if context.fault.violations else _leftovers(context, origins)


def _without_braces(context: DiagnosisContext, origins: list[Origin]) -> Iterator[Diagnosis]:
    for origin in (origin for origin in origins if origin.use.token.kind == "text"):
        token, guards = origin.use.token, origin.use.guards
        for name in EXPRESSION.findall("".join(origin.piece.text.lstrip().split("\n")[origin.line : origin.line + 1])):
            is_known = ".Values." in name or any(name in guard.token.words for guard in guards)
            if is_known and context.fault.mentions(name) and (start := patches.offset_of(origin, name)) is not None:
                file, end = context.evaluation.chart.file(token.file), start + len(name)
                yield Diagnosis(
                    f"The template prints `{name}` as text, because it has no `{{{{ }}}}` around it.",
                    f"This is a bug in the chart. {context.fault.message}",
                    [patches.splice("add `{{ }}`", token.file, start, end, f"{{{{ {name} }}}}")],
                    culprit="chart",
                    places=[place_at(file, start, end, "template", "printed as text")],
                )


def _leftovers(context: DiagnosisContext, origins: list[Origin]) -> Iterator[Diagnosis]:
    tokens = dict.fromkeys(origin.use.token for origin in origins if origin.use.token.kind == "text")
    for token in tokens:
        file = context.evaluation.chart.file(token.file)
        start, end = patches.line_span(file.text, token.start)[0], patches.line_span(file.text, token.end)[1]
        for match in LEFTOVER.finditer(file.text, start, end):
            first, last = match.span(match.lastgroup or 0)
            line = file.text[slice(*patches.line_span(file.text, first))]
            if token.start <= first < token.end and not (match["mark"] == ":" and "{{-" not in line):
                text = file.text[first:last].strip()
                yield Diagnosis(
                    f"The template has a stray `{text}`.",
                    f"This is a bug in the chart. {context.fault.message}",
                    [patches.splice(f"remove the `{text}`", token.file, first, last, "")],
                    culprit="chart",
                    places=[place_at(file, first, last, "template", "stray")],
                )


RULE = Rule(
    explain,
    Example("replicaCount: 2\n", chart=config_map("  tier: tier: web")),
    explains=("broken-yaml", "invalid", "type"),
)
