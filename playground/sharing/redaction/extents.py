"""Where a value ends, in text that may be YAML, HCL, a command or prose, and need not parse."""

import re

from playground.inputs.editing.excerpt import line_end

Span = tuple[int, int]

STRING = r""""(?>\\.|[^"\\\n])*+"|'(?>''|[^'\n])*+'"""
QUOTED = re.compile(STRING)
BRACKET = re.compile(rf"{STRING}|[\[\]{{}}()]")
LINE = re.compile(r"\n([ \t\u00a0]*)([^\n]*)")
COMMENT = re.compile(r"[ \t]+(?:#|//)[ \t]")
HEREDOC = re.compile(r"""<<-?['"]?(\w+)['"]?[ \t\r]*\n""")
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
