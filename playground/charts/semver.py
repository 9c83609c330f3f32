"""Versions and constraints as Helm reads them (Masterminds/semver 3.4)."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from playground.common.errors import BadRequest

LABELS = r"[0-9A-Za-z-]++(?>\.[0-9A-Za-z-]++)*+"
SUFFIX = rf"(?:-({LABELS}))?(?:\+{LABELS})?"
VERSION = re.compile(rf"v?([0-9]{{1,20}})(?:\.([0-9]{{1,20}}))?(?:\.([0-9]{{1,20}}))?{SUFFIX}")
STRICT = re.compile(rf"(?:0|[1-9][0-9]*)(?:\.(?:0|[1-9][0-9]*)){{2}}{SUFFIX}")
PART = r"([0-9]{1,20}|[xX*])"
TERM = re.compile(rf"(!=|>=|=>|<=|=<|~>|[=><~^])?\s*v?{PART}(?:\.{PART})?(?:\.{PART})?{SUFFIX}(?:\s*,\s*(?=.)|\s+|$)")
HYPHEN_RANGE = re.compile(r"(?<![^\s,|])([^\s,|]++)\s++-\s++([^\s,|]++)")


@dataclass(frozen=True, order=True)
class Version:
    numbers: tuple[int, ...]
    stable: bool
    labels: tuple[tuple[bool, int, str], ...]


@dataclass(frozen=True)
class Term:
    operator: str
    bound: Version
    given: int  # how many numbers come before the first wildcard

    def accepts(self, version: Version) -> bool:
        bound, given = self.bound, self.given
        mine, theirs = bound.numbers, version.numbers
        match self.operator:
            case ">=" | "=>":
                return version >= bound
            case "<":
                return version < bound
            case ">":
                return theirs[:given] > mine[:given] if given in (1, 2) else version > bound
            case "<=" | "=<":
                return version <= bound if given == 3 else theirs[: given or 2] <= mine[: given or 2]
            case "!=" if given in (1, 2):
                return theirs[:given] != mine[:given] or (given == 2 and version.labels != bound.labels)
            case "!=":
                return version != bound
            case "^":
                fixed = next((depth for depth in (1, 2) if mine[depth - 1] or given == depth), 3)
            case "" | "=" if given == 3:
                return version == bound
            case _:
                fixed = min(given, 2) if any(mine) or given < 3 else 0
        return version >= bound and theirs[:fixed] == mine[:fixed]


class Constraint:
    def __init__(self, text: str) -> None:
        choices = HYPHEN_RANGE.sub(r">=\1 <=\2", text).split("||")
        self._choices = [_terms(choice.strip(), text) for choice in choices]

    def accepts(self, text: str) -> bool:
        """A prerelease needs a constraint that names one."""
        version = parse(text)
        return version is not None and any(
            all(term.accepts(version) for term in terms)
            and (version.stable or not all(term.bound.stable for term in terms))
            for terms in self._choices
        )


def parse(text: str) -> Version | None:
    match = VERSION.fullmatch(text)
    return _version([int(number or 0) for number in match.group(1, 2, 3)], match[4]) if match else None


def is_exact(text: str) -> bool:
    return STRICT.fullmatch(text.removeprefix("v")) is not None


def is_range(text: str) -> bool:
    """Neither a version, whole or not, nor the name of a tag."""
    return bool(re.search(r"[*<>=~^|, ]|\.[xX](?:\.|$)", text))


def newest_first(texts: Iterable[str]) -> list[str]:
    """Leaves out what is not a version."""
    versions = {text: version for text in texts if (version := parse(text))}
    return sorted(versions, key=versions.__getitem__, reverse=True)


def choose(available: list[str], wanted: str) -> str | None:
    """The very text if it is there, else the first that it accepts as a constraint."""
    if wanted in available:
        return wanted
    return next(filter(Constraint(wanted or "*").accepts, available), None)


def _terms(choice: str, whole: str) -> list[Term]:
    terms: list[Term] = []
    position = 0
    while position < len(choice) or not terms:
        if not (match := TERM.match(choice, position)):
            raise BadRequest(
                f"{whole[:100]!r} is neither a version nor a constraint such as ~1.2 (Helm: improper constraint). "
                "Leave the version empty for the newest."
            )
        parts = match.group(2, 3, 4)
        given = next((index for index, part in enumerate(parts) if not (part and part.isdigit())), 3)
        numbers = [int(part) if index < given else 0 for index, part in enumerate(parts)]
        terms.append(Term(match[1] or "", _version(numbers, match[5]), given))
        position = match.end()
    return terms


def _version(numbers: list[int], prerelease: str | None) -> Version:
    labels = prerelease.split(".") if prerelease else []
    ranked = ((False, int(label), "") if label.isdigit() and len(label) <= 20 else (True, 0, label) for label in labels)
    return Version(tuple(numbers), not labels, tuple(ranked))
