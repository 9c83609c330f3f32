"""Your list takes the place of the chart's, and items that are still needed are gone.

Helm never merges lists. That is a fault where the output still refers to one of the chart's items, or where you give
only new flags or variables and the chart has a second list, such as `extraArgs`, for adding to its own.
"""

import re
from collections.abc import Iterator

from playground.common.names import stems
from playground.common.values import MISSING, KeyPath, value_at
from playground.diagnosis.complaints import NotFound
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.key_meanings import ADDING
from playground.diagnosis.phrases import keys
from playground.diagnosis.relocation import relocation
from playground.diagnosis.replaced_lists import ReplacedList, item_name, replaced_lists
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.inputs.release import Put, Rename
from playground.render.defaults import default_values
from playground.render.printing import shows
from playground.report import Severity

OWN = {"default", "base"}


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    for own in replaced_lists(evaluation):
        lost = list(own.lost_items)
        if needed := [name for name in lost if _is_referred_to(evaluation, name)]:
            yield value_fault("default-items-lost", _message(own, needed), own.path)
        elif _only_adds(evaluation, own) and not any(shows(evaluation.render.output, name) for name in lost):
            severity: Severity = "warning" if _list_for_adding(evaluation, own.path) else "info"
            yield value_fault("default-items-lost", _message(own, lost), own.path, severity=severity)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    evaluation, fault = context.evaluation, context.fault
    for own in replaced_lists(evaluation):
        path, lost = own.path, own.lost_items
        names = [name for name in lost if NotFound(name) in fault.complaints]
        if fault.kind == "default-items-lost" and path in fault.paths:
            names = [name for name in lost if _is_referred_to(evaluation, name)] or [*lost]
        if not names:
            continue
        whole = [*(lost[name] for name in names), *own.items]
        candidates = [Candidate(f"Repeat the chart's {_listed(names)}", (Put(path, whole),))]
        if (other := _list_for_adding(evaluation, path)) and len(lost) == len(own.default):
            candidates.insert(0, relocation(Rename(path, other)))
        yield own.diagnosis(context, _message(own, names), candidates, [path], certain=True)


def _is_referred_to(evaluation: Evaluation, name: str) -> bool:
    """As a variable or a port, which the API server does not look up."""
    output, word = evaluation.render.output, re.escape(name)
    if not re.search(rf"""\$\({word}\)|(?:targetPort|\bport): ["']?{word}["']?$""", output, re.MULTILINE):
        return False
    pods = (each.text for each in evaluation.render.documents if "containers:" in each.text)
    return not any(
        re.search(rf"""\bname"?: ?["']?{word}["',]|\bname: {word}$|envFrom:""", text, re.MULTILINE) for text in pods
    )


def _only_adds(evaluation: Evaluation, own: ReplacedList) -> bool:
    """Flags or variables, all of them new, for the same program."""
    items = [*own.default, *own.items]
    alike = all(item_name(item) and (isinstance(item, str) or {"value", "valueFrom"} & set(item)) for item in items)
    programs = [(*own.path[:-1], "command"), (*own.path[:-1], "image", "repository")]
    is_same_program = all(value_at(evaluation.release.values, each) is MISSING for each in programs)
    return alike and len(own.lost_items) == len(own.default) and is_same_program


def _message(own: ReplacedList, names: list[str]) -> str:
    return own.message(_listed(names), len(names) > 1)


def _list_for_adding(evaluation: Evaluation, path: KeyPath) -> KeyPath | None:
    """An empty list beside it, as `extraArgs` is to `args` and `args` to `defaultArgs`, that the user left alone."""
    own = stems(str(path[-1]))
    for name, default in value_at(default_values(evaluation.chart), path[:-1]).items():
        other = stems(name)
        is_for_adding = other != own and other - ADDING == own - OWN and not own & ADDING
        if is_for_adding and default == [] and value_at(evaluation.release.values, (*path[:-1], name)) is MISSING:
            return (*path[:-1], name)
    return None


def _listed(names: list[str]) -> str:
    return keys([(name,) for name in names]).replace('"', "")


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
