"""One source of values takes the place of another, and evidently not on purpose.

Lists never merge, so a second file's `extraEnv` drops the first file's variables. A variable that is empty still sets
its key, to nothing.

`--reuse-values` puts the installed chart's defaults in the place of the new chart's. A section that the new version
adds is then missing, and an image's tag stays as it was. `--reset-then-reuse-values` keeps only your own values.
"""

import re
from collections.abc import Iterator
from typing import Any

from playground.common.names import words
from playground.common.values import KeyPath, up_to_list, value_at, with_value
from playground.diagnosis import reused_defaults
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.counterfactual import differs_with
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.phrases import key, keys
from playground.diagnosis.replaced_lists import item_name
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.inputs.release import Overridden, Put, Setting

# Lists that each file adds its own part to. A list of hosts or of pull secrets is more often meant to be replaced.
COLLECTIONS = {"env", "envs", "volumes", "mounts", "containers", "sidecars", "args", "arguments", "flags"}
VARIABLE = re.compile(r"\$[{\w]|\b(?:var|local)\.")


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    yield from reused_defaults.detect(evaluation)
    for lost in _emptied(evaluation):
        if differs_with(evaluation.renderer, {lost.loser.path: lost.loser.value}):
            message = f"An empty variable takes the place of your earlier {key(lost.loser.path)}."
            yield value_fault("displaced-setting", message, lost.loser.path)
    for path, losers in _replaced(evaluation).items():
        items = _items(path, losers)
        if differs_with(evaluation.renderer, {path: [*items, *value_at(evaluation.release.values, path)]}):
            names = keys([(item_name(item) or "",) for item in items])
            yield value_fault("displaced-setting", f"A later {key(path)} replaces the one with {names}.", path)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    if context.fault.kind == "reused-defaults":
        yield reused_defaults.diagnosis(context)
        return
    path, message = context.fault.paths[0], context.fault.message
    if losers := _replaced(context.evaluation).get(path):
        may_copy = not any(each.sensitive or each.stand_in for each in losers)
        both = Put(path, [*context.written(path), *_items(path, losers)])
        yield Diagnosis(
            message,
            "Maps merge between values files, but the last list replaces all before it.",
            [Candidate(f"Repeat the earlier items in the later {key(path)}", (both,))] if may_copy else [],
            certain=True,
            places=[*context.places_of(path, "replaces it")[:1], losers[0].place],
            advice=f"Write the items of both lists in the later {key(path)}.",
        )
    for lost in (each for each in _emptied(context.evaluation) if each.loser.path == path):
        yield Diagnosis(
            message,
            "An empty text is a value like any other, and the later one wins.",
            certain=True,
            places=[*context.places_of(path), lost.loser.place],
            advice=f"Give the variable a value, or set {key(path)} only where it has one.",
        )


def _emptied(evaluation: Evaluation) -> Iterator[Overridden]:
    for lost in evaluation.release.overridden:
        winner, loser = lost.winner, lost.loser
        is_emptied = lost.cause == "later" and winner and winner.value == "" and loser.value and not loser.stand_in
        if is_emptied and winner and any(VARIABLE.search(each.snippet) for each in (winner.place, *winner.also)):
            yield lost


def _replaced(evaluation: Evaluation) -> dict[KeyPath, list[Setting]]:
    """By list, the last earlier one's settings, if it shares no item with the list that counts."""
    losers: dict[KeyPath, dict[int, list[Setting]]] = {}
    for loser in (each.loser for each in evaluation.release.overridden if each.cause == "later"):
        if (path := up_to_list(loser.path)) != loser.path and COLLECTIONS & set(words(str(path[-1]))):
            losers.setdefault(path, {}).setdefault(loser.layer, []).append(loser)
    found = {}
    for path, layers in losers.items():
        later, earlier = value_at(evaluation.release.values, path), layers[max(layers)]
        if isinstance(later, list) and later and not any(each.assigned for each in evaluation.settings_under(path)):
            names = [item_name(item) for item in [*later, *_items(path, earlier)]]
            if all(names) and len(set(names)) == len(names):
                found[path] = earlier
    return found


def _items(path: KeyPath, settings: list[Setting]) -> list[Any]:
    items: list[Any] = []
    for setting in settings:
        items = with_value(items, setting.path[len(path) :], setting.value)
    return items


RULE = Rule(
    explain,
    Example(
        'resource "helm_release" "demo" {\n  name  = "demo"\n  chart = "./chart"\n  values = [\n'
        '    yamlencode({ extraEnv = [{ name = "REGION", value = "north" }] }),\n'
        '    yamlencode({ extraEnv = [{ name = "TIER", value = "gold" }] }),\n  ]\n}\n',
        "main.tf",
    ),
    owns=("displaced-setting", "reused-defaults"),
    detect=detect,
)
