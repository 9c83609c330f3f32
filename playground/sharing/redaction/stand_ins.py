"""What takes the place of a secret's words. It is counted out, never computed from them, so it cannot be reversed."""

import re
from collections import Counter
from dataclasses import dataclass, field

NUMBER = re.compile(r"(0x|0o|0(?=\d)|)(\d+|(?<=x)[\da-f]+)(e\d{1,2}|)", re.ASCII)
HEX = re.compile(r"(?=.*\d)[\da-f]{4,}", re.ASCII | re.IGNORECASE)


@dataclass
class StandIns:
    """Equal words get equal stand-ins and others differ, with the same length, and the same type to YAML."""

    _given: dict[str, str] = field(default_factory=dict)
    _counts: Counter[tuple[str, int]] = field(default_factory=Counter)

    def word(self, word: str) -> str:
        if word not in self._given:
            first = self._like(word)
            self._given[word] = self._like(word) if first == word else first
        return self._given[word]

    def _like(self, word: str) -> str:
        if number := NUMBER.fullmatch(word):
            return number[1] + self._next("1" * len(number[2]), "234567") + number[3]
        if HEX.fullmatch(word):
            made = self._next("f" * len(word), "abcde")
        else:
            made = self._next("redacted".ljust(len(word), "x")[: len(word)], "bcdfghjkmpqsvwz")
        return made if word == word.lower() else made.upper() if word == word.upper() else made.capitalize()

    def _next(self, first: str, digits: str) -> str:
        count, ending = self._counts[first[0], len(first)], ""
        self._counts[first[0], len(first)] += 1
        while count and len(ending) < len(first):
            count, digit = divmod(count - 1, len(digits))
            ending = digits[digit] + ending
        return first[: len(first) - len(ending)] + ending
