"""The template indents its output wrongly, or trims a line break that YAML needs.

`{{-` removes the line break before an action, so what follows needs `nindent`, which puts one back; `indent` does not.
The number must match the lines around it. Such a fault often stays unseen until someone sets the value that it prints.
"""

import re
from collections.abc import Iterator

from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, Step
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map
from playground.evaluate import Evaluation
from playground.render.sourcemap.provenance import Line
from playground.render.templates.parser import Token
from playground.render.templates.reads import Use, covers

INDENT = re.compile(r"\b(n?indent)\s+(\d+)")
GAP = re.compile(r"""[^\s:] {2,}(?:- |[\w"'./-]+:\s)""")  # then an item or a key
MOST_ACTIONS = 3


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    """The silent case: a block lands at the end of a text or a comment, and YAML takes it for more of that."""
    renderer = evaluation.renderer
    suspects = {
        use
        for pattern, readers in renderer.outline.readers.items()
        for _, use in readers
        if use.token.trims_left and "indent" in use.token.words and use.token.prints
        if pattern and any(covers(pattern, each.path) for each in evaluation.choices)
    }
    joined: dict[Use, list[Line]] = {}
    for document in evaluation.render.documents if suspects else ():
        for match in GAP.finditer(document.text) if document.kind != "CustomResourceDefinition" else ():
            line = document, document.line_at(match.start())
            for origin in renderer.trace.origins(*line) if renderer.trace else ():
                before = document.lines[line[1] - 1][: origin.start].strip()
                if origin.use in suspects and not origin.line and before and not before.endswith((":", "-")):
                    joined.setdefault(origin.use, []).append(line)
    for use, lines in joined.items():
        message = f"The template joins a block to the line above it, in {evaluation.objects.name_of(lines[0][0])}."
        symptom = "joined-block", use.token.file, use.token.start
        yield Fault("joined-block", "warning", message, (symptom,), Step.OBJECTS, lines=tuple(dict.fromkeys(lines)))


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    outline = context.evaluation.renderer.outline
    for use, (line, printed) in list(_suspects(context).items())[:MOST_ACTIONS]:
        named = context.named_by([use]) or context.source_values.get(line, [])
        settings = [setting for path in named for setting in context.evaluation.settings_under(path)]
        for reason, candidate in _repairs(context, use.token, line, printed):
            triggers = [setting.place for setting in context.triggers if setting not in settings]
            yield Diagnosis(
                f"The chart's template {reason}, which breaks {context.evaluation.objects.name_of(line[0])}.",
                "This is a bug in the chart. Your values only make the template take this path.",
                [candidate],
                certain=context.fault.kind == "joined-block",
                culprit="chart",
                places=[outline.place(use, reason), *(setting.place for setting in settings[:2]), *triggers[:2]],
                paths=named,
            )


def _suspects(context: DiagnosisContext) -> dict[Use, tuple[Line, str]]:
    """Each action at the fault that places text, with the line where that text starts."""
    found: dict[Use, tuple[Line, str]] = {}
    for document, number in context.lines[:4]:
        for origin in reversed(context.origins_of([(document, number)])):
            piece = origin.piece
            skipped = piece.text[: len(piece.text) - len(piece.text.lstrip())].count("\n")
            start = (document, max(number - origin.line + skipped, 1))
            own = [piece.use] if piece.use.token.prints else []
            for use in [*own, *piece.callers]:
                if INDENT.search(use.token.body) or "\n" in piece.printed or context.fault.broken:
                    found.setdefault(use, (start, piece.text))
    return found


def _repairs(context: DiagnosisContext, token: Token, line: Line, printed: str) -> Iterator[tuple[str, Candidate]]:
    source = context.evaluation.chart.file(token.file).text
    before = source[source.rfind("\n", 0, token.start) + 1 : token.start]
    widths = _likely_widths(line, len(before) if not before.strip() else None)
    if not (match := INDENT.search(token.body)):
        if "\n" in printed.strip() or token.includes or "toYaml" in token.words:
            body = re.sub(r"^template\b", "include", token.body)
            for width in widths:
                yield (
                    "does not indent a block",
                    patches.patch(f"add `nindent {width}`", token, f"{body} | nindent {width}"),
                )
        if token.trims_left and not before.strip():
            yield (
                "trims a line break",
                patches.splice("remove the `-`", token.file, token.start + 2, token.start + 3, ""),
            )
    else:
        function, width = match[1], int(match[2])
        misplaced = function == "indent" and (token.trims_left or before)
        options = [("nindent", each) for each in dict.fromkeys([width, *widths])] if misplaced else []
        for name, number in options or [(function, each) for each in widths if each != width]:
            body = f"{token.body[: match.start()]}{name} {number}{token.body[match.end() :]}"
            reason = "uses `indent` for `nindent`" if misplaced else f"indents by {width} where {number} is needed"
            yield reason, patches.patch(f"use `{name} {number}`", token, body)
    if token.trims_right:
        yield "trims a line break", patches.splice("remove the `-`", token.file, token.end - 3, token.end - 2, "")


def _likely_widths(line: Line, own_column: int | None) -> list[int]:
    """Under the key above, beside the line above, or beside one of its parents."""
    document, number = line
    above = [text for text in document.lines[: number - 1] if text.strip() and not text.lstrip().startswith("#")]
    widths = [] if own_column is None or own_column == 0 else [own_column]
    deepest = None
    for text in reversed(above):
        indent = len(text) - len(text.lstrip())
        if deepest is None or indent < deepest:
            opens = deepest is None and text.rstrip().endswith((":", "|", "|-", ">", ">-"))
            key_column = len(text) - len(text.lstrip(" -"))
            widths += [key_column + 2] if opens else [key_column, indent]
            deepest = indent
    own = document.lines[number - 1]
    return list(dict.fromkeys([*widths[:4], len(own) - len(own.lstrip()) + 2]))


RULE = Rule(
    explain,
    Example("settings:\n  region: north\n", chart=config_map("  {{- toYaml .Values.settings | indent 2 }}")),
    owns=("joined-block",),
    explains=("broken-yaml", "unknown-field", "type", "malformed"),
    detect=detect,
)
