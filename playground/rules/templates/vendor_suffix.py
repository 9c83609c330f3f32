"""A version constraint does not allow for the suffix in your cluster's version.

EKS and GKE report versions such as `v1.31.2-eks-7f9249a`. To SemVer that is a pre-release, which meets no constraint
unless the constraint names one too. So `>=1.25.0` has to be `>=1.25.0-0`, in `kubeVersion` and in `semverCompare`.
"""

import re
from collections.abc import Iterator

from playground.common.text import place_at
from playground.diagnosis import patches
from playground.diagnosis.complaints import ChartMetadata
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.render.subcharts import file_of
from playground.report import Place

TITLE = "add `-0` to the constraint"
BARE_VERSION = re.compile(r"(?<![\w.-])v?\d+(?:\.\d+){1,2}(?![\w.-])")
COMPARISON = re.compile(r'semverCompare\s+"[^"]*"')


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    version = context.evaluation.renderer.target.kube_version
    if "-" not in version:
        return
    mended = dict(_in_metadata(context) if context.fault.kind == "helm-refusal" else _in_templates(context))
    if mended:
        yield Diagnosis(
            f"The chart takes Kubernetes {version} for a pre-release, which meets none of its version constraints.",
            f"To SemVer, all after a hyphen marks a pre-release. {context.fault.message}",
            [patches.together(TITLE, mended.values())],
            culprit="chart",
            places=list(mended)[:3],
            paths=[],
        )


def _in_metadata(context: DiagnosisContext) -> Iterator[tuple[Place, Candidate]]:
    chart = context.evaluation.chart
    if ChartMetadata("kubeVersion") in context.fault.complaints and (
        member := chart.yaml("Chart.yaml").members().get("kubeVersion")
    ):
        file, (key, node) = chart.file("Chart.yaml"), member
        text = _with_prereleases(file.text[node.start : node.end])
        place = place_at(file, key.start, node.end, "template", "the constraint")
        yield place, patches.splice(TITLE, "Chart.yaml", node.start, node.end, text)


def _in_templates(context: DiagnosisContext) -> Iterator[tuple[Place, Candidate]]:
    outline, failure = context.evaluation.renderer.outline, context.fault.failure
    files = [use.token.file for use in failure.stack] if failure else []
    files += [file_of(outline.chart, document.source) for document in context.fault.documents]
    own = [use for file in dict.fromkeys(files) if file in outline.templates for use in outline.templates[file].uses]
    for use in dict.fromkeys(outline.with_callees(own)):
        body = COMPARISON.sub(lambda match: _with_prereleases(match[0]), use.token.body)
        if body != use.token.body and "kube" in body.lower():
            yield outline.place(use, "the constraint"), patches.patch(TITLE, use.token, body)


def _with_prereleases(constraint: str) -> str:
    return BARE_VERSION.sub(r"\g<0>-0", constraint)


RULE = Rule(
    explain,
    Example(
        "replicaCount: 2\n",
        chart={"Chart.yaml": 'apiVersion: v2\nname: sample\nversion: 1.0.0\nkubeVersion: ">=1.25.0"\n'},
        kube_version="1.34.1-eks-113cf36",
    ),
    explains=("helm-refusal", "template-error", "removed-api", "unknown-field", "invalid"),
)
