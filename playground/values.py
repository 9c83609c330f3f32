"""Trees of JSON-like data, and paths into them."""

from collections.abc import Iterator
from typing import Any

KeyPath = tuple[str | int, ...]
Tree = dict[str, Any]


class Int64(int):
    """A number made by `--set`. Every other number reaches a template as a float64, which prints differently."""


class Missing:
    """No value at all, as opposed to null."""


MISSING = Missing()


def value_at(tree: Any, path: KeyPath) -> Any:
    for step in path:
        in_map = isinstance(tree, dict) and step in tree
        if not (in_map or (isinstance(tree, list) and isinstance(step, int) and step < len(tree))):
            return MISSING
        tree = tree[step]
    return tree


def with_value(tree: Any, path: KeyPath, value: Any) -> Any:
    """A copy with `value` at `path`, sharing all that is unchanged. MISSING removes the key or item."""
    if not path:
        return value
    step, rest = path[0], path[1:]
    if value is MISSING and value_at(tree, path) is MISSING:
        return tree
    copy: Any
    if isinstance(step, int):
        copy = list(tree) if isinstance(tree, list) else []
        copy += [None] * (step + 1 - len(copy))
    else:
        copy = dict(tree) if isinstance(tree, dict) else {}
    if value is MISSING and not rest:
        del copy[step]
    else:
        copy[step] = with_value(value_at(copy, (step,)), rest, value)
    return copy


def leaves(tree: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Scalars, and maps and lists that are empty."""
    if isinstance(tree, dict | list) and tree:
        for step, child in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield from leaves(child, (*path, step))
    elif path:
        yield path, tree


def merged(base: Tree, override: Tree) -> Tree:
    """As Helm merges values files: maps deeply, while lists, scalars and nulls replace."""
    result = dict(base)
    for key, value in override.items():
        both_maps = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if both_maps else value
    return result


def is_within(path: KeyPath, ancestor: KeyPath) -> bool:
    return path[: len(ancestor)] == ancestor


def dotted(path: KeyPath) -> str:
    """For people to read; a key with dots of its own is quoted."""
    steps = (f"[{step}]" if isinstance(step, int) else f'."{step}"' if "." in step else f".{step}" for step in path)
    return "".join(steps).removeprefix(".")
