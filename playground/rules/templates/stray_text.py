"""The template prints text that was not meant: a key twice, a stray character, or a variable's name.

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
AT_MARGIN = r"^(?P<letter>\w)(?= {2,}[\w-]+:)"
LEFTOVER = re.compile(
    rf"""^[ -]*([\w./-]+): +(?P<key>\1: +)|\}}\}}(?P<mark>[:}}"',;)])[ \r]*$|{AT_MARGIN}""", re.MULTILINE
)
ACTION = re.compile(r"\{\{.*?\}\}")


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    # A letter at the margin starts a new top-level key, and the parser gives up only at the next one.
    earlier = [
        (document, number)
        for document in context.fault.broken[:1]
        for number, text in enumerate(document.lines, 1)
        if re.match(AT_MARGIN, text)
    ]
    origins = context.origins_of([*earlier[:1], *context.lines[:3]])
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
            if token.start <= first < token.end and not _is_meant(match["mark"], line):
                text = file.text[first:last].strip()
                yield Diagnosis(
                    f"The template has a stray `{text}`.",
                    f"This is a bug in the chart. {context.fault.message}",
                    [patches.splice(f"remove the `{text}`", token.file, first, last, "")],
                    culprit="chart",
                    places=[place_at(file, first, last, "template", "stray")],
                )


def _is_meant(mark: str | None, line: str) -> bool:
    """The colon after a key that an action prints, or a mark that closes what the line opened."""
    text = ACTION.sub("", line)
    if mark in ('"', "'"):
        return text.count(mark) % 2 == 0
    if mark in (")", "}"):
        return text.count(mark) <= text.count("(" if mark == ")" else "{")
    return mark == ":" and "{{-" not in line


RULE = Rule(
    explain,
    Example("replicaCount: 2\n", chart=config_map("  tier: tier: web")),
    explains=("broken-yaml", "invalid", "type"),
)
