"""The words that are known to be harmless. A link publishes no others."""

import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib.resources import files

from playground.charts import wellknown
from playground.sharing.redaction import dictionary, names
from playground.sharing.redaction.extents import Span
from playground.sharing.redaction.words import find_words, is_plainly_cased, words_in

NUMBER = re.compile(
    r"\d{1,7}(?:[kmgtpe]i?b?|[num]s|[bdhnsuwxyz]|st|nd|rd|th)?|\d{1,4}0{3,}"  # a count or a quantity
    r"|(?:\d{1,3}(?:ms|[dhms])){2,4}|\d\dt\d\d"  # a duration or a time
    r"|\d{1,4}e\d{1,2}|0x[\da-f]{1,4}|0o[0-7]{1,4}"
    r"|v\d{1,4}(?:(?:alpha|beta)\d{1,2})?|\d{0,3}(?:alpha|beta|rc|r|p)\d{1,3}",  # part of a version
    re.ASCII | re.IGNORECASE,
)
# Passwords are full of these. Names have dashes, dots and slashes between their words.
SYMBOLS = re.compile(r"[!#$%&*+?@^~]+")
NUMBER_AFTER_SYMBOL = re.compile(r"[^\W\d_][!#$%&*@]+\d{2,}(?![^\W_]|\.\d)")  # Admin@123
MOST_ODDITIES, LONGEST_KEY = 2, 80


def terms_in(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(word.lower() for text in texts for word in set(words_in(text)))


@functools.cache
def _syntax() -> frozenset[str]:
    listed = re.sub(r"#.*", "", (files(__package__) / "syntax.txt").read_text())
    return terms_in([listed, *wellknown.REPOSITORIES, *wellknown.REPOSITORIES.values(), *wellknown.REGISTRIES])


@dataclass
class Vocabulary:
    _terms: set[str] = field(default_factory=lambda: set(_syntax()))  # in lower case

    def add(self, terms: Iterable[str]) -> None:
        self._terms.update(terms)

    def add_keys(self, words: Iterable[str]) -> None:
        """But for random text: a token can be a map's key too."""
        self.add([word.lower() for word in set(words) if self._oddities(word) <= MOST_ODDITIES])

    def knows(self, word: str) -> bool:
        return (
            word.lower() in self._terms
            or (len(word) <= 2 and word.isalpha() and word.isascii())
            or (dictionary.is_common(word.lower()) and is_plainly_cased(word))
            or _is_plain_number(word)
        )

    def unknown_in(self, text: str) -> Iterator[Span]:
        """With the words and numbers that symbols join to them, which are likely the rest of a password."""
        for run in _runs(text):
            if len(run) > 1 and NUMBER_AFTER_SYMBOL.search(text[run[0].start() : run[-1].end() + 2]):
                yield run[0].start(), run[-1].end()
            elif not all(self.knows(word[0]) for word in run):
                doubtful = [word for word in run if not self._is_part_of_syntax(word)]
                yield doubtful[0].start(), doubtful[-1].end()

    def _is_part_of_syntax(self, word: re.Match[str]) -> bool:
        """Such as the host or the digest's name after an `@`."""
        is_dotted = word.string.startswith(".", word.end()) and self.knows(word[0])
        return is_dotted or (len(word[0]) > 1 and not word[0].isdecimal() and word[0].lower() in self._terms)

    def _oddities(self, word: str) -> int:
        """Names are made of words, or at least can be pronounced."""
        if not word.isascii() or word.isdecimal() or len(word) > LONGEST_KEY:
            return MOST_ODDITIES + 1
        count = 0
        for part in names.words(word).split("_"):
            if len(part) < 3 or part.isdecimal():
                count += max(len(part) - 1, 1)
            elif not self.knows(part):
                count += dictionary.unusual_trigrams(part)
        return count


def _is_plain_number(word: str) -> bool:
    """A long one may be an account or a PIN, unless it is a size in bytes or a type's limit."""
    is_binary = word.isdecimal() and len(word) < 20 and (int(word) + 1) % 1024 <= 1 and int(word) > 1
    return is_binary or bool(NUMBER.fullmatch(word))


def _runs(text: str) -> Iterator[list[re.Match[str]]]:
    run: list[re.Match[str]] = []
    for word in find_words(text):
        if run and not SYMBOLS.fullmatch(text, run[-1].end(), word.start()):
            yield run
            run = []
        run.append(word)
    if run:
        yield run
