"""Your list takes the place of the chart's, and items that are still needed are gone.

Helm never merges lists. That is a fault where the output still refers to one of the chart's items, or where you give
only new flags or variables and the chart has a second list, such as `extraArgs`, for adding to its own.
"""

import re
from collections.abc import Iterator
from typing import Any

from playground.common.names import words
from playground.common.values import MISSING, KeyPath, value_at
from playground.diagnosis.complaints import NotFound
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.key_suggestions import written_lists
from playground.diagnosis.phrases import key, keys
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.inputs.release import Put, Rename
from playground.render.defaults import default_places, default_values
from playground.render.printing import shows

FLAG = re.compile(r"--?[A-Za-z][\w.-]*")
ADDING, OWN = {"extra", "additional"}, {"default", "base"}


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    for path, lost in _lost_items(evaluation).items():
        if needed := [name for name in lost if _is_referred_to(evaluation, name)]:
            yield value_fault("default-items-lost", _message(path, needed), path)
        elif _only_adds(evaluation, path, lost) and not any(shows(evaluation.render.output, name) for name in lost):
            is_sure = _list_for_adding(evaluation, path)
            yield value_fault(
                "default-items-lost", _message(path, [*lost]), path, severity="warning" if is_sure else "info"
            )


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    evaluation, is_own = context.evaluation, context.fault.kind == "default-items-lost"
    for path, lost in _lost_items(evaluation).items():
        if is_own:
            names = [name for name in lost if _is_referred_to(evaluation, name)] or [*lost]
        else:
            names = [name for name in lost if NotFound(name) in context.fault.complaints]
        if not names or (is_own and path not in context.fault.paths):
            continue
        whole = [*(lost[name] for name in names), *context.written(path)]
        candidates = [Candidate(f"Repeat the chart's {_listed(names)}", (Put(path, whole),))]
        if (other := _list_for_adding(evaluation, path)) and len(lost) == len(context.default(path)):
            candidates.insert(0, Candidate(f"Move {key(path)} to {key(other)}", (Rename(path, other),)))
        yield Diagnosis(
            _message(path, names),
            "Helm merges maps, but never lists: yours takes the place of the chart's, whole.",
            candidates,
            certain=True,
            places=[*context.places_of(path)[:1], *list(default_places(evaluation.chart, path, "replaced"))[:1]],
            paths=[path],
        )


def _lost_items(evaluation: Evaluation) -> dict[KeyPath, dict[str, Any]]:
    """For each of the user's lists, the default's items that it lacks, by name."""
    found = {}
    for path in written_lists(evaluation):
        default = value_at(default_values(evaluation.chart), path)
        if isinstance(default, list) and all(map(_name, default)):
            kept = set(map(_name, value_at(evaluation.release.values, path)))
            found[path] = {_name(item): item for item in default if _name(item) not in kept}
    return {path: lost for path, lost in found.items() if lost}


def _name(item: Any) -> str:
    if isinstance(item, str):
        return match[0] if (match := FLAG.match(item)) else ""
    return name if isinstance(name := value_at(item, ("name",)), str) else ""


def _is_referred_to(evaluation: Evaluation, name: str) -> bool:
    """As a variable or a port, which the API server does not look up."""
    output, word = evaluation.render.output, re.escape(name)
    if not re.search(rf"""\$\({word}\)|(?:targetPort|\bport): ["']?{word}["']?$""", output, re.MULTILINE):
        return False
    pods = (each.text for each in evaluation.render.documents if "containers:" in each.text)
    return not any(
        re.search(rf"""\bname"?: ?["']?{word}["',]|\bname: {word}$|envFrom:""", text, re.MULTILINE) for text in pods
    )


def _only_adds(evaluation: Evaluation, path: KeyPath, lost: dict[str, Any]) -> bool:
    """Flags or variables, all of them new, for the same program."""
    values, default = evaluation.release.values, value_at(default_values(evaluation.chart), path)
    items = [*default, *value_at(values, path)]
    alike = all(_name(item) and (isinstance(item, str) or {"value", "valueFrom"} & set(item)) for item in items)
    programs = [(*path[:-1], "command"), (*path[:-1], "image", "repository")]
    return alike and len(lost) == len(default) and all(value_at(values, each) is MISSING for each in programs)


def _list_for_adding(evaluation: Evaluation, path: KeyPath) -> KeyPath | None:
    """An empty list beside it, as `extraArgs` is to `args` and `args` to `defaultArgs`, that the user left alone."""
    own = {word.removesuffix("s") for word in words(str(path[-1]))}
    for name, default in value_at(default_values(evaluation.chart), path[:-1]).items():
        other = {word.removesuffix("s") for word in words(name)}
        is_for_adding = other != own and other - ADDING == own - OWN and not own & ADDING
        if is_for_adding and default == [] and value_at(evaluation.release.values, (*path[:-1], name)) is MISSING:
            return (*path[:-1], name)
    return None


def _listed(names: list[str]) -> str:
    return keys([(name,) for name in names]).replace('"', "")


def _message(path: KeyPath, names: list[str]) -> str:
    return f"Your {key(path)} replaces the chart's whole list, so {_listed(names)} {'are' if names[1:] else 'is'} gone."


RULE = Rule(
    explain,
    Example(
        "args:\n  - --verbose\n",
        chart={
            "values.yaml": "args:\n  - --config=/etc/app.yaml\nextraArgs: []\n",
            "templates/deployment.yaml": "apiVersion: v1\nkind: Pod\nmetadata:\n  name: app\nspec:\n  containers:\n"
            "    - name: app\n      image: app\n      args: {{ concat .Values.args .Values.extraArgs | toJson }}\n",
            "templates/service.yaml": "",
        },
    ),
    owns=("default-items-lost",),
    explains=("invalid",),
    detect=detect,
)
