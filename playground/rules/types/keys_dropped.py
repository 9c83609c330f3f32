"""A map is given where the template loops over a list, so only its values are printed.

Go's `range` takes both. `args: {port: 80}` comes out as the one argument `80`, which Kubernetes accepts.
"""

from collections.abc import Iterator
from typing import Any

from playground.common.values import KeyPath, value_at
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.counterfactual import differs_with
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map
from playground.diagnosis.shapes import ARGUMENTS, reshaped
from playground.evaluate import Evaluation
from playground.inputs.release import Put
from playground.render.defaults import default_places, default_values


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    defaults, renderer = default_values(evaluation.chart), evaluation.renderer
    for path in dict.fromkeys(each.path[:-1] for each in evaluation.choices if isinstance(each.path[-1], str)):
        entries = value_at(evaluation.release.values, path)
        if isinstance(value_at(defaults, path), list) and _keys_matter(path, entries):
            items = [entries[name] for name in sorted(entries)]  # the order of `range`
            if not differs_with(renderer, {path: items}) and differs_with(renderer, {path: []}):
                message = f"{key(path)} is a map, and the template prints its values without their keys."
                yield value_fault("keys-dropped", message, path)


def _keys_matter(path: KeyPath, entries: dict[str, Any]) -> bool:
    """Some people write a list as a map on purpose, so that files can be merged. Their keys only label the items."""
    if any(isinstance(each, dict | list) or str(each).startswith("-") or "=" in str(each) for each in entries.values()):
        return False
    are_arguments = str(path[-1]).lower().endswith(ARGUMENTS)
    return all(not name.isdecimal() and (are_arguments or name[:1] == "-" or name.isupper()) for name in entries)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    path = context.fault.paths[0]
    shapes = reshaped(str(path[-1]), context.written(path), [])
    texts = [each for each in shapes if isinstance(each, list) and all(isinstance(item, str) for item in each)]
    yield Diagnosis(
        context.fault.message,
        "The template expects a list, and prints each item as it is.",
        [Candidate(f"Rewrite {key(path)} as a list of strings", (Put(path, shape),)) for shape in texts[:1]],
        certain=True,
        places=[*context.places_of(path), *list(default_places(context.evaluation.chart, path))[:1]],
        advice=f"Write {key(path)} as a list, with each key in its item.",
    )


RULE = Rule(
    explain,
    Example(
        "args:\n  level: debug\n",
        chart=config_map("  command: run{{ range .Values.args }} {{ . }}{{ end }}")
        | {"values.yaml": "args: []\n", "templates/deployment.yaml": "", "templates/service.yaml": ""},
    ),
    owns=("keys-dropped",),
    detect=detect,
)
