"""Values that kustomize put together, as one layer for the base and one for each patch or operation."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from playground.common.helm_values import as_json
from playground.common.values import KeyPath, Tree, is_within, leaves, merged, overlaps, same
from playground.inputs.editing.excerpt import Edits
from playground.inputs.editing.tree_editor import TreeText
from playground.inputs.kustomize.built import Built, Fragment, renamed_in
from playground.inputs.release import Repair, Setting
from playground.inputs.source import Source
from playground.inputs.values.tree_source import TreeSource, merged_owners


def overlay_sources(built: Built, prefix: KeyPath) -> list["OverlaySource"]:
    """The values are the real output's. Each belongs to the last fragment that wrote it."""
    sources = {each: OverlaySource(built, prefix, each) for each in built.fragments if overlaps(each.at, prefix)}
    for path, value in leaves(built.get(*prefix) or {}):
        fragment, own = built.fragment_of((*prefix, *path))
        sources[fragment].won[path] = own, value
    layers = [each for order, each in enumerate(sources.values()) if not order or each.won or each.has_values]
    layers[-1].finishes = layers
    return layers


class OverlaySource(Source):
    def __init__(self, built: Built, prefix: KeyPath, fragment: Fragment) -> None:
        super().__init__(fragment.document.excerpt.file.name)
        self.built, self.prefix, self.fragment = built, prefix, fragment
        self.won: dict[KeyPath, tuple[KeyPath, Any]] = {}  # each value that counts, and its path in the document
        self.finishes: list[OverlaySource] = []  # for the last, which lays all the values over those before
        # For an operation on a single value, the map that holds that value is the operation.
        start = (
            (*fragment.within, *prefix[len(fragment.at) :]) if is_within(prefix, fragment.at) else fragment.within[:-1]
        )
        self._written = TreeSource(self.name, fragment.document, start)

    @property
    def has_values(self) -> bool:
        return bool(self.fragment.document.get(*self._written.prefix))

    def apply(self, values: Tree, owners: Tree, layer: int) -> tuple[Tree, Tree]:
        self._written.apply({}, {}, layer)
        fragment, written = self.fragment, {(*self._written.prefix, *s.path): s for s in self._written.settings}
        self.settings = [
            self._setting(path, value, written.pop(own, None), layer) for path, (own, value) in self.won.items()
        ]
        for own, loser in written.items():
            path = (*fragment.at, *own[len(fragment.within) :])[len(self.prefix) :]
            # An item of a list that was replaced has nothing to do with the one that now has its index.
            if is_within(own, fragment.within) and all(isinstance(step, str) for step in path):
                self.settings.append(replace(loser, path=path))
        if not self.finishes or not (tree := self.built.get(*self.prefix)):
            return values, owners
        winners = {each.path: each for source in self.finishes for each in source.settings[: len(source.won)]}
        return merged(values, tree), merged_owners(owners, _shaped_like(tree, (), winners))

    def put(self, path: KeyPath, value: Any) -> Iterator[Repair]:
        """Nothing is added to a patch that other objects get too."""
        if (own := self._own(path)) and (self.holds(path) or not self.fragment.is_shared):
            yield from self._written.put(own[len(self._written.prefix) :], value)

    def remove(self, path: KeyPath) -> Edits:
        document, within = self.fragment.document, self.fragment.within
        if self.fragment.at and is_within(self.fragment.at, (*self.prefix, *path)):
            return document.edit_at(within[:-1], TreeText.remove)
        own = self._own(path) if self.holds(path) else None
        return document.edit_at(own, TreeText.remove, max(len(self._written.prefix), len(within))) if own else ()

    def rename(self, path: KeyPath, to: KeyPath) -> Edits:
        own, target = self._own(path), self._own(to)
        if own and target and own != self.fragment.within:
            start = len(self._written.prefix)
            return self._written.rename(own[start:], target[start:])
        return renamed_in(self.fragment, own or (), (*self.prefix, *path), (*self.prefix, *to))

    def _own(self, path: KeyPath) -> KeyPath | None:
        """The path in the fragment's document; None if the fragment cannot hold it."""
        full = (*self.prefix, *path)
        return self.fragment.locate(full, self.built.actual.value)[0] if is_within(full, self.fragment.at) else None

    def _setting(self, path: KeyPath, value: Any, written: Setting | None, layer: int) -> Setting:
        text = value if isinstance(value, str) else as_json(value)
        if not written:  # made by a replacement, or by an operation that copies
            return Setting(path, value, text, self.built.place(*self.prefix, *path), layer)
        keys, by_pointer = written.key_places, len(self.fragment.at) - len(self.prefix)
        if by_pointer > 0 and keys:
            keys = (self.fragment.document.place(*self.fragment.pointer),) * by_pointer + keys[1:]
        is_kept = same(written.value, value) or written.written == text
        return replace(written, path=path, value=value, written=written.written if is_kept else text, key_places=keys)


def _shaped_like(tree: Any, path: KeyPath, settings: dict[KeyPath, Setting]) -> Any:
    if path in settings:
        return settings[path]
    if isinstance(tree, list):
        return [_shaped_like(item, (*path, index), settings) for index, item in enumerate(tree)]
    return {key: _shaped_like(child, (*path, key), settings) for key, child in tree.items()}
