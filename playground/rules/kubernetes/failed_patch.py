"""A kustomize patch cannot be applied to the chart's output, or makes something of it that Kubernetes refuses.

Flux's `postRenderers`, and the patches of a kustomization with `helmCharts`, run after Helm. A path that a JSON patch
names must exist, which often ends when the chart or its values change.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace

from playground.common.values import MISSING, same, value_at
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import refusals
from playground.diagnosis.rule import Diagnosis, Example, Rule
from playground.render import post_render
from playground.render.helm import Render
from playground.report import Place


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    fault, error = context.fault, context.evaluation.render.error
    if not context.evaluation.release.post_renderers:
        return
    if post_render.is_refusal(error):
        reason = " ".join(error.partition(": ")[2].rpartition("': ")[2].split())
        place = _first_step(context, lambda render: bool(render.error))
        message = f"kustomize fails on the chart's output: {reason}"
        steps = context.evaluation.release.post_renderers
        whole = next((each for each in steps if place and replace(place, label="") == each.place), None)
        # Where no one patch fails, the chart's output may be at fault, and so the values behind it.
        found = Diagnosis(message, certain=True, places=[place] if place and not whole else [], paths=[])
        if whole:
            found = replace(found, paths=None) if context.settings else replace(found, places=[whole.place])
        if whole and whole.is_partial and "already defined" not in error:
            why = "It was built without the other charts, and without the files that were not given."
            found = replace(found, explanation=why, severity="info", unchecked=True, culprit="playground")
        yield found
    elif (violation := next(iter(fault.violations), None)) and (document := violation.document):
        refused = value_at(document.data, violation.field)

        def has_it(render: Render) -> bool:
            alike = (each for each in render.documents if (each.source, each.kind) == (document.source, document.kind))
            found = (value_at(each.data, violation.field) for each in alike)
            return any(each is refused if refused is MISSING else same(each, refused) for each in found)

        # Where the field holds more than the patch wrote, only the verdict without it tells whose fault it is.
        if violation.field and (place := _first_step(context, has_it)) and _is_gone_without_patches(context):
            explanation = "The chart's own output is accepted here: kustomize changes it afterwards."
            yield Diagnosis(fault.message, explanation, certain=True, places=[place], paths=[])


def _first_step(context: DiagnosisContext, shows: Callable[[Render], bool]) -> Place | None:
    """The patch after which the output first shows it; None if Helm's own does."""
    renderer = context.evaluation.renderer
    render = replace(renderer, overlays=()).actual
    if shows(render):
        return None
    for step in context.evaluation.release.post_renderers:
        if shows(after := post_render.post_rendered(render, [step.up_to(None)])):
            counts = range(len(step.patches) + 1)
            count = bisect_left(counts, True, key=lambda n: shows(post_render.post_rendered(render, [step.up_to(n)])))
            return replace(step.patches[count - 1] if 0 < count < len(counts) else step.place, label="patched here")
        render = after
    return None


def _is_gone_without_patches(context: DiagnosisContext) -> bool:
    evaluation = context.evaluation
    unpatched = replace(evaluation, release=replace(evaluation.release, post_renderers=()))
    return not any(context.fault.symptoms[0] in each.symptoms for each in refusals(unpatched))


RULE = Rule(
    explain,
    Example(
        """\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: demo}
spec:
  postRenderers:
    - kustomize:
        patches:
          - target: {kind: Deployment}
            patch: |
              - {op: add, path: /spec/template/spec/volumes/-, value: {name: cache}}
""",
        name="release.yaml",
    ),
    explains=("helm-refusal", "invalid", "unknown-field", "type"),
)
