"""Setting one field of a list's item threw away the rest of the chart's default.

Maps merge, but a list replaces the default whole. `hosts[0].name=x` makes a new list whose only item has only that
field. Repeat the other fields beside yours.
"""

from collections.abc import Iterator
from typing import Any

from playground.common.values import KeyPath, overlaps, value_at
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.key_suggestions import written_lists
from playground.diagnosis.phrases import key, keys
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.inputs.release import Put
from playground.render.defaults import default_places, default_values

Lost = dict[KeyPath, Any]
MOST_TRIED = 3


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    renderer = evaluation.renderer
    for path, lost in _lost_fields(evaluation).items():
        items = value_at(renderer.values, path)
        model = value_at(default_values(evaluation.chart), path)[0]
        # Only an index reads as "change this one field"; a list in YAML is plainly a new list.
        edits_in_place = all(setting.assigned for setting in evaluation.settings_under(path))
        if edits_in_place and len(items) == 1 and len(items[0]) < len(lost) + 1 and set(items[0]) < set(model):
            restored = renderer.probe(renderer.changed(lost))
            if not restored.error and not renderer.same_output(restored):
                yield value_fault("default-list-replaced", _message(path, lost), path)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    for path, lost in _lost_fields(context.evaluation).items():
        if not any(overlaps(path, own) for own in context.paths):
            continue
        settings = context.evaluation.settings_under(path)
        # An index asks to keep all the rest. A list in YAML gets back no more than it needs.
        names = [] if all(setting.assigned for setting in settings) else dict.fromkeys(field[-1] for field in lost)
        parts = [{field: value for field, value in lost.items() if field[-1] == name} for name in names]
        for part in [*parts[:MOST_TRIED], *([lost] if len(parts) != 1 else [])]:
            value_edits = tuple(Put(field, value) for field, value in part.items())
            items = [place for field in part for place in context.places_of(field[:-1])[:1]]
            yield Diagnosis(
                _message(path, part),
                "Helm merges maps, but never lists: yours takes the place of the chart's, whole.",
                [Candidate(f"Repeat the chart's default for {keys(list(part))}", value_edits)],
                certain=context.fault.kind == "default-list-replaced",
                places=[*items[:2], *list(default_places(context.evaluation.chart, path, "replaced"))[:1]],
                paths=[path],
            )


def _lost_fields(evaluation: Evaluation) -> dict[KeyPath, Lost]:
    lists = written_lists(evaluation)
    defaults, values = default_values(evaluation.chart), evaluation.release.values
    found = {path: dict(_missing(path, value_at(values, path), value_at(defaults, path))) for path in lists}
    return {path: lost for path, lost in found.items() if lost}


def _missing(path: KeyPath, own: Any, default: Any) -> Iterator[tuple[KeyPath, Any]]:
    if isinstance(own, list) and isinstance(default, list) and default:
        for index, item in enumerate(own):
            yield from _missing((*path, index), item, default[min(index, len(default) - 1)])
    elif isinstance(own, dict) and isinstance(default, dict):
        for name, value in default.items():
            if name in own:
                yield from _missing((*path, name), own[name], value)
            elif value not in (None, "", [], {}):
                yield (*path, name), value


def _message(path: KeyPath, lost: Lost) -> str:
    return f"Your {key(path)} replaces the chart's whole list, so {keys(list(lost))} is gone."


RULE = Rule(
    explain,
    Example("helm install demo ./chart --set service.enabled=true --set 'service.ports[0].name=web'\n", "install.sh"),
    owns=("default-list-replaced",),
    explains=("template-error", "invalid", "schema", "broken-yaml"),
    detect=detect,
)
