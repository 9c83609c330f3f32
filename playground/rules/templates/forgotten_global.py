"""A global value reaches most of the chart's components, and one template forgets it.

The chart's values.yaml says that the component's own key falls back to the global one, and the template reads only its
own.
"""

from collections.abc import Iterator

from playground.common.values import KeyPath, dotted, up_to_list
from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.counterfactual import differs_patched
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.manuals import description
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map
from playground.evaluate import Evaluation
from playground.render.templates.reads import Use


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    shared = (up_to_list(each.path)[:2] for each in evaluation.choices if each.path[0] == "global" and each.value)
    for path in dict.fromkeys(shared):
        if forgetting := list(_forgetting(evaluation, path)):
            message = f"{key(path)} does not reach {key(forgetting[0][0][:-1])}, as the chart says that it does."
            yield value_fault("forgotten-global", message, path)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    path, outline = context.fault.paths[0], context.evaluation.renderer.outline
    found = list(_forgetting(context.evaluation, path))
    yield Diagnosis(
        context.fault.message,
        "This is a bug in the chart: the template reads only the component's own key.",
        [patches.together(f"fall back to {key(path)}", (candidate for _, _, candidate in found))],
        certain=True,
        culprit="chart",
        places=[*(outline.place(use, "no fallback") for _, use, _ in found[:3]), *context.places_of(path)[:1]],
        advice=f"Until the chart is mended, repeat the value in {key(found[0][0])}.",
    )


def _forgetting(evaluation: Evaluation, shared: KeyPath) -> Iterator[tuple[KeyPath, Use, Candidate]]:
    outline = evaluation.renderer.outline
    aware = {use.token.file for _, use in outline.readers.get(shared, ())}
    for own in (each for each in outline.readers if aware and each[-1:] == shared[-1:] and each != shared):
        for _, use in outline.readers[own]:
            is_plain = use.token.words == ["with", *use.names] and use.token.file not in aware and not use.define
            if is_plain and dotted(shared) in description(outline.chart, own):
                candidate = patches.patch("", use.token, f"{use.token.body} | default $.Values.{dotted(shared)}")
                yield from [(own, use, candidate)] if differs_patched(evaluation.renderer, candidate) else ()


RULE = Rule(
    explain,
    Example(
        "global:\n  zone: north\n",
        chart=config_map("  zone: {{ .Values.global.zone | quote }}")
        | {
            "values.yaml": 'global:\n  zone: ""\ncache:\n  # Defaults to global.zone.\n  zone: ""\n',
            "templates/deployment.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: cache\n"
            "{{- with .Values.cache.zone }}\ndata:\n  zone: {{ . }}\n{{- end }}\n",
            "templates/service.yaml": "",
        },
    ),
    owns=("forgotten-global",),
    detect=detect,
)
