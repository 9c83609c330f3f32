"""The user's values still say what they said."""

import re

from playground.common.names import are_opposites, stems, words
from playground.common.values import MISSING, KeyPath, differing_steps, dotted, is_within, last_key, same, value_at
from playground.diagnosis.key_meanings import ADDING
from playground.diagnosis.written_keys import slid_out_of
from playground.fixes.change import EMPTY, Change, text_of
from playground.manifests.kube_object import mapping

DESTROYING = frozenset({"destroy", "wipe", "erase", "purge", "shred"})
NOTHING = re.compile(r"(?i)null|nil|none|~|\{ *\}|\[ *\]")


def says_what_was_meant(change: Change) -> bool:
    """A value that the reader saw cut short, or lose to an earlier one, now counts."""
    if change.after.input_errors:
        return True
    values, texts = change.after.release.values, {text_of(setting) for setting in change.after.release.settings}
    if (
        (problem := change.fault.problem)
        and problem.intended
        and not same(value_at(values, problem.intended[0]), problem.intended[1])
    ):
        # The chart may take the text's parts as a list or a map.
        parts = change.after.settings_under(problem.intended[0])
        if not parts or any(
            part.path == problem.intended[0] or part.written not in str(problem.intended[1]) for part in parts
        ):
            return False
    for lost in change.lost_settings:
        # Of two values for one key, the one written last is meant.
        meant = lost.winner if lost.cause == "repeated-key" and lost.winner else lost.loser
        has_both = lost.winner and {text_of(lost.winner), text_of(lost.loser)} <= texts and lost.cause == "repeated-key"
        if meant.value is not None and not (same(value_at(values, meant.path), meant.value) or has_both):
            return False
    return True


def overwrites_no_setting(change: Change) -> bool:
    """Not with another of the user's values, nor with nothing, unless it says nothing, as a quoted `null` does."""
    taken = {pair.new.path for pair in change.mended if pair.is_moved}
    olds = [each for each in change.dropped if each.path in taken and not _item(each.path)]
    olds += [pair.old for pair in change.mended if not pair.is_moved and pair.new.value in EMPTY]
    return all(each.value in EMPTY or NOTHING.fullmatch(each.written) for each in olds)


def keeps_list_items(change: Change) -> bool:
    """Values that were in one item of a list are not parted, unless that item was two that ran together."""
    ran_together = {_item(lost.loser.path) for lost in change.lost_settings}
    items: dict[KeyPath, set[KeyPath]] = {}
    for pair in [*change.kept, *change.mended]:
        old, new = _item(pair.old.path), _item(pair.new.path)
        if old and pair.keeps_text and old not in ran_together and pair.old.path != old:
            items.setdefault(old, set()).add(new)
    return all(_are_nested(new - {()}) for new in items.values())


def keeps_item_names(change: Change) -> bool:
    """An item of a list loses its name only along with all its other values."""
    nameless = {each.path[:-1] for each in change.dropped if each.path[-1] == "name" and each.value}
    for pair in [*change.kept, *change.mended]:
        old, new = _item(pair.old.path), _item(pair.new.path)
        lists = change.context.written(old[:-1]), value_at(change.after.release.values, new[:-1])
        # In a list that got shorter, the next item has only moved up into its place.
        if old and new and old in nameless and len(lists[1]) >= len(lists[0]):
            return False
    return True


def deepens_no_stray(change: Change) -> bool:
    """A section just below a key that was left empty may be that key's own, so it is not given a level of its own."""
    deepened = [pair for pair in change.mended if len(pair.new.path) > len(pair.old.path)]
    empty = (each.path for each in change.before.release.settings if deepened and each.value is None)
    strays = [stray for path in empty if (stray := slid_out_of(change.before, path))]
    return not any(
        is_within(pair.old.path[:-1], stray) and is_within(pair.new.path, stray)
        for pair in deepened
        for stray in strays
    )


def keeps_meanings(change: Change) -> bool:
    """No key becomes its own negation."""
    moves = {differing_steps(pair.old.path, pair.new.path) for pair in change.mended if pair.is_moved}
    return not any(old and new and are_opposites(_joined(old), _joined(new)) for old, new in moves)


def arms_no_destruction(change: Change) -> bool:
    """A setting that destroys data, and that has been idle, is for the user alone to put into effect."""
    idle = change.context.settings if change.fault.kind == "no-effect" else []
    woken = (each for each in [*idle, *(pair.new for pair in change.mended if pair.is_moved)] if each.value)
    # A text with spaces is prose or a script, where such a word may mean anything.
    texts = (f"{dotted(each.path)} {'' if ' ' in each.written else each.written}" for each in woken)
    return all(DESTROYING.isdisjoint(words(text)) for text in texts)


def bends_no_chart(change: Change) -> bool:
    """A chart is not patched to take a value in another shape than its own default has."""
    return not (change.is_patch and change.context.misshapen)


def bends_no_block(change: Change) -> bool:
    """Labels that a template prints beside `labels`, or variables beside `env`, are not made to fit where they land."""
    for violation in change.fault.violations[:1]:
        landing = mapping(value_at(violation.document.data, violation.field[:-1])) if violation.document else {}
        for block in {pair.old.path[:-1] for pair in change.mended if landing and pair.old.path[1:]}:
            name = stems(last_key(block)) - ADDING
            written = mapping(change.context.written(block))
            is_passed_on = written and all(same(landing.get(key, MISSING), value) for key, value in written.items())
            is_elsewhere = is_passed_on and not any(name <= stems(str(step)) for step in violation.field)
            if is_elsewhere and name in map(stems, change.context.fields_at(violation.field[:-1])):
                return False
    return True


def _item(path: KeyPath) -> KeyPath:
    """The innermost list item that holds the path; empty if there is none."""
    return path[: max((depth for depth, step in enumerate(path, 1) if isinstance(step, int)), default=0)]


def _are_nested(items: set[KeyPath]) -> bool:
    """A value may move into a list inside its own item, or out of one."""
    outermost = min(items, key=len, default=())
    return all(item[: len(outermost)] == outermost for item in items)


def _joined(steps: KeyPath) -> str:
    return " ".join(step for step in steps if isinstance(step, str))
