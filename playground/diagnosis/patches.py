"""Edits to a template's actions."""

import re

from playground.diagnosis.rule import Candidate, Wish
from playground.render.gotemplate import STRING, Token
from playground.render.trace import Origin
from playground.report import CHART_PREFIX, Edit

TITLE = "Patch the chart: "
STRUCTURE = re.compile(rf"{STRING}|[()|]")


def patch(title: str, token: Token, body: str, wish: Wish | None = None) -> Candidate:
    """The action with another body."""
    return splice(title, token.file, token.body_start, token.body_start + len(token.body), body, wish)


def splice(title: str, file: str, start: int, end: int, text: str, wish: Wish | None = None) -> Candidate:
    return Candidate(TITLE + title, edits=(Edit(CHART_PREFIX + file, start, end, text),), wish=wish)


def commands(token: Token) -> list[str]:
    """The steps of its pipeline."""
    depth, cuts = 0, [-1]
    for match in STRUCTURE.finditer(token.body):
        depth += (match[0] == "(") - (match[0] == ")")
        if match[0] == "|" and depth == 0:
            cuts.append(match.start())
    return [token.body[start + 1 : end].strip() for start, end in zip(cuts, [*cuts[1:], None], strict=True)]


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


def line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
