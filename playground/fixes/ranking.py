"""How far a fix is from what the user wrote. It takes no render, so the nearest candidates are run first."""

from rapidfuzz.distance import Levenshtein

from playground.common.names import likeness
from playground.common.values import MISSING, KeyPath, differing_steps, same, up_to_list, value_at
from playground.diagnosis.relocation import outer_namesake
from playground.fixes.change import EMPTY, Change, Pair, text_of

# Mending what is written is nearer than a patch to the chart, and that is nearer than deciding for the user.
RETYPED, RESPELT, REWORDED, RESHAPED, EMPTY_DROPPED, LEVEL = 0.05, 0.15, 0.25, 0.3, 0.3, 0.4
PATCHED, AGAINST_CHART, INVENTED, DROPPED = 1.0, 1.0, 1.1, 1.2
EQUAL = 0.005  # distances that differ by less are the same


def distance(change: Change) -> float:
    """One slip often touches many settings, so each sort of change counts once."""
    if change.before.input_errors:
        return PATCHED if change.is_patch else 0
    moves = {differing_steps(pair.old.path, pair.new.path) for pair in change.mended if pair.is_moved}
    own = {text_of(lost.loser) for lost in change.lost_settings} | {text_of(pair.old) for pair in change.mended}
    own |= {str(step) for pair in change.mended for step in pair.old.path}
    now = {text_of(setting) for setting in change.after.release.settings}
    if _restores_text(change):
        return 0
    return (
        max((_between_paths(old, new) for old, new in moves), default=0)
        + max((_between_texts(change, pair) for pair in change.mended if not pair.is_moved), default=0)
        + max((EMPTY_DROPPED if each.value in EMPTY else DROPPED for each in change.dropped), default=0)
        + (PATCHED if change.is_patch else 0)
        + (AGAINST_CHART if _goes_against_chart(change) else 0)
        + (INVENTED if any(text_of(each) not in own for each in change.added) else 0)
        + (DROPPED if any(text_of(lost.loser) not in now for lost in change.lost_settings) else 0)
    )


def _restores_text(change: Change) -> bool:
    """Whether a value that its syntax had changed on the way now reaches Helm as it was typed."""
    before, after = change.before.release, change.after.release
    return not change.is_patch and any(
        same(value_at(after.values, each.path), each.text) and not same(value_at(before.values, each.path), each.text)
        for each in before.reshaped
    )


def _goes_against_chart(change: Change) -> bool:
    """It gives up a key or a shape that the chart documents, or makes text of a map whose default is no text."""
    default, written = change.context.default, change.context.written
    for path in change.reshaped:
        # A section with the shape of a default one level up is more likely indented too far.
        higher = default((*path[:-2], path[-1])) if default(path) is MISSING else MISSING
        is_flattened = isinstance(written(path), dict) and isinstance(value_at(change.after.release.values, path), str)
        if change.leaves_default_shape(path) or type(higher) is type(written(path)):
            return True
        if is_flattened and not isinstance(default(path), str):
            return True
    renamed = [(up_to_list(pair.old.path), up_to_list(pair.new.path)) for pair in change.mended if pair.old_name]
    return any(default(old) is not MISSING and default(new) is MISSING for old, new in renamed)


def _between_paths(old: KeyPath, new: KeyPath) -> float:
    own, other = ([step for step in path if isinstance(step, str)] for path in (old, new))
    if ".".join(own) == ".".join(other):
        return RETYPED  # only dashes, indexes or the escapes of dots differ
    if len(own) == len(other) and all(alike := list(map(likeness, own, other))):
        return RETYPED + sum(1 - each for each in alike)
    return RESHAPED if len(own) < len(old) or len(other) < len(new) else LEVEL * min(len(own) + len(other), 2)


def _between_texts(change: Change, pair: Pair) -> float:
    if pair.keeps_text:
        # One that has the right type for a key one level up may as well be indented too far.
        return LEVEL if change.fault.kind == "type" and outer_namesake(change.context, pair.old.path) else RETYPED
    is_close = Levenshtein.normalized_distance(text_of(pair.old).lower(), text_of(pair.new).lower()) <= 0.5
    return RESPELT if is_close else REWORDED
