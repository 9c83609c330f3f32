"""Lays sources over each other, and tells which settings won."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from playground.common.values import MISSING, KeyPath, Tree, is_within, leaves, value_at
from playground.inputs.editing.excerpt import Edits
from playground.inputs.release import Overridden, Setting
from playground.inputs.set.source import SetSource
from playground.inputs.source import Source, attempt

IDENTITIES = ("name", "key")


@dataclass(frozen=True)
class Stack:
    values: Tree
    settings: tuple[Setting, ...]
    overridden: tuple[Overridden, ...]


def stack(sources: Sequence[Source]) -> Stack:
    values: Tree = {}
    owners: Tree = {}
    for layer, source in enumerate(sources):
        source.stacked, source.gaps = sources, sources[layer - 1].gaps
        values, owners = source.apply(values, owners, layer)
    owned = (owner for _, owner in leaves(owners) if isinstance(owner, Setting))
    winners = tuple(owner for owner in owned if value_at(values, owner.path) is not MISSING)
    won = set(winners)
    overridden = [entry for source in sources for entry in source.overridden]
    reused = _reused_indexes(sources, values)
    overridden += reused.values()
    for source in sources:
        for loser in source.settings:
            if loser.assigned and any(is_within(loser.path, item) for item in reused):
                continue
            merged_in = loser.value == {} and isinstance(value_at(values, loser.path), dict)
            if loser not in won and not merged_in and (rival := _rival(owners, loser)):
                overridden.append(_overridden(loser, rival, sources))
    return Stack(values, winners, tuple(overridden))


def _reused_indexes(sources: Sequence[Source], values: Tree) -> dict[KeyPath, Overridden]:
    """By item: one that is given a second name is a copy whose index was not counted up."""
    written = sorted((each for each in sources if isinstance(each, SetSource)), key=lambda each: each.position)
    named: dict[KeyPath, Setting] = {}
    reused: dict[KeyPath, Overridden] = {}
    for at, source in enumerate(written):
        for setting in source.settings:
            item = setting.path[:-1]
            if setting.path[-1] not in IDENTITIES or not item or not isinstance(item[-1], int) or item in reused:
                continue
            first, items = named.setdefault(setting.path, setting), value_at(values, item[:-1])
            is_alike = first.layer != setting.layer and sources[first.layer].name == source.name
            if is_alike and first.value != setting.value and isinstance(items, list):
                renumber = partial(_renumbered, written[at:], item, (*item[:-1], len(items)))
                repairs = tuple(attempt(f"Give the second item the index {len(items)}", renumber))
                reason = "Settings with the same index make one item, so two names for it cannot both count."
                reused[item] = Overridden(first, None, "reused-index", reason, (setting.place,), repairs)
    return reused


def _renumbered(sources: Sequence[Source], item: KeyPath, to: KeyPath) -> Edits:
    return tuple(edit for source in sources if source.holds(item) for edit in source.rename(item, to))


def _rival(owners: Tree, loser: Setting) -> Setting | None:
    """The first setting at or under the nearest part of the loser's path that is still there."""
    path = loser.path
    while (subtree := value_at(owners, path)) is MISSING:
        path = path[:-1]
    for _, owner in leaves(subtree, ("",)):
        if isinstance(owner, Setting) and owner is not loser and owner.layer >= loser.layer:
            return owner
    return None


def _overridden(loser: Setting, rival: Setting, sources: Sequence[Source]) -> Overridden:
    winner = rival if rival.path == loser.path else None
    stronger, weaker = sources[rival.layer], sources[loser.layer]
    # What a stand-in passes in is the point of the command, wherever it stands.
    in_order = weaker.position <= stronger.position or not stronger.rule
    if in_order or rival.stand_in or (winner and winner.written == loser.written):
        return Overridden(loser, winner, "later", places=(rival.place,))
    repairs = attempt("Remove the earlier setting", partial(stronger.remove, rival.path))
    return Overridden(loser, winner, "precedence", stronger.rule, (rival.place,), tuple(repairs))
