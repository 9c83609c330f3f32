"""What to write, and where, for a value that only the user can know."""

from collections.abc import Sequence

from playground.common.helm_values import set_name
from playground.common.values import KeyPath
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import key, keys


def to_set(context: DiagnosisContext, paths: Sequence[KeyPath]) -> str:
    """In the input's own syntax, beside the nearest key that the user has written."""
    if not paths:
        return ""
    evaluation, path = context.evaluation, paths[0]
    depth = max((length for length in range(len(path)) if evaluation.settings_under(path[:length])), default=0)
    neighbours = evaluation.settings_under(path[:depth])
    advice = f"Set {keys(paths)}: only you can know its value."
    if neighbours and neighbours[-1].assigned:
        place = neighbours[-1].place
        return f"{advice} Add `{set_name(path)}=VALUE` as you set the value on line {place.line} of {place.file}."
    text = "VALUE"
    for step in reversed(path[depth + 1 :]):
        text = f"[{text}]" if isinstance(step, int) else f"{{{step}: {text}}}"
    entry = f"`{path[depth]}: {text}`"
    if not depth:
        return f"{advice} Add {entry} at the top level of your values."
    place = context.places_of(path[:depth])[0]
    return f"{advice} Add {entry} under {key(path[:depth])}, on line {place.line} of {place.file}."
