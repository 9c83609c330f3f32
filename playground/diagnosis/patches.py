"""Edits to a template's actions."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from playground.common.text import edit_files
from playground.diagnosis.rule import Candidate, Wish
from playground.render.renderer import Renderer
from playground.render.sourcemap.trace import Origin
from playground.render.templates.parser import STRING, WORD, Token
from playground.report import CHART_PREFIX, Edit

TITLE = "Patch the chart: "
STRUCTURE = re.compile(rf"{STRING}|[()|]")


def patch(title: str, token: Token, body: str, wish: Wish | None = None) -> Candidate:
    """The action with another body."""
    return splice(title, token.file, token.body_start, token.body_start + len(token.body), body, wish)


def splice(title: str, file: str, start: int, end: int, text: str, wish: Wish | None = None) -> Candidate:
    return Candidate(TITLE + title, edits=(Edit(CHART_PREFIX + file, start, end, text),), wish=wish)


def together(title: str, parts: Iterable[Candidate], wish: Wish | None = None) -> Candidate:
    edits = dict.fromkeys(edit for part in parts for edit in part.edits)
    return Candidate(TITLE + title, edits=tuple(edits), wish=wish)


def commands(token: Token) -> list[str]:
    """The steps of its pipeline."""
    depth, cuts = 0, [-1]
    for match in STRUCTURE.finditer(token.body):
        depth += (match[0] == "(") - (match[0] == ")")
        if match[0] == "|" and depth == 0:
            cuts.append(match.start())
    return [token.body[start + 1 : end].strip() for start, end in zip(cuts, [*cuts[1:], None], strict=True)]


def call(token: Token, functions: Collection[str]) -> tuple[int, int, list[str]] | None:
    """Where in its body it first calls one of these, and with which operands. Not if a pipe gives it one more."""
    parts = list(WORD.finditer(token.body))
    at = next((index for index, part in enumerate(parts) if part[0] in functions), None)
    if at is None or (at and parts[at - 1][0] == "|"):
        return None
    spans: list[list[int]] = []
    depth = 0
    for part in parts[at + 1 :]:
        if not depth and part[0] in "|)":
            break
        if depth or (spans and spans[-1][1] == part.start()):
            spans[-1][1] = part.end()
        else:
            spans.append([*part.span()])
        depth += (part[0] == "(") - (part[0] == ")")
    return (parts[at].start(), spans[-1][1], [token.body[start:end] for start, end in spans]) if spans else None


def patched(renderer: Renderer, candidate: Candidate) -> Renderer:
    """For a detector that has to see what a patch would change."""
    names = dict.fromkeys(edit.file.removeprefix(CHART_PREFIX) for edit in candidate.edits)
    files = edit_files(map(renderer.chart.file, names), candidate.edits)
    return replace(renderer, chart=renderer.chart.with_files(*files))


def offset_of_line(text: str, number: int) -> int:
    return sum(len(line) + 1 for line in text.split("\n")[: number - 1])


def line_span(text: str, offset: int) -> tuple[int, int]:
    """Of the line at this offset, with its line break."""
    return text.rfind("\n", 0, offset) + 1, text.find("\n", offset) + 1 or len(text)


def converted(token: Token, expression: str, function: str) -> str:
    """The action's body with `expression` passed through `function` before anything else sees it."""
    first, *rest = commands(token)
    if first == expression:
        return " | ".join([first, function, *rest])
    return re.sub(rf"(?<![\w.$]){re.escape(expression)}(?![\w.])", lambda _: f"({function} {expression})", token.body)


def offset_of(origin: Origin, word: str) -> int | None:
    """Where the template has this word of the rendered line, if the word is the template's own."""
    token = origin.use.token
    content = token.body if token.kind != "text" else token.body.lstrip()
    skipped = sum(len(line) + 1 for line in content.split("\n")[: origin.line]) if token.kind == "text" else 0
    found = content.find(word, skipped)
    return token.body_start + len(token.body) - len(content) + found if found >= 0 else None


def line_break(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
