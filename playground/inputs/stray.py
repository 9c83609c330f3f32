"""Characters that word processors, chat programs and web pages put where plain ones were meant."""

import re
import unicodedata
from collections.abc import Sequence

from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.release import Problem, Repair
from playground.report import Severity

DOUBLE_QUOTES, SINGLE_QUOTES = "\u201c\u201d\u201e", "\u2018\u2019"
QUOTES = DOUBLE_QUOTES + SINGLE_QUOTES
SPACES, INVISIBLE, DASHES = "\u00a0\u2002\u2003\u2007\u2009\u202f\u3000", "\u200b\u2060\ufeff", "\u2013\u2014"
PLAIN = {
    **dict.fromkeys(DOUBLE_QUOTES, '"'),
    **dict.fromkeys(SINGLE_QUOTES, "'"),
    **dict.fromkeys(SPACES, " "),
    **dict.fromkeys(INVISIBLE, ""),
    **dict.fromkeys(DASHES, "--"),
}
ANY = re.compile(f"[{''.join(PLAIN)}]")
MOST_PLACES = 20


def describe(character: str) -> str:
    if character == "\t":
        return "a tab"
    kinds = {QUOTES: "typographic quote", "\u00a0\u2007\u202f": "non-breaking space", DASHES: "typographic dash"}
    kind = next((kind for group, kind in kinds.items() if character in group), unicodedata.name(character).lower())
    shown = f"{character}, " if character in QUOTES + DASHES else ""
    return f"a {kind} ({shown}U+{ord(character):04X})"


def stray_problem(excerpt: Excerpt, offsets: Sequence[int], severity: Severity = "error") -> Problem:
    places = {place.line: place for place in (excerpt.line_place(at) for at in offsets[:MOST_PLACES])}
    edits = tuple(excerpt.edit(at, at + 1, PLAIN[excerpt.text[at]]) for at in offsets)
    return Problem(
        "stray-character",
        f"Line {next(iter(places))} has {describe(excerpt.text[offsets[0]])} where a plain character is needed.",
        tuple(places.values()),
        severity,
        "It looks like syntax but is read as ordinary text. Word processors, chat programs and web pages insert these.",
        repairs=(Repair("Use plain characters", edits),),
    )
