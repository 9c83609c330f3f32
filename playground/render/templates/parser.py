"""Cuts a Go template into text and actions. It evaluates nothing: that is Helm's job."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

STRING = r""""(?>\\.|[^"\\\n])*+"|`[^`]*+`|'(?>\\.|[^'\\\n])*+'"""
ACTION = re.compile(rf"""\{{\{{(-\s)?\s*+(/\*.*?\*/\s*-?|(?>{STRING}|[^"`'}}]++|\}}(?!\}}))*+)\}}\}}""", re.DOTALL)
WORD = re.compile(rf"{STRING}|:=|[()|,=]|[^\s()|,=:]+")
ASSIGNMENT = re.compile(r"\$\w*(?:\s*,\s*\$\w*)?\s*:?=")
OPENERS = ("if", "with", "range", "define", "block")
KEYWORDS = (*OPENERS, "else", "end", "template", "break", "continue")
GO_SPACE = " \t\r\n"


@dataclass(frozen=True, eq=False)
class Token:
    """Text has lost its trimmed whitespace already. An action's `body` lies between its delimiters and trim marks."""

    file: str
    kind: str  # text, print, assign, comment, or the keyword
    start: int
    end: int
    body: str
    body_start: int
    trims_left: bool = False
    trims_right: bool = False

    @cached_property
    def words(self) -> list[str]:
        return [] if self.kind in ("text", "comment") else WORD.findall(self.body)

    @property
    def prints(self) -> bool:
        return self.kind in ("print", "template")

    @cached_property
    def includes(self) -> list[str]:
        """The named templates that it calls."""
        pairs = pairwise(self.words)
        return [name[1:-1] for word, name in pairs if word in ("include", "template") and name[0] in '"`']


def tokens(file: str, text: str) -> Iterator[Token]:
    position, trim = 0, False
    while True:
        opening = text.find("{{", position)
        action = _action(file, match) if opening >= 0 and (match := ACTION.match(text, opening)) else None
        between = text[position : action.start if action else len(text)]
        start = position + (len(between) - len(between.lstrip(GO_SPACE)) if trim else 0)
        body = between[start - position :]
        if body := body.rstrip(GO_SPACE) if action and action.trims_left else body:
            yield Token(file, "text", start, start + len(body), body, start)
        if not action:
            return
        yield action
        position, trim = action.end, action.trims_right


def _action(file: str, match: re.Match[str]) -> Token:
    trims_right = len(match[2]) > 1 and match[2][-1] == "-" and match[2][-2] in GO_SPACE
    body = (match[2][:-1] if trims_right else match[2]).rstrip(GO_SPACE)
    first = re.match(r"\w*", body)
    if body.startswith("/*"):
        kind = "comment"
    elif first and first[0] in KEYWORDS:
        kind = first[0]
    else:
        kind = "assign" if ASSIGNMENT.match(body) else "print"
    return Token(file, kind, match.start(), match.end(), body, match.start(2), bool(match[1]), trims_right)
