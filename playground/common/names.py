"""How alike two names are: the one "did you mean" for keys, fields, flags and kinds."""

import re
from collections.abc import Iterable

from rapidfuzz.distance import OSA

LEAST_LIKENESS, SAME_WORD = 0.7, 0.9
SHORTEST_WITH_SLIP = 6  # a shorter word is often one letter away from another
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
SEPARATOR = re.compile(r"[^A-Za-z\d]+")
INFLECTION = re.compile(r"(?:s|(?<=e)d)$")  # `namespaces`, `namespaced`
NEGATION = re.compile(
    r"no|non|not|dont|never|anti|without|off|skip|omit|hide|hidden|deny|denied|forbid|prevent"
    r"|(?:ignore|exclude|disable)[ds]?|disallow(?:ed)?"
)
IDLE_ENDINGS = ("name", "count", "override", "value", "second", "percentage", "level", "enabled", "var", "chart")
NEGATING_PREFIXES = ("un", "in", "im", "dis", "non", "anti")
ANTONYMS = (
    *(("min", "max"), ("minimum", "maximum"), ("limit", "request"), ("ingress", "egress"), ("internal", "external")),
    *(("pre", "post"), ("before", "after"), ("read", "write"), ("public", "private"), ("add", "drop")),
    *(("up", "down"), ("in", "out"), ("input", "output"), ("import", "export"), ("inbound", "outbound")),
    *(("success", "failure"), ("required", "preferred"), ("soft", "hard"), ("whitelist", "blacklist")),
    *(("allowlist", "denylist"), ("allowlist", "blocklist"), ("allow", "block"), ("encode", "decode")),
)


def words(name: str) -> list[str]:
    return list(map(str.lower, WORD.findall(name)))


def stems(name: str) -> set[str]:
    """Its words, each in the singular."""
    return set(_singular(words(name)))


def is_initials(short: str, long: str) -> bool:
    """As `pdb` is for `podDisruptionBudget`."""
    return len(short) > 2 and squashed(short) == "".join(word[0] for word in words(long))


def squashed(name: str) -> str:
    """Without letter case or separators."""
    return (name if name.isascii() and name.isalnum() else SEPARATOR.sub("", name)).lower()


def likeness(written: str, known: str) -> float:
    """From 0 to 1. Letter case and separators count least, then slips of the finger, then initials or a word more."""
    score = _spelling_likeness(written, known)
    return 0 if score and are_opposites(written, known) else score


def is_slip(written: str, known: str) -> bool:
    """Not for a variable's name, another form of a word, a numbered name or one like `__name__`: both may be right."""
    one, other = squashed(written), squashed(known)
    if not one or OSA.distance(one, other) > (len(other) >= SHORTEST_WITH_SLIP):
        return False
    is_inflected = one != other and INFLECTION.sub("", one) == INFLECTION.sub("", other)
    is_numbered = re.findall(r"\d", written) != re.findall(r"\d", known)
    is_reserved = written[0].isalnum() != known[:1].isalnum()
    return not (written.isupper() or known.isupper() or is_inflected or is_numbered or is_reserved)


def names_other_thing(one: str, other: str) -> bool:
    """A word before a name says which is meant. One after it makes another thing: a `passwordKey` is no password."""
    shorter, longer = sorted((_singular(words(one)), _singular(words(other))), key=len)
    is_longer = len(shorter) < len(longer) and likeness(one, other) < SAME_WORD
    return is_longer and longer[-1] not in (*shorter, *IDLE_ENDINGS)


def are_opposites(one: str, other: str) -> bool:
    """Whether one name negates the other, as `runAsNonRoot` does `runAsRoot`. A single slip never does."""
    if OSA.distance(squashed(one), squashed(other)) <= 1:
        return False
    first, second = set(words(one)), set(words(other))
    if sum(bool(NEGATION.fullmatch(word)) for word in first ^ second) % 2:
        return True
    for own, others in ((first - second, second - first), (second - first, first - second)):
        if any(
            prefix + word in others and not NEGATION.fullmatch(prefix + word)
            for word in own
            for prefix in NEGATING_PREFIXES
        ):
            return True
        if any({word, f"{word}s"} & own and {antonym, f"{antonym}s"} & others for word, antonym in ANTONYMS):
            return True
    return False


def _singular(name_words: list[str]) -> list[str]:
    return [word.removesuffix("s") for word in name_words]


def _spelling_likeness(written: str, known: str) -> float:
    if written == known:
        return 1
    first, second = words(written), words(known)
    one, two = "".join(first), "".join(second)
    if not one or not two:
        return 0
    slips = OSA.distance(one, two)
    if slips <= (len(two) > 2) + (len(two) > 6) + (len(two) > 14):
        return 0.98 - 0.06 * slips
    own, other = set(_singular(first)), set(_singular(second))
    if own <= other or other <= own:
        return 0.82 - 0.05 * len(own ^ other)
    if (len(one) == len(second) and is_initials(one, known)) or (len(two) == len(first) and is_initials(two, written)):
        return 0.85
    return 0.72 if min(len(one), len(two)) > 3 and (two.startswith(one) or one.startswith(two)) else 0


def nearest_names(written: str, known: Iterable[str], least: float = LEAST_LIKENESS) -> list[str]:
    """The likeliest first."""
    scored = sorted(((likeness(written, name), name) for name in known if name != written), key=lambda pair: -pair[0])
    return [name for score, name in scored if score >= least]
