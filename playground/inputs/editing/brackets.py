"""Adding to and removing from a list or map in brackets, in the layout that it already has."""

import re

from playground.inputs.editing.excerpt import Swap, line_end, margin_at, starts_line, without_lines

COMMA = re.compile(r"[ \t]*,[ \t]*")
ONLY_A_COMMENT = re.compile(r"[ \t]*(?:(?:#|//).*)?")


def appended(text: str, closer: int, last: tuple[int, int] | None, new: str, needs_comma: bool = True) -> list[Swap]:
    """`closer` is the offset of the closing bracket, and `last` the span of the last member."""
    if not last:
        return [(closer, closer, new)]
    start, end = last
    comma, margin = COMMA.match(text, end), margin_at(text, start)
    new = new.replace("\n", "\n" + margin)
    eol = line_end(text, end)
    if closer < eol or not starts_line(text, start):
        return [(end, end, f", {new}")]
    if comma:
        return [(eol, eol, f"\n{margin}{new},")]
    return [(end, eol, f"{',' if needs_comma else ''}{text[end:eol]}\n{margin}{new}")]


def removed(text: str, start: int, end: int) -> Swap:
    """Takes out one member, with its comma and any lines that it had to itself."""
    comma = COMMA.match(text, end)
    after = comma.end() if comma else end
    if starts_line(text, start) and ONLY_A_COMMENT.fullmatch(text, after, line_end(text, after)):
        return without_lines(text, start, after)
    before = text[:start].rstrip(" \t")
    return (len(before) - 1 if not comma and before.endswith(",") else start), after, ""
