"""Says what a redaction masked, and what it left unmasked for the findings' sake."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

from playground.request import File
from playground.sharing.frozen import Masked, MaskedText, Needed
from playground.sharing.redaction import Redaction
from playground.sharing.redaction.masking import UNKNOWN

LONGEST_STAND_IN = 60
Entry = TypeVar("Entry", Masked, Needed)


@dataclass(frozen=True)
class Disclosure:
    masked: tuple[Masked, ...]
    needed: tuple[Needed, ...]
    texts: tuple[MaskedText, ...]

    def without_removed(self, before: tuple[File, ...], after: tuple[File, ...]) -> "Disclosure":
        """For inputs that have been minimised."""
        left = dict.fromkeys((file.name for file in before), "") | {file.name: file.text for file in after}
        masked = tuple(dict.fromkeys(moved for each in self.masked for moved in _moved(each, each.stand_in, left)))
        needed = tuple(moved for each in self.needed for moved in _moved(each, each.word, left))
        stand_ins = {each.stand_in for each in masked}
        return Disclosure(masked, needed, tuple(each for each in self.texts if _short(each.stand_in) in stand_ins))


def disclosure_of(redaction: Redaction) -> Disclosure:
    """A secret is listed at each of its places, and an unknown word once in each file."""
    masked: dict[object, Masked] = {}
    needed: dict[object, Needed] = {}
    texts: dict[str, MaskedText] = {}
    masker, line, position, last = redaction.masker, 1, 0, None
    for text, mask in redaction.masks():
        line, position = (line, position) if text is last else (1, 0)
        line, position, last = line + text.content.count("\n", position, mask.start), mask.start, text
        file, stand_in = redaction.file_name(text), masker.stand_in(mask, text.content)
        for word in (leaf.original for leaf in mask.leaves() if masker.is_conceded(leaf)):
            needed.setdefault((file, word), Needed(word, file, line))
        if stand_in != mask.original:
            key = file, stand_in, mask.reason == UNKNOWN or line
            masked.setdefault(key, Masked(mask.reason, file, line, _short(stand_in)))
            if text.path:
                texts.setdefault(mask.original, MaskedText(text.path, mask.start, mask.end, stand_in, mask.reason))
    return Disclosure(tuple(masked.values()), tuple(needed.values()), tuple(texts.values()))


def _short(stand_in: str) -> str:
    return stand_in.strip()[:LONGEST_STAND_IN]


def _moved(entry: Entry, shown: str, texts: dict[str, str]) -> Iterator[Entry]:
    if entry.file not in texts:
        yield entry
    elif match := re.search(
        re.escape(shown) + (r"(?![^\W_])" if len(shown) < LONGEST_STAND_IN else ""), texts[entry.file]
    ):
        yield replace(entry, line=match.string.count("\n", 0, match.start()) + 1)
