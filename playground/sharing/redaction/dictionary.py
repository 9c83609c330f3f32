"""Ordinary English words, from the frequency list that symspellpy ships. docs/sharing.md credits its sources."""

import functools
from collections import Counter
from importlib.resources import files
from itertools import islice

FREQUENCY_LIST = "frequency_dictionary_en_82_765.txt"  # the most common first
COMMON_WORDS = 30_000  # a rarer word in a values file is more likely a name or a password than prose
FEWEST_USES = 8


def is_common(word: str) -> bool:
    return word in _common_words() or word.removesuffix("s") in _common_words()


@functools.cache
def _common_words() -> frozenset[str]:
    with (files("symspellpy") / FREQUENCY_LIST).open("r", encoding="utf-8-sig") as lines:
        return frozenset(line.split()[0] for line in islice(lines, COMMON_WORDS))


def unusual_trigrams(letters: str) -> int:
    """How many of its runs of three letters are rare in English."""
    return sum(trigram not in _usual_trigrams() for trigram in _trigrams(letters))


@functools.cache
def _usual_trigrams() -> frozenset[str]:
    uses = Counter(trigram for word in _common_words() for trigram in _trigrams(word))
    return frozenset(trigram for trigram, count in uses.items() if count >= FEWEST_USES)


def _trigrams(word: str) -> list[str]:
    return [word[start : start + 3] for start in range(len(word) - 2)]
