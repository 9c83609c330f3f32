"""Lays sources over each other, and tells which settings won."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from playground.inputs.release import Overridden, Setting
from playground.inputs.source import Source, attempt
from playground.values import MISSING, Tree, leaves, value_at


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
    for source in sources:
        for loser in source.settings:
            merged_in = loser.value == {} and isinstance(value_at(values, loser.path), dict)
            if loser not in won and not merged_in and (rival := _rival(owners, loser)):
                overridden.append(_overridden(loser, rival, sources))
    return Stack(values, winners, tuple(overridden))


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
    if weaker.position <= stronger.position or (winner and winner.written == loser.written):
        return Overridden(loser, winner, "later", places=(rival.place,))
    repairs = attempt("Remove the earlier setting", partial(stronger.remove, rival.path))
    return Overridden(loser, winner, "precedence", stronger.rule, (rival.place,), tuple(repairs))
