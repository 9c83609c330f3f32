"""The text "false" switches something on.

To a template's `if`, every text that is not empty is true. Quotes, `--set-string` and `type = "string"` all make text.
A subchart's condition ignores text, which leaves the subchart on.
"""

from collections.abc import Iterator

from playground.common import yamltree
from playground.common.values import KeyPath, value_at
from playground.diagnosis.carry_over import to_probe
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.counterfactual import differs_with
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.phrases import key, literal
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.inputs.release import Put
from playground.render.defaults import default_values
from playground.render.subcharts import scopes
from playground.render.templates.reads import names_exactly


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    for setting in evaluation.choices:
        path, text = setting.path, setting.value
        if isinstance(text, str) and yamltree.CONSTANTS.get(text.lower()) is False and _is_switch(evaluation, path):
            renderer = to_probe(evaluation, path).renderer
            acts_as_true = not differs_with(renderer, {path: True})
            if acts_as_true and differs_with(renderer, {path: False}):
                yield value_fault(
                    "truthy-string", f"{key(path)} is the text {literal(text)}, which counts as true.", path
                )


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    outline, path = context.evaluation.renderer.outline, context.fault.paths[0]
    conditions = [
        outline.place(use, "takes it for true") for _, use in outline.readers_of(path) if not use.token.prints
    ]
    yield Diagnosis(
        context.fault.message,
        "Only the boolean false, 0, null and empty values are false to a template.",
        [Candidate(f"Make {key(path)} the boolean false", (Put(path, False),))],
        certain=True,
        places=[*context.places_of(path), *conditions[:3]],
    )


def _is_switch(evaluation: Evaluation, path: KeyPath) -> bool:
    return (
        isinstance(value_at(default_values(evaluation.chart), path), bool)
        or any(path in scope.switches for scope in scopes(evaluation.chart))
        or any(names_exactly(pattern, path) for pattern in evaluation.renderer.outline.patterns_over(path))
    )


RULE = Rule(explain, Example('service:\n  enabled: "false"\n'), owns=("truthy-string",), detect=detect)
