"""Finds the values that matter by taking values away."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, TypeVar

from playground.common.values import KeyPath, Tree

T = TypeVar("T")
Result = Literal["same", "gone", "other"]  # `other`: the removal caused a different failure, which hides the answer


def minimal_subset(items: Sequence[T], suffices: Callable[[list[T]], bool]) -> list[T]:
    """Given that all the items suffice, few that do. Takes about log(n) tests for each one kept."""
    kept: list[T] = []
    rest = list(items)
    while rest and not suffices(kept):
        low, high = 1, len(rest)
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if suffices(kept + rest[:middle]) else (middle + 1, high)
        kept, rest = [*kept, rest[low - 1]], rest[: low - 1]
    return kept


def passing(
    items: Sequence[T], all_pass: Callable[[Sequence[T]], bool], expect: Callable[[Sequence[T]], None] = lambda _: None
) -> list[T]:
    """Those that pass a test which can be put to many at once. `expect` hears of a test ahead of its turn."""
    if not items or all_pass(items):
        return list(items)
    if not (half := len(items) // 2):
        return []
    expect(items[half:])
    return passing(items[:half], all_pass, expect) + passing(items[half:], all_pass, expect)


def culprits(values: Tree, after_removing: Callable[[list[KeyPath]], Result]) -> list[KeyPath]:
    """The deepest values without which a failure is gone."""

    def among(paths: list[tuple[KeyPath, Any]]) -> Iterator[KeyPath]:
        result = after_removing([path for path, _ in paths]) if paths else "same"
        if result == "same":
            return
        if len(paths) > 1:
            half = len(paths) // 2
            yield from among(paths[:half])
            yield from among(paths[half:])
            return
        inner = list(among(_children(*paths[0])))
        yield from inner or ([paths[0][0]] if result == "gone" else [])

    return list(among(_children((), values)))


def _children(path: KeyPath, node: Any) -> list[tuple[KeyPath, Any]]:
    steps = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    return [((*path, step), child) for step, child in steps]
