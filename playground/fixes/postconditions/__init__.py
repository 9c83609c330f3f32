"""What must hold after any fix, besides the fault being gone. Each is derived from the change, never from its rule."""

from collections.abc import Callable, Iterable

from playground.fixes.change import Change
from playground.fixes.postconditions import output, security, text, values

Postcondition = Callable[[Change], bool]

# These cost no render, so a candidate that breaks one is never run.
ON_INPUT: tuple[Postcondition, ...] = (
    text.keeps_comments,
    text.keeps_references,
    text.writes_no_stand_in,
    text.keeps_secrets,
    values.says_what_was_meant,
    values.overwrites_no_setting,
    values.keeps_list_items,
    values.keeps_item_names,
    values.deepens_no_stray,
    values.keeps_meanings,
    values.arms_no_destruction,
    values.bends_no_chart,
    values.bends_no_block,
    security.keeps_secure_values,
)
ON_OUTPUT: tuple[Postcondition, ...] = (
    output.keeps_objects,
    output.evades_no_guard,
    output.drops_no_setting,
    output.keeps_fields,
    output.trades_nothing,
    output.reaches_pods,
    output.only_adds_extras,
    output.deploys_no_added_quotes,
    output.joins_no_lines,
    output.lands_where_it_points,
    output.deploys_keys,
    output.keeps_field_names,
    security.keeps_secure_fields,
)


def first_broken(postconditions: Iterable[Postcondition], change: Change) -> Postcondition | None:
    return next((holds for holds in postconditions if not holds(change)), None)
