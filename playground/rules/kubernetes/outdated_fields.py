"""The template has the new `apiVersion`, but the fields of the old one.

An Ingress in `networking.k8s.io/v1` needs `pathType` and `service.name`, an autoscaler in `autoscaling/v2` a `target`,
and a workload in `apps/v1` a `selector`.
"""

from collections.abc import Iterator

from playground.common.text import place_at
from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.migrations import migrations
from playground.diagnosis.rule import Diagnosis, Example, Rule

FIELDS = {"backend", "pathType", "target", "targetAverageUtilization", "targetAverageValue", "selector"}


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    chart, violation = context.evaluation.chart, context.fault.violations[0]
    document = violation.document
    if document and FIELDS & set(violation.field):
        candidate = patches.together(f"write the fields of {document.api_version}", migrations(chart, document))
        if candidate.edits:
            file = chart.file(candidate.edits[0].file.partition("/")[2])
            name = context.evaluation.objects.name_of(document)
            yield Diagnosis(
                f"The template gives {name} the fields of an older API version.",
                f"This is a bug in the chart: {document.api_version} changed them. {context.fault.message}",
                [candidate],
                culprit="chart",
                places=[
                    place_at(file, each.start, each.end, "template")
                    for each in candidate.edits
                    if each.end > each.start
                ],
            )


RULE = Rule(
    explain,
    Example(
        "replicaCount: 2\n",
        chart={
            "templates/ingress.yaml": "apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata:\n  name: app\nspec:\n"
            "  rules:\n    - http:\n        paths:\n          - path: /\n            backend:\n"
            "              serviceName: app\n              servicePort: 80\n"
        },
    ),
    explains=("invalid", "unknown-field"),
)
