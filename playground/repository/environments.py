"""Which of a repository's clusters a file is for, as far as its path tells."""

import posixpath
import re
from collections.abc import Iterable
from itertools import pairwise

HOLDS_ENVIRONMENTS = {"clusters", "overlays", "environments", "envs", "env"}
SHARED = {"base", "common", "shared", "global", "all"}
SPELLINGS = {"production": "prod", "prd": "prod", "staging": "stage", "stg": "stage", "development": "dev"}
NAMES = {"prod", "preprod", "stage", "dev", "qa", "uat", "sandbox"}


def environments(paths: Iterable[str]) -> set[str]:
    found = set()
    for path in paths:
        steps = [SPELLINGS.get(step, step) for step in posixpath.dirname(path.lower()).split("/")]
        named = {step for parent, step in pairwise(steps) if parent in HOLDS_ENVIRONMENTS} - SHARED
        words = {SPELLINGS.get(word, word) for word in re.split(r"[/._-]", path.lower())}
        found |= named or words & NAMES
    return found


def fits(path: str, wanted: set[str]) -> bool:
    """A file of no environment is for all of them."""
    own = environments([path])
    return not own or not own.isdisjoint(wanted)


def nearness(path: str, other: str) -> int:
    return len(posixpath.commonpath([posixpath.dirname(path), posixpath.dirname(other)]))
