"""What takes the place of a word. It is counted out, never computed from the word, so it cannot be reversed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

from playground.sharing.redaction.words import is_plainly_cased

NUMBER = re.compile(r"(0x|0o|0(?=\d)|)(\d+|(?<=x)[\da-f]+)(e\d{1,2}|)", re.ASCII)
HEX = re.compile(r"(?=.*\d)[\da-f]{4,}|[\da-f]{1,4}", re.ASCII)  # a hash, or a group of an IPv6 address
DIGITS, LETTERS, ACCENTED = "1234567", "xbcdfghjkmpqsvwz", "éèêàâîôû"
Choices = tuple[str, ...]  # the characters that each position may have


@dataclass
class StandIns:
    """Equal words get equal stand-ins and others differ, with the same length, and the same type to YAML."""

    taken: set[str] = field(default_factory=set)  # in lower case: the text's own words, and the stand-ins so far
    _given: dict[tuple[str, bool], str] = field(default_factory=dict)
    _unused: dict[Choices, Iterator[Sequence[str]]] = field(default_factory=dict)

    def word(self, word: str, closely: bool = False) -> str:
        """`closely` also keeps which of its characters are digits, capitals or outside ASCII."""
        key = word.lower() if is_plainly_cased(word) else word, closely
        if key not in self._given:
            self.taken.add(word.lower())
            self._given[key] = self._next(tuple(map(_class_of, word)) if closely else _like(word))
        made = self._given[key]
        if closely:
            return "".join(new.upper() if old.isupper() else new for old, new in zip(word, made, strict=True))
        return made if word == word.lower() else made.upper() if word == word.upper() else made.capitalize()

    def _next(self, choices: Choices) -> str:
        """Very short words can outnumber their stand-ins, and then share the first."""
        unused = map("".join, self._unused.setdefault(choices, product(*choices)))
        made = next((each for each in unused if each not in self.taken), "".join(each[0] for each in choices))
        self.taken.add(made)
        return made


def _like(word: str) -> Choices:
    if number := NUMBER.fullmatch(word.lower()):
        return (*number[1], *[DIGITS] * len(number[2]), *number[3])
    if HEX.fullmatch(word.lower()):
        return ("fabcde",) * len(word)
    return tuple(first + LETTERS.replace(first, "") for first in "redacted".ljust(len(word), "x")[: len(word)])


def _class_of(character: str) -> str:
    return DIGITS if character.isdecimal() else LETTERS if character.isascii() else ACCENTED
