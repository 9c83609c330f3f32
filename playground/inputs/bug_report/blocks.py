"""Finds the code in a report: in fences, or by its look where a browser has dropped them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from playground.inputs.editing.excerpt import Excerpt, line_end
from playground.inputs.recognise import FENCE, HCL_START, HELM_COMMAND, Kind, kind_of
from playground.inputs.terraform.syntax_errors import HEREDOC, STRING

PROMPT = r"(?:\S{0,100}[$#%>\u276f\u279c] )?(?:sudo )?"
LEAD_IN = r"(?:\d+\. )?(?:[\w ]{0,60}\b(?i:with|run|using|via):? (?=.*(?: -|\w/\w)))?"
KEY = r"[a-z\"'][\w./\"'-]*:(?: |$)"
START = re.compile(
    rf"^(?P<margin>[ \t]*)(?:(?P<hcl>{HCL_START})|(?P<shell>{LEAD_IN}(?={PROMPT}{HELM_COMMAND}))|(?P<yaml>{KEY}))"
    rf"|`(?P<inline>{HELM_COMMAND}[^`\n]*)`",
    re.MULTILINE,
)
HCL_TOKEN = re.compile(rf"(?:#|//).*|{HEREDOC}|{STRING}|[\[\]{{}}()]|\n\n(?=[A-Z])", re.MULTILINE)
COMMAND = re.compile(
    r"(?:.*\\[ \t]*\n|.*\n(?=[ \t]*--[a-z]))*(?:.*<<-?['\"]?(\w+)(?s:.*?)(?:^[ \t]*\1$|\Z)|.*)", re.MULTILINE
)
NOT_A_KEY = re.compile(
    r"(?:error|warning|note|example|output|result|see|ref|level|https?):|\w+\.go:|[\w./-]+\.ya?ml: *(?:\n|$)"
    r"|(?:helm|k8s|kubernetes|kubectl|terraform|flux|chart): v?\d+\.\d"
)
ELISION = re.compile(r"^[ \t]*(?:\.\.\.+|\u2026|\[\.\.\.\]|\(\.\.\.\))[ \t]*$", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    kind: Kind
    excerpt: Excerpt
    start: int
    before: str  # the prose since the last block


def find_blocks(report: Excerpt) -> Iterator[Block]:
    previous = 0
    for start, end in _spans(report.text):
        excerpt = report.dedented(start, end)
        excerpt = excerpt.cut(0, len(excerpt.text), [(*match.span(), "") for match in ELISION.finditer(excerpt.text)])
        if excerpt.text.strip():
            yield Block(kind_of(excerpt), excerpt, start, report.text[previous:start])
            previous = end


def _spans(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    for fence in FENCE.finditer(text):
        yield from _unfenced(text, position, fence.start())
        # A terminal session mixes files, commands and their output.
        is_session = re.search(r"(?m)^\s*\S*[$>\u276f] cat \S+$", fence[3])
        yield from _unfenced(text, *fence.span(3)) if is_session else [fence.span(3)]
        position = fence.end()
    yield from _unfenced(text, position, len(text))


def _unfenced(text: str, position: int, limit: int) -> Iterator[tuple[int, int]]:
    while match := START.search(text, position, limit):
        start = match.start()
        if match["inline"]:
            start, end = match.span("inline")
        elif match["hcl"]:
            end = _hcl_end(text, start, limit)
        elif match["yaml"]:
            end = _yaml_end(text, start, limit, match["margin"])
        else:
            start = match.end() if match["shell"] else start
            end = command.end() if (command := COMMAND.match(text, start, limit)) else limit
        if match["yaml"] and NOT_A_KEY.match(text, match.start("yaml")):
            end = line_end(text, start)
        else:
            yield start, end
        position = max(end, match.start() + 1)


def _hcl_end(text: str, start: int, limit: int) -> int:
    """Where the brackets balance, unless more blocks follow at once."""
    depth, following = 0, re.compile(rf"(?>\s|#.*)*+{HCL_START}")
    for token in HCL_TOKEN.finditer(text, start, limit):
        depth += (token[0] in ("{", "[", "(")) - (token[0] in ("}", "]", ")"))
        if token[0] == "\n\n":
            return token.start()
        if depth <= 0 and token[0] in ("}", "]", ")") and not following.match(text, token.end(), limit):
            return line_end(text, token.start())
    return limit


def _key_start(line: re.Match[str], margin: str) -> int:
    return line.start() + line[0].rfind("\n") + 1 + len(margin)


def _yaml_end(text: str, start: int, limit: int, margin: str) -> int:
    line = re.compile(
        rf"\n(?>[ \t]*(?:#.*|\.\.\.)?\n)*+{re.escape(margin)}(?:[ \t\u00a0]+\S|{KEY}|- |---$|%\{{)", re.MULTILINE
    )
    end = line_end(text, start)
    while (match := line.match(text, end, limit)) and not NOT_A_KEY.match(text, _key_start(match, margin)):
        end = line_end(text, match.end() - 1)
    return min(end + 1, limit)
