"""Edits to a template's actions."""

from collections.abc import Iterable

from playground.diagnosis.rule import Candidate
from playground.render.sourcemap.trace import Origin
from playground.render.templates.parser import Token
from playground.report import CHART_PREFIX, Edit

TITLE = "Patch the chart: "


def patch(title: str, token: Token, body: str) -> Candidate:
    """The action with another body."""
    return splice(title, token.file, token.body_start, token.body_start + len(token.body), body)


def renamed(token: Token, old: str, new: str) -> Candidate:
    """The action with another word in the place of this one."""
    return patch(f"write `{new}`", token, token.with_words(lambda word: new if word == old else word))


def splice(title: str, file: str, start: int, end: int, text: str) -> Candidate:
    return Candidate(TITLE + title, edits=(Edit(CHART_PREFIX + file, start, end, text),))


def together(title: str, parts: Iterable[Candidate]) -> Candidate:
    edits = dict.fromkeys(edit for part in parts for edit in part.edits)
    return Candidate(TITLE + title, edits=tuple(edits))


def offset_of_line(text: str, number: int) -> int:
    return sum(len(line) + 1 for line in text.split("\n")[: number - 1])


def line_span(text: str, offset: int) -> tuple[int, int]:
    """Of the line at this offset, with its line break."""
    return text.rfind("\n", 0, offset) + 1, text.find("\n", offset) + 1 or len(text)


def converted(token: Token, expression: str, function: str) -> str:
    """The action's body with `expression` passed through `function` before anything else sees it."""
    if token.steps[:1] == [expression]:
        return " | ".join([expression, function, *token.steps[1:]])
    return token.with_words(lambda text: f"({function} {text})" if text == expression else text)


def offset_of(origin: Origin, word: str) -> int | None:
    """Where the template has this word of the rendered line, if the word is the template's own."""
    token = origin.use.token
    content = token.body if token.kind != "text" else token.body.lstrip()
    skipped = sum(len(line) + 1 for line in content.split("\n")[: origin.line]) if token.kind == "text" else 0
    found = content.find(word, skipped)
    return token.body_start + len(token.body) - len(content) + found if found >= 0 else None


def line_break(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
