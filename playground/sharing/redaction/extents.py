"""Spans of text, and where a value ends in text that may be YAML, HCL, a command or prose, and need not parse."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from playground.inputs.editing.excerpt import line_end

Span = tuple[int, int]

STRING = r""""(?>\\.|[^"\\\n])*+"|'(?>''|[^'\n])*+'"""
QUOTED = re.compile(STRING)
BRACKET = re.compile(rf"{STRING}|[\[\]{{}}()]")
LINE = re.compile(r"\n([ \t\u00a0]*)([^\n]*)")
COMMENT = re.compile(r"[ \t]+(?:#|//)[ \t]")
HEREDOC = re.compile(r"""<<-?['"]?(\w+)['"]?[ \t\r]*\n""")
GO_STRING = rf"{STRING}|`[^`]*+`"  # a `}}` in one does not end its action
ACTION = re.compile(rf"\{{\{{(?!-? ?/\*)(?>{GO_STRING}|(?!\{{\{{).){{0,2000}}?\}}\}}", re.DOTALL)
ACTION_TOKEN = re.compile(rf"{GO_STRING}|([$.]\w++|[A-Za-z_]\w*+)")
# A shell's word, up to the next assignment of a `--set`, a URL's query or a flow map.
WORD = re.compile(rf"""(?>{STRING}|\\.|(?![,&;][ ]?[\w.\[\]"-]{{1,80}}+(?:=|: )|[\]}}]+(?:[,\s]|$))[^\s`])*+""")


def rest_of_line(text: str, start: int) -> int:
    """Without a comment."""
    end, quoted = line_end(text, start), QUOTED.match(text, start)
    comment = COMMENT.search(text, quoted.end() if quoted else start, end)
    return comment.start() if comment else end


def block_end(text: str, position: int, column: int) -> int:
    """Of the lines after this one that belong to a key in this column."""
    end = line_end(text, position)
    for line in LINE.finditer(text, end):
        indent, content = len(line[1]), line[2].strip()
        if content and not (indent > column or (indent == column and content.startswith("- "))):
            break
        end = line.end() if content else end
    return end


def bracket_end(text: str, start: int) -> int:
    depth = 0
    for token in BRACKET.finditer(text, start):
        depth += (token[0] in ("[", "{", "(")) - (token[0] in ("]", "}", ")"))
        if depth == 0 and len(token[0]) == 1:
            return token.end()
    return len(text)


def heredoc(text: str, start: int) -> Span | None:
    if not (opening := HEREDOC.match(text, start)):
        return None
    closing = re.compile(rf"^\s*{opening[1]}\b", re.MULTILINE).search(text, opening.end())
    return opening.end(), closing.start() if closing else len(text)


def word_end(text: str, start: int, open_quote: str = "") -> int:
    if open_quote and (closing := re.compile(rf"(?<!\\){open_quote}|,[\w.\[\]-]+=|\n").search(text, start)):
        return closing.start()
    match = WORD.match(text, start)
    return match.end() if match else start


def template_code(text: str) -> Iterator[Span]:
    """The functions, variables and fields in a Go template's actions."""
    tokens = (token for action in ACTION.finditer(text) for token in ACTION_TOKEN.finditer(text, *action.span()))
    return (token.span() for token in tokens if token[1])


def apart(found: dict[Span, str], taken: list[Span]) -> Iterator[tuple[Span, str]]:
    """Labelled spans in order, with those that overlap joined, and without what is taken already."""
    joined: list[tuple[int, int, str]] = []
    for (start, end), label in sorted(found.items()):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1]), joined[-1][2]
        else:
            joined.append((start, end, label))
    for start, end, label in joined:
        for index in range(bisect_right(taken, start, key=lambda span: span[1]), len(taken)):
            if taken[index][0] >= end:
                break
            if start < taken[index][0]:
                yield (start, taken[index][0]), label
            start = taken[index][1]
        if start < end:
            yield (start, end), label


def first_overlap(labelled: list[tuple[Span, str]], span: Span) -> str:
    """The label of the first of these spans, which are apart, that reaches into this one."""
    after = bisect_right(labelled, span[0], key=lambda each: each[0][1])
    return next((label for (start, _), label in labelled[after : after + 1] if start < span[1]), "")
