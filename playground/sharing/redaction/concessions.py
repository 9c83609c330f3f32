"""Finds the least that masking must give away for the findings to stay the same."""

import functools
import time
from collections.abc import Callable, Sequence

from playground.diagnosis.bisect import minimal_subset
from playground.sharing.redaction.masking import UNKNOWN, Mask, Masker
from playground.sharing.redaction.words import words_in

SEARCH_SECONDS = 45
MOST_UNMASKED = 10  # more than a person would read in a warning


class _OutOfTime(Exception):
    pass


def with_concessions(masker: Masker, masks: Sequence[Mask], distance: Callable[[Masker], int]) -> Masker:
    """`distance` says by how many findings the masked request differs. If the search fails, nothing is conceded."""
    leaves, deadline = [leaf for mask in masks for leaf in mask.leaves()], time.monotonic() + SEARCH_SECONDS
    words = list(dict.fromkeys(word for leaf in leaves for word in words_in(leaf.original)))
    in_secrets = {word for leaf in leaves if leaf.reason != UNKNOWN for word in words_in(leaf.original.lower())}
    unknown = [text for text in dict.fromkeys(leaf.original for leaf in leaves) if _is_apart(text, in_secrets)]

    @functools.cache
    def distance_with(shapes: frozenset[str], unmasked: frozenset[str]) -> int:
        if time.monotonic() > deadline:
            raise _OutOfTime
        return distance(masker.conceding(shapes, unmasked))

    def suffice(shapes: Sequence[str], unmasked: Sequence[str]) -> bool:
        return distance_with(frozenset(shapes), frozenset(unmasked)) <= least

    try:
        least = 0
        if not words or suffice([], []):
            return masker
        least = distance_with(frozenset(words), frozenset(unknown))  # a secret itself may cause a finding
        if suffice([], []):
            return masker
        unmasked = minimal_subset(unknown, lambda some: suffice(words, some))
        shapes = minimal_subset(words, lambda some: suffice(some, unmasked))
    except _OutOfTime:
        return masker
    return masker.conceding(shapes, unmasked) if len(unmasked) <= MOST_UNMASKED else masker


def _is_apart(text: str, in_secrets: set[str]) -> bool:
    """Neither a secret, nor a word of one that stands somewhere else."""
    words = words_in(text.lower())
    return bool(words) and in_secrets.isdisjoint(words)
