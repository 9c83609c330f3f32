"""Takes further errors out of the way, so that a change can be judged by its output after all."""

from collections.abc import Callable
from dataclasses import replace

from playground.common.values import KeyPath, is_within, up_to_list, without
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.key_meanings import SWITCHES
from playground.evaluate import Evaluation
from playground.fixes.change import Change


def without_schema(change: Change) -> Change:
    return _on_both_sides(change, lambda evaluation: evaluation.without_schema)


def alone(change: Change) -> Change:
    """Without the schema, and of the user's values only with those that it edits and the switches above them."""
    edited = {up_to_list(setting.path) for setting in change.edited}

    def is_needed(path: KeyPath) -> bool:
        return up_to_list(path) in edited or (
            path[-1] in SWITCHES and any(is_within(each, path[:-1]) for each in edited)
        )

    def narrowed(evaluation: Evaluation) -> Evaluation:
        release = evaluation.release
        others = {up_to_list(each.path) for each in release.settings if not is_needed(each.path)}
        rest = evaluation.without_schema.with_values(without(release.values, others))
        settings = tuple(each for each in release.settings if is_needed(each.path))
        return replace(rest, release=replace(rest.release, settings=settings, overridden=(), reshaped=()))

    return _on_both_sides(change, narrowed)


def _on_both_sides(change: Change, altered: Callable[[Evaluation], Evaluation]) -> Change:
    before = altered(change.before)
    return Change(DiagnosisContext(before, change.fault), replace(altered(change.after), edited_from=before))
