"""Why a text is not HCL, in OpenTofu's words, and the changes that make it so."""

import re
from collections.abc import Iterator
from dataclasses import replace

from playground.inputs import stray
from playground.inputs.editing.excerpt import Excerpt, line_end, swapped
from playground.inputs.release import Problem, Repair
from playground.inputs.terraform import hcl, tofu
from playground.report import Edit
from playground.request import File

# A string may hold others, inside its interpolations.
STRING = r'"(?>\\.|\$\{(?>"(?>\\.|[^"\\\n])*+"|[^"}\n])*+\}|[^"\\\n])*+"'
HEREDOC = r"<<-?(\w+)\n(?s:.*?)(?:^[ \t]*\1$|\Z)"
TOKENS = re.compile(rf"(?:#|//).*|/\*(?s:.*?)(?:\*/|\Z)|{HEREDOC}|{STRING}|{stray.ANY.pattern}", re.MULTILINE)
BACKSLASH = re.compile(r'\\(?:([nrt"\\]|u[\da-fA-F]{4}|U[\da-fA-F]{8})|)')
# A fragment is no whole configuration, and need not be.
NOT_SYNTAX = re.compile("Unsupported (?:block type|argument)|Duplicate|.*(?:provider|[Mm]odule|lock file|Backend)")
# Of a shell's `${NAME:-default}` or a log format's `%{name}`.
UNESCAPED_OPENING = r"(?<![$%])(\$(?=\{(?:\w+[:#%/]|[{#@]))|%(?!\{[~ ]*(?:if|else|endif|for|endfor)\b))\{"
LINE_REPAIRS = (
    ("Escape the template's opening", UNESCAPED_OPENING, r"\1\1{"),
    ("Close the quote", r'^([^"]*(?:"[^"]*"[^"]*)*"[^"]*?)([,\s]*)$', r'\1"\2'),
    ("Use double quotes", r"'([^'\"]*)'", r'"\1"'),
    ("Remove the comma", r",\s*$", ""),
    ("Add the comma", r"(?<=[}\"\])])\s*$", ","),
    ("Use an equals sign", r"^(\s*[\w-]+)\s*:\s*", r"\1 = "),
    ("Add the equals sign", r"^(\s*[\w-]+)\s+(?=[\[\"\d])", r"\1 = "),
    ("Quote the value", r"=\s*([^\s'\"\[{(]+)\s*$", r'= "\1"'),
    ("Remove the line", r"^\s*(?:\.\.\.|\u2026)\s*$", ""),
)


def syntax_problem(file: Excerpt, fault: int) -> Problem:
    text = file.text
    if offsets := [token.start() for token in TOKENS.finditer(text) if token[0] in stray.PLAIN]:
        return stray.stray_problem(file, offsets)
    _, errors = tofu.ask({tofu.MAIN: text + "\n"}, "1")
    error = next((error for error in errors if error.line and not NOT_SYNTAX.match(error.title)), None)
    if not error:
        place = file.line_place(fault)
        message = f"Line {place.line} seems to be valid HCL, but could not be read, so the values may be incomplete."
        return Problem("hcl-syntax", message, (place,), "info")
    starts = [0, *(match.end() for match in re.finditer("\n", text))]
    start = starts[min(error.line, len(starts)) - 1]
    place = file.line_place(start)
    message = f"Line {place.line} is not valid HCL: {error.title.lower()}."
    problem = Problem("hcl-syntax", message, (place,), tool_message=str(error))
    if error.title == "Invalid escape sequence":
        explanation = "HCL takes one backslash for its own escape. To pass one on to Helm, write two."
        return replace(problem, explanation=explanation, repairs=(Repair("Double the backslash", _doubled(file)),))
    lines = dict.fromkeys((start, starts[max(min(error.line, len(starts)) - 2, 0)], text.rfind("\n", 0, fault) + 1))
    tried = [*(change for line in lines for change in _line_changes(text, line)), *_closings(text)]
    distinct = {changed: title for title, changed in tried if changed != text}
    repairs = (Repair(title, file.rewrite(changed)) for changed, title in distinct.items() if _parses(changed))
    return replace(problem, repairs=tuple(repairs))


def _doubled(file: Excerpt) -> tuple[Edit, ...]:
    strings = (token for token in TOKENS.finditer(file.text) if token[0].startswith('"'))
    escapes = (escape for string in strings for escape in BACKSLASH.finditer(file.text, *string.span()))
    return tuple(file.edit(escape.start(), escape.start(), "\\") for escape in escapes if not escape[1])


def _line_changes(text: str, start: int) -> Iterator[tuple[str, str]]:
    line = text[start : (end := line_end(text, start))]
    if len(line) > 1000:
        return
    for title, pattern, new in LINE_REPAIRS:
        yield title, swapped(text, (start, end, re.sub(pattern, new, line)))
    yield "Use double quotes", re.sub(r"(= *)'([^'\"\n]*)'", r'\1"\2"', text)
    yield "Remove the commas", re.sub(r"(?m)^([ \t]*(?:name|value|type) *=.*),$", r"\1", text)
    one_line = r"(?m)^([ \t]*)(\w+) *\{ *(name *=.*?),? +(value *=.*?)(?:,? +(type *=.*?))? *\}$"
    yield "Give each argument its own line", re.sub(one_line, _spread, text)


def _spread(block: re.Match[str]) -> str:
    margin, name, *arguments = block.groups()
    return f"{margin}{name} {{\n" + "".join(f"{margin}  {each}\n" for each in arguments if each) + margin + "}"


def _closings(text: str) -> Iterator[tuple[str, str]]:
    yield "Add the closing brace", text.rstrip() + "\n}\n"
    yield "Remove the last brace", re.sub(r"\n[ \t]*\}\s*\Z", "\n", text)


def _parses(text: str) -> bool:
    return hcl.parse_file(Excerpt(File("", text)))[1] is None
