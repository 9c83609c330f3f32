"""Jinja expressions. None is run: one that names a known variable has its value, and all others get a stand-in."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from playground.common import yamltree
from playground.common.values import MISSING, KeyPath, value_at
from playground.inputs.draft import Draft
from playground.inputs.templating.documents import with_strings
from playground.inputs.templating.variables import Origin, Piece, Variables
from playground.report import Place

EXPRESSION = re.compile(
    r"\{%-?\s*raw\s*-?%\}(?P<raw>(?>(?!\{%).)*+)\{%-?\s*endraw\s*-?%\}|\{\{(?P<code>(?>(?!\{\{|\}\}).)*+)\}\}",
    re.DOTALL,
)
LITERAL = r"""'[^'\\]*'|"[^"\\]*"|-?\d+(?:\.\d+)?|(?i:true|false)"""
NAME = r"""[A-Za-z_]\w*(?:\.\w+|\[(?:'[^']*'|"[^"]*"|\d+)\])*"""
PLAIN = re.compile(rf"({NAME})\s*(?:\|\s*(?:default|d)\(\s*({LITERAL})\s*\))?")


@dataclass(frozen=True)
class Scope:
    draft: Draft
    variables: Variables = field(default_factory=Variables)
    resolving: tuple[KeyPath, ...] = ()

    def with_variables(self, variables: Variables) -> "Scope":
        """Each replaces the whole of an earlier one of its name."""
        replaced = [path for path in self.variables.origins if path[0] in variables.values]
        earlier = self.variables.without([*replaced, *((name,) for name in variables.values)])
        return replace(self, variables=earlier.overlaid(variables))

    def filled(self, origin: Origin) -> Origin:
        return with_strings(origin, lambda text: self.pieces(text, origin.place), r"\{[{%]")

    def followed(self, origin: Origin) -> Origin:
        """Where the value is written, if this is only the name of a variable."""
        match = re.fullmatch(rf"\{{\{{\s*({NAME})\s*\}}\}}", origin.text.strip())
        path = _path(match[1]) if match else ()
        found = self.variables.origins.get(path) if path not in self.resolving else None
        return replace(self, resolving=(*self.resolving, path)).followed(found) if found else origin

    def pieces(self, text: str, place: Place) -> list[Piece]:
        if not is_plain(text):
            return [self._stand_in(0, len(text), text, place)]
        found, position = [], 0
        for match in EXPRESSION.finditer(text):
            found += [Piece(position, match.start(), text[position : match.start()]), self._piece(match, place)]
            position = match.end()
        return [each for each in (*found, Piece(position, len(text), text[position:])) if each.text or each.action]

    def _piece(self, match: re.Match[str], place: Place) -> Piece:
        start, end, code = *match.span(), (match["code"] or "").strip("- \n")
        if match["raw"] is not None or re.fullmatch(LITERAL, code):
            return Piece(start, end, match["raw"] if match["code"] is None else _text(_literal(code)), match[0])
        plain = PLAIN.fullmatch(code)
        path = _path(plain[1]) if plain else ()
        if (
            plain
            and path not in self.resolving
            and len(self.resolving) < 10
            and (written := self.variables.origins.get(path))
        ):
            origin = replace(self, resolving=(*self.resolving, path)).filled(written)
            return Piece(start, end, _text(origin.value), match[0], origin, origin.is_guess, native=origin.value)
        if plain and plain[2] and value_at(self.variables.values, path) is MISSING:
            self.draft.assume(f"`{plain[1]}` is taken to be undefined, so that its default counts.", place)
            return Piece(start, end, _text(value := _literal(plain[2])), match[0], native=value)
        return self._stand_in(start, end, match[0], place)

    def _stand_in(self, start: int, end: int, action: str, place: Place) -> Piece:
        name = "{{ " + " ".join(action.strip("{}- \n").split())[:200] + " }}"
        text = self.draft.stand_in(name, place, why=f"Only Ansible knows {name}, so a stand-in takes its place.")
        native = yamltree.parse(text).value if text in ("[]", "{}") else yamltree.typed(text)
        return Piece(start, end, text, action, is_guess=self.draft.is_guess(name), native=native)


def is_plain(text: str) -> bool:
    """It has no statement, and no expression inside another."""
    return not re.search(r"\{[{%]", EXPRESSION.sub("", text))


def _path(name: str) -> KeyPath:
    steps = re.findall(r"""'([^']*)'|"([^"]*)"|(\w+)""", name)
    return tuple(int(word) if word.isdecimal() else single or double or word for single, double, word in steps)


def _literal(code: str) -> Any:
    return code[1:-1] if code[0] in "'\"" else yamltree.typed(code.lower())


def _text(value: Any) -> str:
    """As Jinja prints it."""
    return "" if value is None else str(value)
