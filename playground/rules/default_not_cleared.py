"""An attempt to clear a default does not work.

`{}` merges with the chart's map and so changes nothing: only `null` deletes. A null with no default behind it is not
deleted either, and reaches the output as a key. Before Helm 3.17.1, a null cannot delete a subchart's default.
"""

from collections.abc import Iterator

from playground.diagnosis.clues import Clues
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.inputs.release import Put, Remove, Setting
from playground.render.defaults import default_places, default_values
from playground.render.provenance import Line
from playground.values import MISSING, value_at

TEXT_MAPS = ("labels", "annotations", "data", "nodeSelector", "matchLabels")


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    renderer = evaluation.renderer
    for setting in evaluation.release.settings:
        default = value_at(default_values(evaluation.chart), setting.path)
        if setting.value == {} and isinstance(default, dict) and default:
            cleared = renderer.probe(renderer.changed({setting.path: None}))
            if not cleared.error and not renderer.same_output(cleared):
                yield value_fault("default-not-cleared", f"`{{}}` does not clear {key(setting.path)}.", setting.path)
        elif setting.value is None and not setting.stand_in:
            yield from _of_null(evaluation, setting, default)


def explain(clues: Clues) -> Iterator[Diagnosis]:
    path = clues.fault.paths[0]
    places = [*clues.places_of(path), *list(default_places(clues.evaluation.chart, path, "stays"))[:1]]
    if clues.written(path) == {}:
        why = "Your map is merged with the chart's, and an empty one adds nothing. Only null deletes."
        candidates = [Candidate(f"Set {key(path)} to null", (Put(path, None),))]
        yield Diagnosis(clues.fault.message, why, candidates, certain=True, places=places)
    elif clues.default(path) is MISSING:
        why = "A null deletes a default. With none behind it, it stays, and Kubernetes stores the key with empty text."
        yield Diagnosis(clues.fault.message, why, [Candidate(f"Remove {key(path)}", (Remove(path),))], True)
    else:
        why = f"Helm {clues.evaluation.release.deployer.helm_version} does not let a null reach this default."
        advice = "Move to a deployer with Helm 3.17.1 or later, or give the key a value that does no harm."
        yield Diagnosis(clues.fault.message, why, certain=True, culprit="deployer", places=places, advice=advice)


def _of_null(evaluation: Evaluation, setting: Setting, default: object) -> Iterator[Fault]:
    path, renderer = setting.path, evaluation.renderer
    if lines := tuple(_null_keys(evaluation, str(path[-1]))):
        yield value_fault(
            "default-not-cleared", f"{key(path)} is not deleted: it comes out as null.", path, lines=lines
        )
    elif default not in (MISSING, None) and len(path) > 1 and value_at(renderer.merged, path) not in (MISSING, None):
        yield value_fault("default-not-cleared", f"The null does not delete the default of {key(path)}.", path)


def _null_keys(evaluation: Evaluation, name: str) -> Iterator[Line]:
    for document in evaluation.render.documents:
        for line, field in document.fields_by_line.items() if f"{name}: null" in document.text else ():
            if (
                field[-1] == name
                and len(field) > 1
                and field[-2] in TEXT_MAPS
                and value_at(document.data, field) is None
            ):
                yield document, line


RULE = Rule(explain, Example("securityContext: {}\n"), owns=("default-not-cleared",), detect=detect)
