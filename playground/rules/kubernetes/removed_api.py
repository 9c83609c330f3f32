"""An object uses an API version that this Kubernetes no longer serves, or soon will not.

The chart is older than the cluster. A newer version of the chart usually mends it. Some kinds only need the new
`apiVersion`; others, such as Ingress, changed their fields too.
"""

from collections.abc import Iterator

from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.migrations import migrations
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.inputs.release import Put
from playground.manifests.kube_object import group_of


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    violation = context.fault.violations[0]
    assert violation.document
    old, kind, cluster = violation.document.api_version, violation.document.kind, context.evaluation.cluster
    judge = f"Kubernetes {cluster.version}" if cluster.is_built_in(group_of(old)) else "its CustomResourceDefinition"
    state = "is deprecated in" if violation.kind == "deprecated" else "is not served by"
    served = f"It is now in {' or '.join(violation.alternatives)}." if violation.alternatives else ""
    fed = [path for paths in context.source_values.values() for path in paths]
    if not context.evaluation.renderer.target.exact_apis:
        yield from _misled(context, old, kind)
    yield Diagnosis(
        f"{kind} in {old} {state} {judge}.",
        served or "No other version of this API takes its place.",
        [candidate for new in violation.alternatives[:2] for candidate in _candidates(context, old, new)],
        certain=True,
        culprit="input" if any(context.evaluation.settings_under(path) for path in fed) else "chart",
        places=list(context.template_places())[:3],
        paths=fed,
        advice="Move to a newer version of the chart" + ("." if served else ", or switch this object off."),
    )


def _misled(context: DiagnosisContext, old: str, kind: str) -> Iterator[Diagnosis]:
    outline = context.evaluation.renderer.outline
    uses = outline.with_callees(origin.use for origin in context.origins_of(context.lines[:1]))
    for use in dict.fromkeys(guard for each in uses for guard in each.guards):
        if "APIVersions.Has" in use.token.body and f'"{old}"' in use.token.words:
            body = use.token.body.replace(f'"{old}"', f'"{old}/{kind}"')
            yield Diagnosis(
                f"Under Argo CD the chart takes {old} for served, and so uses it for {kind}.",
                "Argo CD only adds to Helm's built-in list of APIs, which still has removed groups, but no kinds.",
                [patches.patch("ask for the kind as well as the group", use.token, body)],
                culprit="deployer",
                places=[outline.place(use, "true under Argo CD")],
            )


def _candidates(context: DiagnosisContext, old: str, new: str) -> Iterator[Candidate]:
    fed = dict.fromkeys(path for paths in context.source_values.values() for path in paths)
    if value_edits := tuple(Put(path, new) for path in fed if context.evaluation.renderer.leaves.get(path) == old):
        yield Candidate(f"Use {new}", value_edits)
    versions = [
        patches.splice("", origin.use.token.file, start, start + len(old), new)
        for origin in context.origins_of(context.lines)
        if (start := patches.offset_of(origin, old)) is not None
    ]
    fields = [part for document in context.fault.documents for part in migrations(context.evaluation.chart, document)]
    if versions:
        yield patches.together(f"use {new}", versions)
    if versions and fields:
        yield patches.together(f"use {new} and its fields", [*versions, *fields])


RULE = Rule(
    explain,
    Example(
        "replicaCount: 2\n",
        chart={
            "templates/budget.yaml": "apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata:\n  name: app\n"
            "spec:\n  maxUnavailable: 1\n  selector:\n    matchLabels:\n      app: {{ .Release.Name }}\n"
        },
    ),
    owns=("removed-api", "deprecated"),
)
