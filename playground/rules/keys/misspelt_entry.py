"""A key is misspelt inside a block that the chart passes on whole.

No tool knows the keys of an application's own configuration. But the chart's values.yaml shows some of them, as
defaults or in a commented-out example, and yours is one letter, or only its letter case, away from one of those.
"""

from collections.abc import Iterator

from playground.common.names import is_slip
from playground.common.values import MISSING, KeyPath, value_at
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.effect import closed_switches
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.phrases import key
from playground.diagnosis.relocation import relocation
from playground.diagnosis.rule import Diagnosis, Example, Rule, config_map
from playground.evaluate import Evaluation
from playground.inputs.release import Rename
from playground.render.defaults import documented_keys


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    for slip in _slips(evaluation):
        message = f"{key(slip.path)} is nowhere in the chart's values.yaml, which has `{slip.to[-1]}`."
        yield value_fault("misspelt-entry", message, slip.path)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    for slip in (each for each in _slips(context.evaluation) if each.path in context.fault.paths):
        why = "Neither Helm nor Kubernetes checks these keys, so only the application would notice, if it does."
        yield Diagnosis(context.fault.message, why, [relocation(slip)], certain=True)


def _slips(evaluation: Evaluation) -> Iterator[Rename]:
    outline, release = evaluation.renderer.outline, evaluation.release
    blocks: dict[KeyPath, KeyPath] = {}  # the part that the chart knows, by each key under it
    for setting in (each for each in release.settings if not each.anchored and not release.has_unknown_key(each)):
        known = outline.known_start(setting.path)
        blocks |= {setting.path[:length]: known for length in range(len(known) + 1, len(setting.path) + 1)}
    for path, block in blocks.items():
        documented = documented_keys(evaluation.chart, block)
        if not isinstance(name := path[-1], str) or name in documented:
            continue
        near = [(*path[:-1], each) for each in documented if is_slip(name, each)]
        if len(near) == 1 and value_at(release.values, near[0]) is MISSING and not closed_switches(evaluation, path):
            yield Rename(path, near[0])


RULE = Rule(
    explain,
    Example(
        "config:\n  tiemout: 30s\n",
        chart=config_map("  config.json: {{ toJson .Values.config | quote }}")
        | {
            "values.yaml": "config: {}\n  # timeout: 10s\n",
            "templates/deployment.yaml": "",
            "templates/service.yaml": "",
        },
    ),
    owns=("misspelt-entry",),
    detect=detect,
)
