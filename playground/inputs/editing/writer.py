"""Turns a move into edits. Each way of writing it is read back, and kept only if it says what was meant."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, takewhile
from typing import Any

from playground.common.errors import BadRequest
from playground.common.helm_values import as_json
from playground.common.text import edit_files
from playground.common.values import MISSING, KeyPath, is_within, leaves, merged, same, value_at, with_value
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Edits, differences, shared
from playground.inputs.editing.preserved import lost_references
from playground.inputs.release import Put, Release, Remove, Rename, Repair, ValueEdit
from playground.inputs.source import Source, attempt, tidied
from playground.report import REMOTE_PREFIX, Edit
from playground.request import CheckRequest, File

MOST_STEPS, MOST_WAYS, MOST_RENAMED = 8, 3, 12
SET_ASIDE = "set-aside"  # holds a value between the steps of one edit, since a key cannot be a map and a list at once


@dataclass(frozen=True)
class Writer:
    draft: Draft
    values: dict[str, Any]
    read: Callable[[CheckRequest, tuple[File, ...]], Release]

    def __call__(self, move: ValueEdit) -> Sequence[Repair]:
        if isinstance(move, Put):
            move = self._from_where_it_fits(move)
            steps = list(_steps(move.path, value_at(self.values, move.path), move.value))
            if steps and steps != [move] and len(steps) <= MOST_STEPS and (ways := self._in_steps(steps)):
                return ways
        elif isinstance(move, Remove):
            move = self._with_emptied_item(move)
        for candidates in self._candidates(move):
            if ways := self._that_work(move, candidates):
                return ways
        ways = (self._by_renaming(move) or self._anew(move)) if isinstance(move, Put) else self._spelt_out(move)
        return [way for way in ways if self._keeps_references(way.edits)]

    def _from_where_it_fits(self, move: Put) -> Put:
        """A scalar that is in the way has to be replaced as a whole."""
        for depth, step in enumerate(move.path):
            there = value_at(self.values, move.path[:depth])
            if there is not MISSING and not isinstance(there, list if isinstance(step, int) else dict):
                return Put(move.path[:depth], with_value(None, move.path[depth:], move.value))
        return move

    def _with_emptied_item(self, move: Remove) -> Remove:
        """A list item that would be left empty goes too, and leaves no gap."""
        for depth, step in enumerate(move.path[:-1], 1):
            item = leaves(value_at(self.values, move.path[:depth]), move.path[:depth])
            if isinstance(step, int) and all(is_within(path, move.path) for path, _ in item):
                return Remove(move.path[:depth])
        return move

    def _that_work(self, move: ValueEdit, candidates: Iterable[Repair]) -> list[Repair]:
        ranked: dict[Edits, tuple[bool, Repair]] = {}
        for repair in candidates:
            edits = tidied(repair.edits)
            is_new = edits and edits not in ranked and self._may_make(edits) and self._keeps_references(edits)
            if is_new and self._is_same_release(edits) and self._is_made(move, after := self._after(edits)):
                ranked[edits] = not self._is_all_that_changed(move, after), replace(repair, edits=edits)
            if len(ranked) == MOST_WAYS:
                break
        return [repair for _, repair in sorted(ranked.values(), key=lambda pair: pair[0])]

    def _is_same_release(self, edits: Edits) -> bool:
        """A parameter of a template may also make the release's name or namespace."""
        with suppress(BadRequest):  # no release has its name any more
            after, draft = self._after(edits), self.draft
            namespace = draft.request.namespace or draft.namespace or after.namespace
            return (after.resource, after.namespace) == (draft.resource, namespace)
        return False

    def _keeps_references(self, edits: Edits) -> bool:
        pairs = zip(self._files, edit_files(self._files, edits), strict=True)
        is_hcl = self.draft.syntax == "terraform"
        return not any(lost_references(old.text, new.text, is_hcl) for old, new in pairs if old != new)

    def _by_renaming(self, move: Put) -> Sequence[Repair]:
        """A new shape, made by renaming each setting to its new place, so that its value stays as it is written."""
        old = list(leaves({"": value_at(self.values, move.path)}))
        new = list(leaves(move.value)) if isinstance(move.value, dict | list) else []
        if not new or old[0][1] is MISSING or len(old) > MOST_RENAMED or SET_ASIDE in self.values:
            return []
        steps: list[ValueEdit] = [Rename(move.path, (SET_ASIDE,))]
        for path, value in new:
            source = next((each for each in old if _text(each[1]) == _text(value)), None)
            if source:
                old.remove(source)
                steps.append(Rename((SET_ASIDE, *source[0][1:]), (*move.path, *path)))
            if not source or not same(source[1], value):
                steps.append(Put((*move.path, *path), value))
        ways = [] if old else self._in_steps(steps)
        return [way for way in ways if self._is_made(move, self._after(way.edits))]

    def _may_copy(self, path: KeyPath) -> bool:
        settings = (s for source in self.draft.sources for s in source.settings if is_within(s.path, path))
        return value_at(self.values, path) is not MISSING and not any(s.sensitive or s.stand_in for s in settings)

    def _anew(self, move: Put) -> Sequence[Repair]:
        """What a syntax cannot say where it stands is taken out and added again; a list, as a whole."""
        root = tuple(takewhile(lambda step: isinstance(step, str), move.path))
        if not root or not self._may_copy(root):
            return []
        whole = value_at(with_value(self.values, move.path, move.value), root)
        return self._in_steps([Remove(root), Put(root, whole)])

    def _spelt_out(self, move: ValueEdit) -> Sequence[Repair]:
        """Text that cannot be moved is written anew, unless that would copy a secret or a stand-in."""
        value = value_at(self.values, move.path)
        if not isinstance(move, Rename) or not self._may_copy(move.path):
            return []
        there = value_at(self.values, move.to)
        if isinstance(value, dict) and isinstance(there, dict) and not is_within(move.path, move.to):
            value = merged(there, value)
        return self._in_steps([Remove(move.path), Put(move.to, value)])

    def _after(self, edits: Edits) -> Release:
        return self._read(edit_files(self._files, edits))

    @property
    def _files(self) -> tuple[File, ...]:
        return self.draft.request.inputs + self.draft.shipped

    def _read(self, files: tuple[File, ...]) -> Release:
        pasted = len(self.draft.request.inputs)
        return self.read(replace(self.draft.request, inputs=files[:pasted]), files[pasted:])

    def _is_shipped(self, source: Source) -> bool:
        return any(file.name == source.name for file in self.draft.shipped)

    def _may_make(self, edits: Edits) -> bool:
        """A fix changes either the paste or the chart, and never a remote base."""
        is_mixed = len({any(file.name == edit.file for file in self.draft.shipped) for edit in edits}) > 1
        return not is_mixed and not any(edit.file.startswith(REMOTE_PREFIX) for edit in edits)

    def _in_steps(self, steps: list[ValueEdit]) -> Sequence[Repair]:
        if len(steps) == 1:
            return self(steps[0])
        files = self._files
        for step in steps:
            if not (ways := self._read(files).write(step)):
                return []
            files = edit_files(files, ways[0].edits)
        pairs = zip(self._files, files, strict=True)
        edits = tuple(Edit(old.name, *swap) for old, new in pairs for swap in differences(old.text, new.text))
        return [Repair("", edits)] if self._may_make(edits) else []

    def _candidates(self, move: ValueEdit) -> Iterator[Iterable[Repair]]:
        """In groups. A later group is a last resort."""
        holders = [source for source in self.draft.sources if source.holds(move.path)]
        if isinstance(move, Put):
            yield from self._puts(move.path, move.value, holders)
        elif isinstance(move, Rename):
            yield attempt("", lambda: tuple(chain(*(source.rename(move.path, move.to) for source in holders))))
        else:
            # Taking an item out of a list renumbers the ones after it, wherever they are set.
            scope = move.path[:-1] if isinstance(move.path[-1], int) else move.path
            yield attempt("", partial(_removal, [s for s in self.draft.sources if s.holds(scope)], move.path))

    def _puts(self, path: KeyPath, value: Any, holders: list[Source]) -> Iterator[Iterable[Repair]]:
        nearest = holders[::-1] or sorted(self.draft.sources, key=partial(_closeness, path))[::-1]
        others = nearest[1:]
        if nearest and (self._is_shipped(nearest[0]) or nearest[0].name.startswith(REMOTE_PREFIX)):
            # Not everyone can change a chart or a remote base, so the paste's own way to the same end is offered too.
            overrides = (
                repair
                for source in self.draft.sources
                if not self._is_shipped(source)
                for repair in source.put(path, value)
            )
            added = (repair for add in self.draft.adders for repair in add(path, value))
            yield chain(nearest[0].put(path, value) if holders else (), overrides, added)
        for best in nearest[:1]:
            # A map would merge with what the other sources hold.
            yield _with_removal(best.put(path, value), holders[:-1] if isinstance(value, dict) else [], path)
        for source in others if holders else ():
            yield _with_removal(source.put(path, value), [other for other in holders if other is not source], path)
        added = (repair for add in self.draft.adders for repair in add(path, value))
        yield _with_removal(added, holders, path)
        yield (repair for add in self.draft.adders for repair in add(path, value)) if holders else ()
        for source in () if holders else others:
            yield source.put(path, value)

    def _is_made(self, move: ValueEdit, after: Release) -> bool:
        before = [problem for source in self.draft.sources for problem in source.problems] + self.draft.problems
        if sum(p.severity == "error" for p in after.problems) > sum(p.severity == "error" for p in before):
            return False
        if isinstance(move, Put):
            return same(value_at(after.values, move.path), move.value)
        if isinstance(move, Rename):
            moved = leaves(value_at(self.values, move.path), move.to)
            return all(value == {} or same(value_at(after.values, path), value) for path, value in moved)
        gone = value_at(after.values, move.path) is MISSING
        return gone or (any(isinstance(step, int) for step in move.path) and not same(after.values, self.values))

    def _is_all_that_changed(self, move: ValueEdit, after: Release) -> bool:
        if not isinstance(move, Put):
            return True
        expected = with_value(self.values, move.path, move.value)
        strays = [path for source in self.draft.sources for text in source.reshaped for path in text.strays]
        kept = ((path, value) for path, value in leaves(expected) if not any(is_within(path, s) for s in strays))
        return all(same(value_at(after.values, path), value) for path, value in kept)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else as_json(value)


def _steps(path: KeyPath, old: Any, new: Any) -> Iterator[ValueEdit]:
    """The small moves that make one value out of another, so that what stays keeps its text."""
    if same(old, new):
        return
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() & new.keys():
        for key, value in new.items():
            yield from _steps((*path, key), old.get(key, MISSING), value)
        yield from (Remove((*path, key)) for key in old if key not in new)
    elif isinstance(old, list) and isinstance(new, list) and 0 < len(old) <= len(new):
        for index, item in enumerate(new):
            yield from _steps((*path, index), value_at(old, (index,)), item)
    elif isinstance(old, list) and isinstance(new, list) and new and (gone := _dropped(old, new)):
        yield from (Remove((*path, index)) for index in reversed(gone))
    else:
        yield Put(path, new)


def _dropped(old: list[Any], new: list[Any]) -> list[int]:
    """The indexes whose removal leaves `new`, if there are such."""
    gone: list[int] = []
    for index, item in enumerate(old):
        if not same(item, value_at(new, (index - len(gone),))):
            gone.append(index)
    return gone if len(old) - len(gone) == len(new) else []


def _closeness(path: KeyPath, source: Source) -> int:
    return max((shared(setting.path, path) for setting in source.settings), default=0)


def _removal(sources: Iterable[Source], path: KeyPath) -> Edits:
    return tuple(chain.from_iterable(source.remove(path) for source in sources))


def _with_removal(repairs: Iterable[Repair], sources: list[Source], path: KeyPath) -> Iterator[Repair]:
    for repair in repairs:
        yield from attempt(repair.title, lambda: repair.edits + _removal(sources, path))  # noqa: B023
