"""The values break the chart's `values.schema.json`.

Helm checks the merged values, yours and the defaults together, before it renders anything.
"""

from collections.abc import Iterator

from playground.common.values import MISSING
from playground.diagnosis.advice import to_set
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Diagnosis, Example, Rule


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    path = context.fault.paths[0]
    starts = [path[:length] for length in range(len(path), 0, -1)]
    nearest = next((start for start in starts if context.written(start) is not MISSING), None)
    absent = context.written(path) is MISSING and context.default(path) is MISSING
    yield Diagnosis(
        context.fault.message,
        "The schema applies to your values and the chart's defaults, merged.",
        certain=True,
        culprit="input" if nearest or absent else "chart",
        places=context.places_of(nearest)[:2] if nearest else (),
        advice=to_set(context, [path]) if absent else "Compare it with this version's values.yaml.",
    )


RULE = Rule(
    explain,
    Example("replicaCount: 12\n", chart={"values.schema.json": '{"properties": {"replicaCount": {"maximum": 9}}}\n'}),
    owns=("schema",),
)
