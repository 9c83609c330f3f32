"""The search for a patch to a template's whitespace: another indentation, a line break, or a missing line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Candidate
from playground.render.sourcemap.provenance import Line
from playground.render.templates.parser import Token
from playground.render.templates.reads import Use

MOST_ACTIONS = 3


@dataclass(frozen=True)
class WhitespacePatch:
    use: Use
    line: Line  # where the misplaced text starts
    reason: str  # what the action does wrong, after "the template"
    candidate: Candidate


def whitespace_patches(context: DiagnosisContext) -> Iterator[WhitespacePatch]:
    """For the actions that print into the fault's lines, then for those that only stand between two lines."""
    for use, (line, printed) in list(_suspects(context).items())[:MOST_ACTIONS]:
        repairs = [*_repairs(context, use.token, line, printed), *_with_key_line(context, use)]
        yield from (WhitespacePatch(use, line, *repair) for repair in repairs)
    for line in context.lines[:3]:
        for origin in context.origins_of([line]):
            template = context.evaluation.renderer.outline.templates[origin.use.token.file]
            index = template.uses.index(origin.use)
            previous = template.uses[index - 1]
            is_joined = (
                origin.start and not origin.line and "\n" in template.text[previous.token.end : origin.use.token.start]
            )
            if index and is_joined and previous.token.trims_right and not previous.token.prints:
                yield WhitespacePatch(previous, line, *_untrimmed(previous.token, previous.token.end - 3))


def _untrimmed(token: Token, dash: int) -> tuple[str, Candidate]:
    return "trims a line break", patches.splice("remove the `-`", token.file, dash, dash + 1, "")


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
                if use.token.calls("indent", "nindent") or "\n" in piece.printed or context.fault.broken:
                    found.setdefault(use, (start, piece.text))
    return found


def _repairs(context: DiagnosisContext, token: Token, line: Line, printed: str) -> Iterator[tuple[str, Candidate]]:
    source = context.evaluation.chart.file(token.file).text
    before = source[source.rfind("\n", 0, token.start) + 1 : token.start]
    widths = _likely_widths(line, len(before) if not before.strip() else None)
    call = next((each for each in token.calls("indent", "nindent") if "".join(each.texts[1:2]).isdecimal()), None)
    if not call:
        if "\n" in printed.strip() or token.includes or "toYaml" in token.words:
            body = re.sub(r"^template\b", "include", token.body)
            for width in widths:
                patch = patches.patch(f"add `nindent {width}`", token, f"{body} | nindent {width}")
                yield "does not indent a block", patch
        if token.trims_left and not before.strip():
            yield _untrimmed(token, token.start + 2)
    else:
        function, width = call.function, int(call.texts[1])
        misplaced = function == "indent" and (token.trims_left or before)
        options = [("nindent", each) for each in dict.fromkeys([width, *widths])] if misplaced else []
        for name, number in options or [(function, each) for each in widths if each != width]:
            body = token.replaced(call.start, call.operands[1].end, f"{name} {number}")
            reason = "uses `indent` for `nindent`" if misplaced else f"indents by {width} where {number} is needed"
            yield reason, patches.patch(f"use `{name} {number}`", token, body)
    if token.trims_right:
        yield _untrimmed(token, token.end - 3)


def _with_key_line(context: DiagnosisContext, use: Use) -> Iterator[tuple[str, Candidate]]:
    """A branch prints a block without the line that opens it, which another branch of the template has."""
    token, source = use.token, context.evaluation.chart.file(use.token.file).text
    start = patches.line_span(source, token.start)[0]
    if source[start : token.start].strip() or not token.trims_left or "toYaml" not in token.words:
        return
    for name in sorted({pattern[-1] for pattern in use.reads if pattern})[:1]:
        openings = re.findall(rf"^( *){re.escape(name)}: *\r?$", source, re.MULTILINE)
        if openings and not source[:start].rstrip().endswith(":"):
            margin, steps = openings[0], [step for step in token.steps if "indent " not in step]
            body = " | ".join([*steps, f"nindent {len(margin) + 2}"])
            line = patches.splice("", token.file, start, start, f"{margin}{name}:{patches.line_break(source)}")
            parts = [line, patches.patch("", token, body)]
            yield f"lacks the line `{name}:`", patches.together(f"add the line `{name}:`", parts)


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
