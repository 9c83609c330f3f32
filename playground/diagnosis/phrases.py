"""Values and paths, worded for messages."""

import json
from collections.abc import Sequence
from typing import Any

from playground.common.values import KeyPath, dotted

LONGEST_VALUE, MOST_LISTED = 60, 3


def key(path: KeyPath) -> str:
    return f"`{dotted(path)}`"


def keys(paths: Sequence[KeyPath]) -> str:
    named = [key(path) for path in paths[:MOST_LISTED]]
    if len(paths) > MOST_LISTED:
        named.append(f"{len(paths) - MOST_LISTED} more")
    return " and ".join(filter(None, [", ".join(named[:-1]), *named[-1:]]))


def idle(paths: Sequence[KeyPath]) -> str:
    return f"{keys(paths)} {'change' if paths[1:] else 'changes'} nothing"


def literal(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return f"`{text if len(text) <= LONGEST_VALUE else text[:LONGEST_VALUE] + '...'}`"


def kind_of(value: Any) -> str:
    kinds = ((bool, "a boolean"), (str, "a string"), (int | float, "a number"), (list, "a list"), (dict, "a map"))
    return next((name for kind, name in kinds if isinstance(value, kind)), "null")
