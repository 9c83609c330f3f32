"""The truth about an input, from Helm and the API server alone: none of the product's rules is asked."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from playground.common.values import Tree, leaves, merged
from playground.evaluate import Evaluation, Run, Services
from playground.request import CheckRequest, File

VALUES = "values.yaml"


def dumped(values: Tree) -> str:
    """Through JSON, so that a value used twice is written twice, not as an alias."""
    return yaml.safe_dump(json.loads(json.dumps(values)), sort_keys=False, width=1000)


@dataclass(frozen=True)
class Bench:
    services: Services
    chart: Path

    @property
    def needed(self) -> Tree:
        """From NAME.yaml beside the chart's folder, for a chart whose defaults do not render."""
        file = self.chart.with_name(self.chart.name + ".yaml")
        return yaml.safe_load(file.read_text()) if file.exists() else {}

    def request(self, values: Tree) -> CheckRequest:
        return CheckRequest((File(VALUES, dumped(merged(self.needed, values))),), chart=str(self.chart))

    def evaluate(self, request: CheckRequest) -> Evaluation:
        return Run(self.services).evaluate(request)

    def with_text(self, request: CheckRequest, name: str, text: str) -> CheckRequest:
        return replace(request, inputs=(File(name, text),))


def is_accepted(evaluation: Evaluation) -> bool:
    return not evaluation.render.error and all(each.outcome == "tolerated" for each in evaluation.violations)


def deploys_alike(correct: Evaluation, other: Evaluation) -> bool:
    """The same objects, as data. Random fields, and checksums of the text, are left out."""
    # Paired by template and order, not by name, which can be random too.
    own, others = (sorted(each.objects.by_name.values(), key=lambda it: it.source) for each in (correct, other))
    if not is_accepted(other) or [each.source for each in own] != [each.source for each in others]:
        return False
    for document, twin in zip(own, others, strict=True):
        if twin.text != document.text and (not document.hooks or "install" in "".join(document.hooks)):
            chance = {document.fields_by_line.get(index + 1) for index in correct.renderer.volatile.get(document, ())}
            ours, theirs = dict(leaves(document.data)), dict(leaves(twin.data))
            differing = {path for path in ours | theirs if repr(ours.get(path)) != repr(theirs.get(path))}
            if any("checksum" not in str(path[-1]) for path in differing - chance):
                return False
    return True
