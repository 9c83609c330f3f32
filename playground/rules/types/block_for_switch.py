"""A map or a list is given where the chart has a switch, so it only counts as `true`.

`ingress.tls` is a list in many charts and a boolean in others, which take the list as `extraTls`. Nothing inside the
block is read, not even an `enabled: false`.
"""

from collections.abc import Iterator

from playground.common.names import words
from playground.common.values import MISSING, KeyPath, value_at
from playground.diagnosis.carry_over import to_probe
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.counterfactual import differs_with
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.key_meanings import SWITCHES
from playground.diagnosis.phrases import key, kind_of, literal
from playground.diagnosis.relocation import relocation
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.inputs.release import Put, Rename
from playground.render.defaults import default_places, default_values


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    defaults = default_values(evaluation.chart)
    parents = (each.path[:length] for each in evaluation.release.settings for length in range(1, len(each.path)))
    for path in dict.fromkeys(parent for parent in parents if isinstance(value_at(defaults, parent), bool)):
        renderer = to_probe(evaluation, path).renderer
        if not differs_with(renderer, {path: True}) and differs_with(renderer, {path: False}):
            kind = kind_of(value_at(evaluation.release.values, path))
            yield value_fault(
                "block-for-switch", f"{key(path)} is {kind}, which the chart only takes for `true`.", path
            )


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    path = context.fault.paths[0]
    yield Diagnosis(
        context.fault.message,
        "In this chart the key is a switch, and nothing inside it is read.",
        list(_candidates(context, path)),
        certain=True,
        places=[*context.places_of(path), *list(default_places(context.evaluation.chart, path))[:1]],
        advice=f"Set {key(path)} to `true` or `false`, and look up the keys for the rest in the chart's values.yaml.",
    )


def _candidates(context: DiagnosisContext, path: KeyPath) -> Iterator[Candidate]:
    value = context.written(path)
    if isinstance(value, dict) and len(value) == 1 and isinstance(state := next(iter(value.values())), bool):
        yield from (
            [Candidate(f"Set {key(path)} to {literal(state)}", (Put(path, state),))]
            if set(value) <= set(SWITCHES)
            else ()
        )
    for name, default in context.default(path[:-1]).items():
        target = (*path[:-1], name)
        if words(name) == ["extra", *words(str(path[-1]))] and default == [] and context.written(target) is MISSING:
            yield relocation(Rename(path, target if isinstance(value, list) else (*target, 0)))


RULE = Rule(explain, Example("service:\n  enabled:\n    create: false\n"), owns=("block-for-switch",), detect=detect)
