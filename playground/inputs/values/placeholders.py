"""Text with holes. Each becomes one character, so that the text around it can be parsed and edited."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Edits, Excerpt
from playground.report import Place

FIRST = 0xF0000  # a private-use plane
HOLE = re.compile("[\U000f0000-\U000ffffd]")
ANGLED = r"(?<![\w?<])<[A-Za-z][\w .-]{0,60}>"
ARGUMENTS = r"(?>[^{}\n]|\{(?>[^{}\n]|\{[^{}\n]{0,200}\}){0,200}\}){0,200}"  # which may hold variables, two deep
BRACED = rf"(?<!\$)\$\{{[A-Za-z_][\w.\[\]\"-]{{0,200}}(?::?[-=]{ARGUMENTS})?\}}"
WITH_FUNCTION = rf"(?<!\$)\$\{{[A-Za-z_]\w{{0,200}}[:,^/#%]{ARGUMENTS}\}}"  # as in `${DOMAIN/./-}`
PLACEHOLDER = re.compile(f"{ANGLED}|{BRACED}")
IN_HEREDOC = re.compile(rf"{PLACEHOLDER.pattern}|\$[A-Z_][A-Z0-9_]*\b")
ESCAPED_DOLLAR = "$$"
IN_FLUX = re.compile(rf"{PLACEHOLDER.pattern}|{WITH_FUNCTION}|\$\$(?=\{{)")  # for an object that Flux may substitute
NO_PLACEHOLDER = re.compile(r"(?!)")


@dataclass(frozen=True)
class Filled:
    """A text with holes, and the same with their values. The rest is known by hole."""

    skeleton: Excerpt
    text: str
    guessed: frozenset[str] = frozenset()
    secret: frozenset[str] = frozenset()
    origins: Mapping[str, tuple[Place, ...]] = field(default_factory=dict)
    setters: Mapping[str, Callable[[Any], Edits]] = field(default_factory=dict)  # give the variable another value


# The placeholders that get stand-ins, or a way to fill in variables whose values are known.
Filler = re.Pattern[str] | Callable[[Draft, Excerpt], Filled]


def filled(skeleton: str, values: Mapping[str, str]) -> str:
    return HOLE.sub(lambda match: values.get(match[0], match[0]), skeleton)


def hole(index: int) -> str:
    return chr(FIRST + index % 0xFFFE)


def with_holes(excerpt: Excerpt, spans: Sequence[tuple[int, int]], comments: Iterable[int] = ()) -> Excerpt:
    """`comments` are the indexes of the spans that YAML should not see at all."""
    hidden = set(comments)
    originals = {hole(index): excerpt.text[start:end] for index, (start, end) in enumerate(spans)}
    swaps = [(*span, "#" * (index in hidden) + hole(index)) for index, span in enumerate(spans)]

    def restore(match: re.Match[str]) -> str:
        prefix = "" if ord(match[2]) - FIRST in hidden else match[1]
        return prefix + originals.get(match[2], match[2])

    return excerpt.cut(0, len(excerpt.text), swaps, lambda text: re.sub(f"(#?)({HOLE.pattern})", restore, text))


def holes_in(text: str) -> list[int]:
    return [ord(character) - FIRST for character in HOLE.findall(text)]


def default_of(placeholder: str) -> str | None:
    """Of `${NAME:-default}`, unless that depends on another variable."""
    match = re.fullmatch(r"\$\{\w+(?::[-=]|=)(.*)\}", placeholder)
    return match[1] if match and "${" not in match[1] else None
