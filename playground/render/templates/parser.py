"""The one parser for Go templates: text and actions, and each action's pipeline. It evaluates nothing."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from playground.common.text import apply_edits
from playground.report import Edit

STRING = r""""(?>\\.|[^"\\\n])*+"|`[^`]*+`|'(?>\\.|[^'\\\n])*+'"""
ACTION = re.compile(rf"""\{{\{{(-\s)?\s*+(/\*.*?\*/\s*-?|(?>{STRING}|[^"`'}}]++|\}}(?!\}}))*+)\}}\}}""", re.DOTALL)
WORD = re.compile(rf"{STRING}|:=|[()|,=]|[^\s()|,=:]+")
ASSIGNMENT = re.compile(r"\$\w*(?:\s*,\s*\$\w*)?\s*:?=")
OPENERS = ("if", "with", "range", "define", "block")
KEYWORDS = (*OPENERS, "else", "end", "template", "break", "continue")
BRANCHES = ("if", "else", "with", "range")
GO_SPACE = " \t\r\n"


@dataclass(frozen=True)
class Operand:
    """A word, or a pipeline in parentheses with any fields after it. Offsets count from the action's body."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Command:
    """One step of a pipeline: a function with its arguments, or a lone operand."""

    operands: tuple[Operand, ...]
    previous: "Command | None"  # the step that is piped into it
    depth: int  # in parentheses

    @property
    def texts(self) -> list[str]:
        return [operand.text for operand in self.operands]

    @property
    def function(self) -> str:
        return self.operands[0].text

    @property
    def start(self) -> int:
        return self.operands[0].start

    @property
    def end(self) -> int:
        return self.operands[-1].end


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

    @cached_property
    def commands(self) -> list[Command]:
        """All of them, at any depth, in written order. A keyword and an assignment are not part of any."""
        words = list(WORD.finditer(self.body)) if self.words else []
        start = next((index + 1 for index, word in enumerate(words[:6]) if word[0] in (":=", "=")), 0)
        while start < len(words) and words[start][0] in BRANCHES:
            start += 1
        return sorted(_commands(self.body, words[start:]), key=lambda command: command.start)

    @property
    def pipeline(self) -> list[Command]:
        """The commands outside all parentheses."""
        return [command for command in self.commands if not command.depth]

    @property
    def steps(self) -> list[str]:
        """The body, cut at the pipes of its pipeline."""
        starts = [0, *(command.start for command in self.pipeline[1:])]
        return [self.body[start : command.end] for start, command in zip(starts, self.pipeline, strict=False)]

    def calls(self, *functions: str) -> list[Command]:
        return [command for command in self.commands if command.function in functions]

    def with_words(self, rewrite: Callable[[str], str]) -> str:
        """The body with each of its words rewritten. A string is one word, with its quotes."""
        return WORD.sub(lambda word: rewrite(word[0]), self.body)

    def replaced(self, start: int, end: int, text: str) -> str:
        """The body with this text in the place of a span."""
        return self.body[:start] + text + self.body[end:]


def rewritten(text: str, bodies: Mapping[Token, str]) -> str:
    """The template with other bodies in these of its actions."""
    edits = (Edit("", token.body_start, token.body_start + len(token.body), body) for token, body in bodies.items())
    return apply_edits(text, edits)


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


def _commands(body: str, words: list[re.Match[str]]) -> Iterator[Command]:
    """Parentheses need not match: a template that Helm cannot parse is looked at too."""
    outer: list[tuple[list[Operand], Command | None, int]] = []  # each open pipeline, with its parenthesis' offset
    operands: list[Operand] = []
    previous = None
    for word in words:
        start, end = word.span()
        if word[0] == "(":
            outer.append((operands, previous, start))
            operands, previous = [], None
        elif word[0] in "|)":
            if operands:
                yield (previous := Command(tuple(operands), previous, len(outer)))
            operands = []
            if word[0] == ")" and outer:
                operands, previous, start = outer.pop()
                operands.append(Operand(start, end, body[start:end]))
        elif word[0][0] == "." and operands and operands[-1].end == start:
            start = operands.pop().start
            operands.append(Operand(start, end, body[start:end]))
        else:
            operands.append(Operand(start, end, word[0]))
    if operands:
        yield Command(tuple(operands), previous, len(outer))
