"""From a field as the server names it to a path into the object.

The server validates an internal form of the object, so its paths may skip a level, add one, or use an older name.
They also leave out some list indexes, and do not quote keys that hold dots.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from playground.common.values import MISSING, KeyPath, leaves, value_at

STEP = re.compile(r"\[([^\]]*)\]|([^.\[\]]+)")
ENTRY_KEY = re.compile(r'(\w+)="?([^",]*)')  # server-side apply writes containers[name="app"]
QUOTED_VALUE = re.compile(r'(?:Invalid value|Unsupported value|Duplicate value|Not found): ("(?:[^"\\]|\\.)*"|-?\d+)')
RENAMED: dict[str, list[KeyPath]] = {
    "serviceName": [("service", "name")],
    "servicePort": [("service", "port", "number"), ("service", "port", "name")],
    "backend": [("defaultBackend",)],
    "defaultBackend": [("backend",)],
    "port": [("service", "port"), ("servicePort",)],
    "service": [("serviceName",)],
    "clusterIPs": [("clusterIP",)],
    "serviceAccountName": [("serviceAccount",)],
    "validation": [("versions", 0, "schema")],
    "data": [("stringData",)],
    "metrics": [("targetCPUUtilizationPercentage",)],
}


def locate(data: Any, field: str, detail: str = "") -> KeyPath:
    named = _named_value(detail)
    candidates = list(_paths(data, field.removeprefix("[]").removeprefix("<nil>"), ()))
    deepened = [_deepen(data, path, named, detail) for path in candidates]
    return max(deepened, key=lambda path: _score(data, path, named))


def _paths(node: Any, rest: str, path: KeyPath) -> Iterator[KeyPath]:
    """Every reading of `rest`, the most literal first. There is always one."""
    rest = rest.removeprefix(".")
    match = STEP.match(rest)
    if not match or not isinstance(node, dict | list):
        yield path if node is not None else (*path, *_literal(rest))
    elif isinstance(node, list):
        yield from _paths_in_list(node, match, rest, path)
    else:
        yield from _paths_in_map(node, match, rest, path)


def _paths_in_list(node: list[Any], match: re.Match[str], rest: str, path: KeyPath) -> Iterator[KeyPath]:
    if match[1] and match[1].isdecimal() and int(match[1]) < len(node):
        yield from _paths(node[int(match[1])], rest[match.end() :], (*path, int(match[1])))
        return
    keys = ENTRY_KEY.findall(match[1] or "")
    for index, item in enumerate(node):
        if not match[1]:
            yield from _paths(item, rest, (*path, index))
        elif keys and str(value_at(item, keys[0][:1])) == keys[0][1]:
            yield from _paths(item, rest[match.end() :], (*path, index))
    yield path


def _paths_in_map(node: dict[str, Any], match: re.Match[str], rest: str, path: KeyPath) -> Iterator[KeyPath]:
    step, after = match[2] or match[1], rest[match.end() :]
    if key := _longest_key(node, rest) or (step if step in node else ""):
        yield from _paths(node[key], rest[len(key) :] if match[2] else after, (*path, key))
    else:
        yield (*path, *_literal(rest))
    for steps in _other_names(node, step):
        if (child := value_at(node, steps)) is not MISSING:
            yield from _paths(child, after, (*path, *steps))
    following = STEP.match(after.removeprefix("."))
    if not key and following and following[2] in node and step in ("securityContext", "template", "spec"):
        yield from _paths(node, after, path)


def _other_names(node: dict[str, Any], step: str) -> list[KeyPath]:
    other_case: list[KeyPath] = [(key,) for key in node if key != step and key.lower() == step.lower()]
    skipped: list[KeyPath] = [] if step in node else [(parent, step) for parent in ("metadata", "spec")]
    return [*RENAMED.get(step, []), *skipped, *(path for path in other_case if step[:1].isupper())]


def _longest_key(node: dict[str, Any], rest: str) -> str:
    ends = [len(rest), *reversed([boundary.start() for boundary in re.finditer(r"[.\[]", rest[:400])])]
    return next((rest[:end] for end in ends if end and rest[:end] in node), "")


def _literal(rest: str) -> KeyPath:
    return tuple(int(index) if index.isdecimal() else index or name for index, name in STEP.findall(rest))


def _named_value(detail: str) -> str | None:
    if not (match := QUOTED_VALUE.match(detail)):
        return None
    try:
        return str(json.loads(match[1]))
    except ValueError:  # Go has escapes that JSON lacks
        return None


def _deepen(data: Any, path: KeyPath, named: str | None, detail: str) -> KeyPath:
    """A cause reported at a map or list moves to the entry that it names. One about two stays at their parent."""
    node = value_at(data, path)
    if not isinstance(node, dict | list):
        return path
    words = set(re.findall(r"[\w./-]+", detail.rpartition(": ")[2]))
    if named is None:
        children = [key for key in node if key in words] if isinstance(node, dict) else []
        return (*path, *children) if len(children) == 1 and detail.startswith("Invalid value") else path
    if isinstance(node, dict) and (keys := _keys_for(node, named)):
        return (*path, next((key for key in keys if key in words), keys[0]))
    entries = list(leaves(node))
    matching = [inner for inner, value in entries if named in (inner[-1], str(value))]
    # A quantity is quoted in its canonical form, so its key may be all there is to go by.
    mentioned = [inner for inner, _ in entries if len(inner) == 1 and inner[0] in words]
    best = [inner for inner in matching if inner in mentioned] or matching or mentioned
    return (*path, *best[-1 if detail.startswith("Duplicate") else 0]) if best else path


def _keys_for(node: dict[str, Any], named: str) -> list[str]:
    """The usual case, kept quick because one map can draw hundreds of causes."""
    return [key for key, value in node.items() if value == named or key == named]


def _score(data: Any, path: KeyPath, named: str | None) -> tuple[bool, bool, int]:
    value = value_at(data, path)
    existing = next(n for n in range(len(path), -1, -1) if value_at(data, path[:n]) is not MISSING)
    is_named = named is not None and value is not MISSING and named in (str(value), *path[-1:])
    return is_named, value is not MISSING and named is not None, existing if value is MISSING else len(path)
