"""Trees of JSON-like data, and paths into them."""

from collections.abc import Collection, Iterator
from itertools import takewhile
from typing import Any

KeyPath = tuple[str | int, ...]
Tree = dict[str, Any]


class Int64(int):
    """A number made by `--set`. Every other number reaches a template as a float64, which prints differently."""


class Missing:
    """No value at all, as opposed to null."""


MISSING = Missing()


def same(left: Any, right: Any) -> bool:
    """Unlike ==, tells 1 from true, and 0 from false."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(value, right[key]) for key, value in left.items())
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    return bool(left == right) and isinstance(left, bool) == isinstance(right, bool)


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


def up_to_list(path: KeyPath) -> KeyPath:
    """The path of the outermost list on the way, or the whole path if there is none."""
    return tuple(takewhile(lambda step: isinstance(step, str), path))


def last_key(path: KeyPath) -> str:
    """The innermost step that is no index of a list."""
    return next(step for step in reversed(path) if isinstance(step, str))


def dotted(path: KeyPath) -> str:
    """For people to read; a key with dots of its own is quoted."""
    steps = (f"[{step}]" if isinstance(step, int) else f'."{step}"' if "." in step else f".{step}" for step in path)
    return "".join(steps).removeprefix(".")


def overlaps(one: KeyPath, other: KeyPath) -> bool:
    return is_within(one, other) or is_within(other, one)


def common_ending(one: KeyPath, other: KeyPath) -> int:
    """How many last steps agree. Any two list indexes do, since a template may put its own items first."""
    pairs = zip(reversed(one), reversed(other), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1] or {*map(type, pair)} == {int}, pairs))


def without(tree: Tree, paths: Collection[KeyPath], staying: Collection[KeyPath] = ()) -> Tree:
    """As if these had never been written: lists close up, and a parent that is left empty goes unless `staying`."""

    def pruned(node: Any, path: KeyPath) -> Any:
        if path in paths:
            return MISSING
        if path not in parents or not isinstance(node, dict | list):
            return node
        steps = node.items() if isinstance(node, dict) else enumerate(node)
        kept = {step: left for step, child in steps if (left := pruned(child, (*path, step))) is not MISSING}
        if not kept and path not in staying:
            return MISSING
        return kept if isinstance(node, dict) else list(kept.values())

    paths = set(paths)
    parents = {path[:length] for path in paths for length in range(len(path))}
    result = pruned(tree, ())
    return result if isinstance(result, dict) else {}


def differing_steps(old: KeyPath, new: KeyPath) -> tuple[KeyPath, KeyPath]:
    """The two paths without the start and the end that they share."""
    while old and new and old[0] == new[0]:
        old, new = old[1:], new[1:]
    end = common_ending(old, new)
    return old[: len(old) - end], new[: len(new) - end]
