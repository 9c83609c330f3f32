"""Setting one field of a list's item threw away the rest of the chart's default.

Maps merge, but a list replaces the default whole. `hosts[0].name=x` makes a new list whose only item has only that
field. Repeat the other fields beside yours.
"""

from collections.abc import Iterator

from playground.common.values import overlaps
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.counterfactual import differs_with
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.phrases import keys
from playground.diagnosis.replaced_lists import replaced_lists
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.inputs.release import Put

MOST_TRIED = 3


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    for own in replaced_lists(evaluation):
        lost, first = own.lost_fields, own.items[0]
        # Only an index reads as "change this one field"; a list in YAML is plainly a new list.
        edits_in_place = all(setting.assigned for setting in evaluation.settings_under(own.path))
        is_part = (
            edits_in_place
            and lost
            and len(own.items) == 1
            and len(first) <= len(lost)
            and set(first) < set(own.default[0])
        )
        if is_part and differs_with(evaluation.renderer, lost, must_render=True):
            yield value_fault("default-list-replaced", own.message(keys(list(lost))), own.path)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    for own in replaced_lists(context.evaluation):
        if not (lost := own.lost_fields) or not any(overlaps(own.path, path) for path in context.paths):
            continue
        # An index asks to keep all the rest. A list in YAML gets back no more than it needs.
        is_indexed = all(setting.assigned for setting in context.evaluation.settings_under(own.path))
        names = [] if is_indexed else dict.fromkeys(field[-1] for field in lost)
        parts = [{field: value for field, value in lost.items() if field[-1] == name} for name in names]
        for part in [*parts[:MOST_TRIED], *([lost] if len(parts) != 1 else [])]:
            fields = keys(list(part))
            candidate = Candidate(f"Repeat the chart's default for {fields}", tuple(map(Put, part, part.values())))
            certain = context.fault.kind == "default-list-replaced"
            yield own.diagnosis(context, own.message(fields), [candidate], [field[:-1] for field in part], certain)


RULE = Rule(
    explain,
    Example("helm install demo ./chart --set service.enabled=true --set 'service.ports[0].name=web'\n", "install.sh"),
    owns=("default-list-replaced",),
    explains=("template-error", "invalid", "schema", "broken-yaml"),
    detect=detect,
)
