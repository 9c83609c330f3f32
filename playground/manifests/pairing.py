"""Which object of one render is which object of another."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from playground.manifests.document import Document
from playground.manifests.kube_object import group_of
from playground.manifests.objects import Objects


@dataclass(frozen=True)
class Pair:
    name: str  # the later object's; no two pairs share one
    old: Document | None
    new: Document | None


def paired(before: Objects, after: Objects, may_be_renamed: Callable[[Document], bool]) -> list[Pair]:
    """The later objects in their order, then those that are gone."""
    old, new = dict(before.by_name), dict(after.by_name)
    earlier: dict[str, Document] = {}

    def match(key: Callable[[Document], Hashable], renaming: bool = False) -> None:
        groups: dict[Hashable, tuple[list[str], list[str]]] = {}
        for side, documents in enumerate((old, new) if old and new else ()):
            for name, document in documents.items():
                groups.setdefault(key(document), ([], []))[side].append(name)
        for old_names, new_names in groups.values():
            if not renaming or (len(old_names) == len(new_names) == 1 and may_be_renamed(old[old_names[0]])):
                for old_name, new_name in zip(old_names, new_names, strict=False):
                    earlier[new_name] = old.pop(old_name)
                    del new[new_name]

    match(lambda each: (each.kind, each.name or each.source, each.namespace, group_of(each.api_version)))
    match(lambda each: (each.kind, each.name or each.source.rpartition("/")[2]))
    # A template's only object of a kind may be the same object under a new name.
    match(lambda each: (each.kind, each.source), renaming=True)
    kept = [Pair(name, earlier.get(name), document) for name, document in after.by_name.items()]
    gone = [Pair(f"{name} (former)" if name in after.by_name else name, each, None) for name, each in old.items()]
    return kept + gone
