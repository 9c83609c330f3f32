"""A setting changes nothing, because another value switches it off.

The chart reads the key, but only inside a condition that does not hold: a section that is disabled by default, or
another value that takes its place. A key in a section that you disabled yourself is no fault, and is only noted.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from playground.diagnosis.clues import Clues
from playground.diagnosis.effect import closed_switches
from playground.diagnosis.phrases import idle, key, keys, literal
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.inputs.release import Put
from playground.render.provenance import probe_for
from playground.render.reads import ANY, Use
from playground.values import MISSING, KeyPath, overlaps, value_at, without

OUTSIDE = re.compile(r"\blookup\b|\.Capabilities\.|\.Release\.Is(?:Upgrade|Install)")
MOST_TRIED = 5


def explain(clues: Clues) -> Iterator[Diagnosis]:
    evaluation, paths = clues.evaluation, list(clues.fault.paths)
    closed = closed_switches(evaluation, paths[0])
    if clues.fault.severity == "info":
        own = next(switch for switch in closed if clues.written(switch) is False)
        message = f"{idle(paths)} while you have {key(own)} off."
        yield Diagnosis(message, certain=True, places=clues.places_of(own, "switches it off"))
        return
    conditions = _conditions(clues)
    options = [{switch: True} for switch in closed] + [{path: value} for path, value in _openings(clues, conditions)]
    options = list({tuple(option.items()): option for option in options}.values())
    together = {path: True for option in options for path, value in option.items() if value is True}
    for option in [*options[:MOST_TRIED], *([together] if len(together) > 1 else [])]:
        if all(clues.written(path) is MISSING for path in option):
            yield replace(_by_default(clues, option, conditions), certain=list(option) == closed and bool(conditions))
    yield from _by_own_value(clues, conditions)
    if outside := next((use for use in conditions if OUTSIDE.search(use.token.body)), None):
        yield Diagnosis(
            f"{idle(paths)} here, but may in your cluster.",
            "The template asks the cluster first, and ours has none of your objects or add-ons.",
            certain=True,
            culprit="playground",
            places=[*clues.places_of(paths[0]), evaluation.renderer.outline.place(outside, "depends on the cluster")],
            severity="info",
        )


def _conditions(clues: Clues) -> dict[Use, list[KeyPath]]:
    """The actions that read the value or decide whether it is read, with the other values that each names."""
    outline = clues.evaluation.renderer.outline
    found: dict[Use, list[KeyPath]] = {}
    for scope, reader in outline.readers_of(clues.fault.paths[0])[:8]:
        for use in [reader, *outline.guards_of([reader])]:
            patterns = sorted(pattern for each in outline.with_callees([use])[:60] for pattern in each.reads)
            named = [scope.from_top(pattern) for pattern in patterns if pattern and ANY not in pattern]
            found[use] = [path for path in named if not any(overlaps(path, own) for own in clues.fault.paths)]
    return found


def _openings(clues: Clues, conditions: dict[Use, list[KeyPath]]) -> Iterator[tuple[KeyPath, Any]]:
    for use, paths in conditions.items():
        for path in paths if not use.token.prints else ():
            value = value_at(clues.evaluation.renderer.merged, path)
            if isinstance(value, bool):
                yield path, not value
            elif isinstance(value, str) and "eq" in use.token.words:
                texts = [word[1:-1] for word in use.token.words if word[0] == '"']
                yield from ((path, text) for text in texts[:2] if text != value)


def _by_default(clues: Clues, option: dict[KeyPath, Any], conditions: dict[Use, list[KeyPath]]) -> Diagnosis:
    switch, outline = next(iter(option)), clues.evaluation.renderer.outline
    guards = [outline.place(use, "the condition") for use, paths in conditions.items() if switch in paths]
    state = literal(
        value_at(clues.evaluation.renderer.merged, switch) if clues.default(switch) is not MISSING else None
    )
    moves = tuple(Put(path, value) for path, value in option.items())
    return Diagnosis(
        f"{idle(clues.fault.paths)} while {keys(list(option))} is {state}.",
        "The chart reads your setting only inside a condition, which its defaults leave closed.",
        [Candidate(f"Set {keys(list(option))} to {literal(option[switch])}", moves)],
        places=[*clues.places_of(clues.fault.paths[0])[:2], *clues.places_of(switch, "switches it off"), *guards[:1]],
    )


def _by_own_value(clues: Clues, conditions: dict[Use, list[KeyPath]]) -> Iterator[Diagnosis]:
    """Two wishes of the user's exclude each other, and only they can choose."""
    renderer = clues.evaluation.renderer
    rivals = {path: use for use, paths in conditions.items() for path in paths if clues.written(path) is not MISSING}
    for rival, use in list(rivals.items())[:MOST_TRIED]:
        alone = renderer.with_values(without(renderer.values, [rival]))
        changes = {
            each.path: probe_for(each.value, 0) for each in clues.settings if isinstance(each.value, str | int | float)
        }
        if not alone.true.error and not alone.same_output(alone.probe(alone.changed(changes))):
            places = [*clues.places_of(clues.fault.paths[0])[:2], *clues.places_of(rival, "switches it off")[:2]]
            yield Diagnosis(
                f"{idle(clues.fault.paths)}, because you also set {key(rival)}.",
                "The chart uses one or the other, never both.",
                certain=True,
                places=[*places, renderer.outline.place(use, "chooses between them")],
                advice="Keep the one that you mean, and remove the other.",
            )
            return


RULE = Rule(explain, Example("service:\n  ports:\n    - name: web\n      port: 8080\n"), explains=("no-effect",))
