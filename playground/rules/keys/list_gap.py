"""A list that is set by index has a gap.

Helm fills every index that was skipped with null. The chart's default items do not fill it: a list is replaced whole.
"""

from collections.abc import Iterator

from playground.common.values import KeyPath, leaves, overlaps
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.counterfactual import differs_without
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.inputs.release import Put, Rename, ValueEdit


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    renderer = evaluation.renderer
    for path, gaps in _gaps(evaluation).items():
        if differs_without(renderer, [(*path, index) for index in gaps]):
            yield value_fault("list-gap", _message(path, gaps), path)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    for path, gaps in _gaps(context.evaluation).items():
        if not any(overlaps(path, own) for own in context.paths):
            continue
        kept = [index for index in range(len(context.written(path))) if index not in gaps]
        closing: list[ValueEdit] = [Rename((*path, old), (*path, new)) for new, old in enumerate(kept) if new != old]
        candidates = [Candidate("Number the items without a gap", tuple(closing))]
        default = context.default(path)
        if isinstance(default, list) and gaps[-1] < len(default):
            filling = tuple(Put((*path, index), default[index]) for index in gaps)
            candidates.insert(0, Candidate("Repeat the chart's own items before yours", filling))
        after = [
            setting.place
            for index in kept
            if index > gaps[0]
            for setting in context.evaluation.settings_under((*path, index))
        ]
        explanation = "Helm fills a skipped index with null, and the template then treats that null as an item."
        yield Diagnosis(_message(path, gaps), explanation, candidates, certain=True, places=after[:3], paths=[path])


def _gaps(evaluation: Evaluation) -> dict[KeyPath, list[int]]:
    written = {setting.path for setting in evaluation.release.settings}
    gaps: dict[KeyPath, list[int]] = {}
    for path, value in leaves(evaluation.release.values):
        if value is None and isinstance(index := path[-1], int) and path not in written:
            gaps.setdefault(path[:-1], []).append(index)
    return gaps


def _message(path: KeyPath, gaps: list[int]) -> str:
    return f"{key((*path, gaps[0]))} is never set, but a later item is, so the list holds a null."


RULE = Rule(
    explain,
    Example(
        "helm install demo ./chart \\\n"
        "  --set 'extraEnv[0].name=REGION,extraEnv[0].value=north' \\\n"
        "  --set 'extraEnv[2].name=TIER,extraEnv[2].value=gold'\n",
        "install.sh",
    ),
    owns=("list-gap",),
    explains=("template-error", "schema", "invalid", "type", "broken-yaml", "malformed"),
    detect=detect,
)
