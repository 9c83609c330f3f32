"""Runs inputs on one chart. The truth about each comes from Helm and the API server alone, never from a rule."""

import difflib
import json
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import click
import yaml

from playground.check import check
from playground.common import yamltree
from playground.common.text import edit_files
from playground.common.values import Tree, leaves, merged
from playground.evaluate import Evaluation, Run, Services
from playground.report import CHART_PREFIX, Finding
from playground.request import CheckRequest, File

VALUES = "values.yaml"
MOST_FIXES = 4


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

    def faults(self, request: CheckRequest) -> list[Finding]:
        return [finding for finding in check(request, self.services).findings if finding.severity != "info"]

    def fixed(self, request: CheckRequest) -> CheckRequest:
        """As `check --fix` leaves it."""
        for _ in range(MOST_FIXES):
            fix = next((each.fixes[0] for each in self.faults(request) if each.fixes and not each.ambiguous), None)
            if not fix:
                break
            chart = self.evaluate(request).chart
            names = {edit.file for edit in fix.edits if edit.file.startswith(CHART_PREFIX)}
            names |= {file.name for file in request.chart_files}
            files = edit_files((chart.file(name.removeprefix(CHART_PREFIX)) for name in sorted(names)), fix.edits)
            request = replace(request, inputs=edit_files(request.inputs, fix.edits), chart_files=files)
        return request

    def explain(self, heading: str, correct: CheckRequest, mutant: CheckRequest) -> None:
        """Prints a mutant that was missed, with its findings."""
        texts = (dumped(yamltree.parse(each.inputs[-1].text).value).splitlines() for each in (correct, mutant))
        lines = [f"## {heading}", *islice(difflib.unified_diff(*texts, n=1, lineterm=""), 3, 20)]
        for label, request in (("correct", correct), ("mutant", mutant)):
            for finding in self.faults(request):
                lines += [
                    f"{label}: {finding.rule}: {finding.message}",
                    *(f"  fix: {fix.title}" for fix in finding.fixes),
                ]
        click.echo("\n".join(lines), err=True)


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
