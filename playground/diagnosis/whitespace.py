"""The search for a patch to a template's layout: another indentation, a line break, or a missing line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Candidate
from playground.diagnosis.template_entries import block_of_line, place_of, replaced
from playground.render.sourcemap.provenance import KEY, Line
from playground.render.sourcemap.trace import Origin
from playground.render.templates.blocks import indent_call
from playground.render.templates.parser import Token
from playground.render.templates.reads import Use
from playground.report import Place

MOST_ACTIONS, MOST_TEXT_WIDTHS, LINES_LOOKED_BACK = 3, 3, 30


@dataclass(frozen=True)
class WhitespacePatch:
    use: Use
    line: Line  # where the misplaced text starts
    reason: str  # what the template does wrong, after "the template"
    candidate: Candidate
    place: Place


@dataclass(frozen=True)
class _Suspect:
    """An action that places text."""

    line: Line  # where that text starts
    printed: str
    outer_width: int  # what the includes that led to it indent by


def indentation_patches(context: DiagnosisContext) -> Iterator[WhitespacePatch]:
    """For the actions that print into the fault's lines, then the block above them, then the template's text."""
    outline = context.evaluation.renderer.outline

    def patch(use: Use, line: Line, reason: str, candidate: Candidate) -> WhitespacePatch:
        return WhitespacePatch(use, line, reason, candidate, outline.place(use, reason))

    for use, suspect in list(_suspects(context, context.lines[:4]).items())[:MOST_ACTIONS]:
        if not context.fault.broken and _is_under_own_key(use, suspect.line):
            continue
        widths = _likely_widths(suspect.line)
        repairs, key_lines = list(_repairs(context, use.token, suspect, widths)), list(_with_key_line(context, use))
        for repair in [*repairs[:2], *key_lines, *repairs[2:]]:
            yield patch(use, suspect.line, *repair)
    for line in context.lines[:1] if context.fault.broken else ():
        for use, suspect in list(_suspects(context, _deeper_block_above(line)).items())[:MOST_ACTIONS]:
            yield from (patch(use, line, *each) for each in _repairs(context, use.token, suspect, [_margin(line)]))
        for above in _deeper_block_above(line):
            yield from _of_text(context, above, [_margin(line)]) if _is_item(above) and _is_item(line) else ()
    for line in context.lines[:2] if context.fault.broken else ():
        yield from _of_text(context, line, _likely_widths(line)[:-1])


def line_break_patches(context: DiagnosisContext) -> Iterator[WhitespacePatch]:
    """For conditions and loops that join two lines. The parser may give up well after the joined line."""
    outline = context.evaluation.renderer.outline
    above = [
        (document, earlier)
        for document, number in context.lines[
            : 1 if context.fault.broken or context.fault.kind == "missing-separator" else 0
        ]
        for earlier in range(number - 1, max(number - LINES_LOOKED_BACK, 0), -1)
    ]
    for line in dict.fromkeys([*context.lines[:3], *above]):
        for origin in context.origins_of([line]):
            if origin.start and (trimming := _trimming_before(context, origin)):
                parts = [_untrimmed(use.token, dash)[1] for use, dash in trimming]
                use, reason = trimming[0][0], "trims the line break"
                candidate = patches.together("remove the `-`", parts)
                yield WhitespacePatch(use, line, reason, candidate, outline.place(use, reason))


def _trimming_before(context: DiagnosisContext, origin: Origin) -> list[tuple[Use, int]]:
    """Each `-` that takes away the line break before an entry which starts one of the template's lines."""
    token, template = origin.use.token, context.evaluation.renderer.outline.templates[origin.use.token.file]
    index, printed = template.uses.index(origin.use), origin.piece.printed
    previous = template.uses[index - 1]
    is_entry = KEY.match(printed) or printed.startswith(("- ", "---"))
    if not index or origin.line or not is_entry or "\n" not in template.text[previous.token.end : token.start]:
        return []
    if previous.token.prints or not previous.token.trims_right:
        return []
    return [(previous, previous.token.end - 3), *([(origin.use, token.start + 2)] if token.trims_left else [])]


def _untrimmed(token: Token, dash: int) -> tuple[str, Candidate]:
    return "trims a line break", patches.splice("remove the `-`", token.file, dash, dash + 1, "")


def _suspects(context: DiagnosisContext, lines: list[Line]) -> dict[Use, _Suspect]:
    """Those that set an indentation come first."""
    found: dict[Use, _Suspect] = {}
    for document, number in lines:
        for origin in reversed(context.origins_of([(document, number)])):
            piece = origin.piece
            skipped = piece.text[: len(piece.text) - len(piece.text.lstrip())].count("\n")
            start = (document, max(number - origin.line + skipped, 1))
            chain = [*([piece.use] if piece.use.token.prints else []), *piece.callers]
            calls = [indent_call(use.token) for use in chain]
            for depth, use in enumerate(chain):
                outer_width = sum(int(call.texts[1]) for call in calls[depth + 1 :] if call)
                is_shared = len(context.evaluation.renderer.outline.callers.get(use.define or "", ())) > 1
                # A helper that prints many values for its callers to indent is not the place to indent one of them.
                if not calls[depth] and outer_width and is_shared and not use.reads:
                    continue
                if calls[depth] or "\n" in piece.printed or context.fault.broken:
                    found.setdefault(use, _Suspect(start, piece.text, outer_width))
    return found


def _is_under_own_key(use: Use, start: Line) -> bool:
    """Then the block is where it belongs, and the fault is in what it holds."""
    document, number = start
    above = [earlier for earlier in range(1, number) if document.lines[earlier - 1].strip()]
    own = {f"{pattern[-1]}:" for pattern in use.reads if pattern}
    return any(document.lines[at - 1].strip() in own and _margin((document, at)) < _margin(start) for at in above[-1:])


def _repairs(
    context: DiagnosisContext, token: Token, suspect: _Suspect, margins: list[int]
) -> Iterator[tuple[str, Candidate]]:
    source = context.evaluation.chart.file(token.file).text
    before = source[source.rfind("\n", 0, token.start) + 1 : token.start]
    own_column = [len(before)] if before and not before.strip() else []
    widths = [each - suspect.outer_width for each in margins if each >= suspect.outer_width]
    widths = list(dict.fromkeys([*own_column, *widths] if margins[1:] else widths))
    if not (call := indent_call(token)):
        if "\n" in suspect.printed.strip() or token.includes or "toYaml" in token.words:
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


def _of_text(context: DiagnosisContext, line: Line, margins: list[int]) -> Iterator[WhitespacePatch]:
    """An entry of the template's own text, at the margins nearest to its present one."""
    if not (block := block_of_line(context, line)):
        return
    use = context.origins_of([line])[0].use
    deltas = sorted((each - _margin(line) for each in margins if each != _margin(line)), key=abs)
    for delta in [each for each in deltas if block.head.column + each >= 0][:MOST_TEXT_WIDTHS]:
        width = block.head.column + delta
        reason = f"indents a line by {block.head.column} where {width} is needed"
        candidate = replaced(f"indent the line by {width}", block, block.shifted(delta))
        yield WhitespacePatch(use, line, reason, candidate, place_of(context, block, reason))


def _with_key_line(context: DiagnosisContext, use: Use) -> Iterator[tuple[str, Candidate]]:
    """A block lacks the line that opens it: as another branch of the template has it, or else at its own column."""
    token, source = use.token, context.evaluation.chart.file(use.token.file).text
    start = patches.line_span(source, token.start)[0]
    if source[start : token.start].strip() or not token.trims_left or "toYaml" not in token.words:
        return
    for name in sorted({pattern[-1] for pattern in use.reads if pattern})[:1]:
        margins = re.findall(rf"^( *){re.escape(name)}: *\r?$", source, re.MULTILINE)
        margins += [source[start : token.start]] if _is_missing_field(context, name) else []
        if margins and not source[:start].rstrip().endswith(":"):
            margin, steps = margins[0], [step for step in token.steps if "indent " not in step]
            body = " | ".join([*steps, f"nindent {len(margin) + 2}"])
            line = patches.splice("", token.file, start, start, f"{margin}{name}:{patches.line_break(source)}")
            parts = [line, patches.patch("", token, body)]
            yield f"lacks the line `{name}:`", patches.together(f"add the line `{name}:`", parts)


def _is_missing_field(context: DiagnosisContext, name: str) -> bool:
    evaluation, places = context.evaluation, (("spec", name), ("spec", "template", "spec", name))
    documents = [each for each in context.fault.documents[:1] if f" {name}:" not in each.text]
    return any(
        evaluation.cluster.field_schema(each, field, evaluation.known_crds) for each in documents for field in places
    )


def _deeper_block_above(line: Line) -> list[Line]:
    """The first of the lines just above that are indented further than this one. They may be the wrong ones."""
    document, number = line
    first: list[Line] = []
    for earlier in ((document, each) for each in range(number - 1, 0, -1) if document.lines[each - 1].strip()):
        if _margin(earlier) <= _margin(line):
            break
        first = [earlier]
    return first


def _is_item(line: Line) -> bool:
    return line[0].lines[line[1] - 1].lstrip().startswith("- ")


def _margin(line: Line) -> int:
    text = line[0].lines[line[1] - 1]
    return len(text) - len(text.lstrip())


def _likely_widths(line: Line) -> list[int]:
    """Under the key above, beside the line above or a parent, in a list that is open or, last, a level deeper."""
    document, number = line
    above = [text for text in document.lines[: number - 1] if text.strip() and not text.lstrip().startswith("#")]
    widths, dashes = [], []
    deepest = None
    for text in reversed(above):
        indent = len(text) - len(text.lstrip())
        if deepest is None or indent < deepest:
            opens = deepest is None and text.rstrip().endswith((":", "|", "|-", ">", ">-"))
            key_column = len(text) - len(text.lstrip(" -"))
            widths += [key_column + 2] if opens else [key_column, indent]
            dashes += [indent] if key_column > indent else []
            deepest = indent
    return [*dict.fromkeys([*widths[:4], *(dashes if _is_item(line) else [])]), _margin(line) + 2]
