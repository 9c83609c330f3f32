"""The values break the chart's `values.schema.json`.

Helm checks the merged values, yours and the defaults together, before it renders anything.
"""

from collections.abc import Iterator

from playground.common.values import MISSING
from playground.diagnosis.context import Clues
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Diagnosis, Example, Rule


def explain(clues: Clues) -> Iterator[Diagnosis]:
    path = clues.fault.paths[0]
    starts = [path[:length] for length in range(len(path), 0, -1)]
    nearest = next((start for start in starts if clues.written(start) is not MISSING), None)
    absent = clues.written(path) is MISSING and clues.default(path) is MISSING
    yield Diagnosis(
        clues.fault.message,
        "The schema applies to your values and the chart's defaults, merged.",
        certain=True,
        culprit="input" if nearest or absent else "chart",
        places=clues.places_of(nearest)[:2] if nearest else (),
        advice=f"Set {key(path)}: only you can know its value." if absent else "",
    )


RULE = Rule(
    explain,
    Example("replicaCount: 12\n", chart={"values.schema.json": '{"properties": {"replicaCount": {"maximum": 9}}}\n'}),
    owns=("schema",),
)
