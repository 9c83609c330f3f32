"""Puts stand-ins in the place of secrets, and of every word that is not known to be harmless."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from playground.common.text import apply_edits
from playground.report import Edit
from playground.sharing.redaction.encoded import STRUCTURED, decoded_texts, encoded_like
from playground.sharing.redaction.extents import Span, apart, template_code
from playground.sharing.redaction.numbers import telling_numbers
from playground.sharing.redaction.stand_ins import StandIns
from playground.sharing.redaction.vault import BY_HAND, DEEPEST_ENCODING, Vault
from playground.sharing.redaction.vocabulary import Vocabulary
from playground.sharing.redaction.words import WORD, find_words, unquoted, words_in

UNKNOWN = "it is not known to be harmless"


@dataclass(frozen=True)
class Scope:
    """What is masked in a text, besides distinctive secrets."""

    unknown_words: bool = True
    common_secrets: bool = True  # a secret that is an ordinary word, wherever it recurs
    is_template: bool = False  # no detector can call its code a secret


@dataclass(frozen=True)
class Concessions:
    """What is given away so that the findings stay the same."""

    shapes: frozenset[str] = frozenset()  # words whose stand-ins follow them character by character
    unmasked: frozenset[str] = frozenset()  # unknown words that stay; never a secret


@dataclass(frozen=True)
class Mask:
    start: int
    end: int
    original: str
    reason: str
    decoded: str = ""  # of base64, which is masked by the masks `inside` it
    inside: tuple["Mask", ...] = ()

    def leaves(self) -> Iterator["Mask"]:
        yield from (leaf for mask in self.inside for leaf in mask.leaves()) if self.inside else [self]


@dataclass(frozen=True)
class Masker:
    vault: Vault
    vocabulary: Vocabulary
    stand_ins: StandIns = field(default_factory=StandIns)
    concessions: Concessions = Concessions()
    _masks: dict[tuple[str, Scope], list[Mask]] = field(default_factory=dict)

    def conceding(self, shapes: Iterable[str], unmasked: Iterable[str]) -> "Masker":
        return replace(self, concessions=Concessions(frozenset(shapes), frozenset(unmasked)))

    def masked(self, text: str, scope: Scope) -> str:
        return self._applied(text, self.masks(text, scope))

    def masks(self, text: str, scope: Scope) -> list[Mask]:
        """In order, and none overlaps another."""
        if (text, scope) not in self._masks:
            self._masks[text, scope] = self._find(text, scope, depth=0)
        return self._masks[text, scope]

    def is_conceded(self, mask: Mask) -> bool:
        return mask.reason == UNKNOWN and mask.original in self.concessions.unmasked

    def stand_in(self, mask: Mask, text: str) -> str:
        """As long as the original, except in base64 of more than ASCII."""
        if mask.inside:
            return encoded_like(mask.original, self._applied(mask.decoded, mask.inside))
        if self.is_conceded(mask):
            return mask.original
        if not words_in(mask.original):
            return re.sub(r"[^\s\"',\\]", "x", mask.original)

        def swap(match: re.Match[str]) -> str:
            if not (word := match[1]):
                return match[0]
            # The letter after a backslash decides whether the escape is valid.
            escaped = text.endswith("\\", 0, mask.start + match.start())
            return word[:escaped] + self.stand_ins.word(word, word in self.concessions.shapes)[escaped:]

        return WORD.sub(swap, mask.original)

    def _applied(self, text: str, masks: Iterable[Mask]) -> str:
        return apply_edits(text, [Edit("", mask.start, mask.end, self.stand_in(mask, text)) for mask in masks])

    def _find(self, text: str, scope: Scope, depth: int) -> list[Mask]:
        found = self.vault.found_in(text, scope.common_secrets)
        secrets = {span: why for span, why in found.items() if why != BY_HAND and not self._is_kept(text, span)}
        if scope.is_template and secrets:
            secrets = {span: why for span, why in apart(secrets, list(template_code(text))) if WORD.search(text, *span)}
        secrets |= {span: why for span, why in found.items() if why == BY_HAND}
        encoded = dict(self._encoded(text, scope, depth)) if depth < DEEPEST_ENCODING else {}
        masks = [mask for mask in encoded.values() if mask]
        masks += _masks_at(text, apart(secrets, [(mask.start, mask.end) for mask in masks]))
        if scope.unknown_words:
            rest = _blanked(text, sorted({*encoded, *((mask.start, mask.end) for mask in masks)}))
            unknown = dict.fromkeys((*self.vocabulary.unknown_in(rest), *telling_numbers(rest)), UNKNOWN)
            masks += _masks_at(text, apart(unknown, []))
        kept = (mask for mask in masks if mask.reason == BY_HAND or not self._is_kept(text, (mask.start, mask.end)))
        return sorted(kept, key=lambda mask: mask.start)

    def _encoded(self, text: str, scope: Scope, depth: int) -> Iterator[tuple[Span, Mask | None]]:
        """Each piece of base64 that is judged by its content, with a mask unless all of that may stay."""
        for (start, end), plain in decoded_texts(text):
            original, is_file = text[start:end], bool(STRUCTURED.match(plain))
            is_harmless = all(map(self.vocabulary.knows, words_in(original)))
            inside = self._find(plain, scope if is_file else replace(scope, unknown_words=False), depth + 1)
            if scope.unknown_words and not is_file and not is_harmless:
                # People encode what they would not show, so no word of it is ordinary.
                rest = _blanked(plain, [(mask.start, mask.end) for mask in inside])
                inside += _masks_at(plain, ((word.span(), UNKNOWN) for word in find_words(rest)))
            if inside:
                reason = next((mask.reason for mask in inside if mask.reason != UNKNOWN), UNKNOWN)
                yield (start, end), Mask(start, end, original, reason, plain, tuple(inside))
            elif is_file:
                yield (start, end), None

    def _is_kept(self, text: str, span: Span) -> bool:
        return unquoted(text[span[0] : span[1]]) in self.vault.keep


def _masks_at(text: str, found: Iterable[tuple[Span, str]]) -> list[Mask]:
    return [Mask(start, end, text[start:end], reason) for (start, end), reason in found]


def _blanked(text: str, spans: list[Span]) -> str:
    joined = apart(dict.fromkeys(spans, ""), [])
    return apply_edits(text, (Edit("", start, end, " " * (end - start)) for (start, end), _ in joined))
