"""Helm refuses the release before it renders anything.

The chart may need another Kubernetes version, lack a dependency or be a library, the release's name may be invalid, or
a subchart's key may hold something other than a map.
"""

from collections.abc import Iterator

from playground.common.text import place_at
from playground.diagnosis.complaints import BadReleaseName, ChartMetadata
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Diagnosis, Example, Rule
from playground.report import Culprit


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    evaluation, said = context.evaluation, context.fault.complaints
    if BadReleaseName() in said:
        places = list(filter(None, [evaluation.release.name_place]))
        advice = "A release's name has at most 53 characters: lower-case letters, digits, dots and hyphens."
        yield Diagnosis(context.fault.message, certain=True, places=places, paths=[], advice=advice)
    elif context.settings:
        yield Diagnosis(context.fault.message, certain=True)
    else:
        members = evaluation.chart.yaml("Chart.yaml").members()
        named = [members[each.key] for each in said if isinstance(each, ChartMetadata) and each.key in members][:1]
        places = [place_at(evaluation.chart.file("Chart.yaml"), key.start, node.end, "template") for key, node in named]
        culprit: Culprit = "kubernetes" if ChartMetadata("kubeVersion") in said else "chart"
        yield Diagnosis(context.fault.message, certain=True, culprit=culprit, places=places)


RULE = Rule(
    explain,
    Example(
        "replicaCount: 2\n",
        chart={"Chart.yaml": 'apiVersion: v2\nname: sample\nversion: 1.0.0\nkubeVersion: "<1.25.0"\n'},
    ),
    owns=("helm-refusal",),
)
