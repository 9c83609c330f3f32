"""Which of a repository's clusters a file is for, as far as its path tells."""

import posixpath
import re
from collections.abc import Iterable
from functools import partial
from itertools import pairwise

from playground.common.caches import Cache

HOLDS_ENVIRONMENTS = {"clusters", "overlays", "environments", "envs", "env"}
SHARED = {"base", "common", "shared", "global", "all"}
SPELLINGS = {"production": "prod", "prd": "prod", "staging": "stage", "stg": "stage", "development": "dev"}
NAMES = {"prod", "preprod", "stage", "dev", "qa", "uat", "sandbox"}
_known: Cache[frozenset[str]] = Cache(4096)


def environments(paths: Iterable[str]) -> set[str]:
    return set().union(*(_known.get(path, partial(_of_path, path)) for path in paths))


def _of_path(path: str) -> frozenset[str]:
    steps = [SPELLINGS.get(step, step) for step in posixpath.dirname(path.lower()).split("/")]
    named = {step for parent, step in pairwise(steps) if parent in HOLDS_ENVIRONMENTS} - SHARED
    words = {SPELLINGS.get(word, word) for word in re.split(r"[/._-]", path.lower())}
    return frozenset(named or words & NAMES)


def fits(path: str, wanted: set[str]) -> bool:
    """A file of no environment is for all of them."""
    own = environments([path])
    return not own or not own.isdisjoint(wanted)


def nearness(path: str, other: str) -> int:
    return len(posixpath.commonpath([posixpath.dirname(path), posixpath.dirname(other)]))
