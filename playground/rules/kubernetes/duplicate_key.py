"""A rendered object has the same key twice.

The template writes a key, and a map of yours adds it again. Helm and Argo CD keep the last one in silence; Flux refuses
the release. Usually the chart has a value of its own for that key, and your wish belongs there.
"""

from collections.abc import Iterator
from dataclasses import replace

from playground.diagnosis import repeats
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import refusals
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Diagnosis, Example, Rule


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    if context.fault.kind == "duplicate-key":
        yield _diagnosis(context)
        return
    refused = context.fault.violations[0]
    for fault in refusals(context.evaluation):
        if any(each.document is refused.document and each.field[:-1] == refused.field for each in fault.violations):
            inner = DiagnosisContext(context.evaluation, fault)
            if fault.kind == "duplicate-key" and (diagnosis := _diagnosis(inner)).paths:
                why = f"The last one counts, and so the object is refused. {context.fault.message}"
                places = [*inner.places_of(diagnosis.paths[0]), *inner.template_places()]
                yield replace(diagnosis, explanation=why, places=places[:4], severity=None)


def _diagnosis(context: DiagnosisContext) -> Diagnosis:
    found, fault = repeats.repeats(context), context.fault
    names = [context.evaluation.objects.name_of(document) for document in fault.documents]
    where = names[0] + (f" and {len(names) - 1} more" if names[1:] else "")
    others = [repeat.other_path for repeat in found[:1] if repeat.other_path]
    first = f"from your {key(others[0][:-1])}" if others else "by the template"
    source = f": once {first}, and once from your {key(found[0].path[:-1])}" if found else ""
    return Diagnosis(
        f"`{fault.violations[0].field[-1]}` is written twice in {where}{source}.",
        "Flux refuses a repeated key. Helm, Terraform and Argo CD keep the last one and say nothing.",
        list(repeats.candidates(context, found)),
        certain=True,
        culprit="input" if found else "chart",
        paths=[*(repeat.path for repeat in found), *others],
        advice="Use another key, or the chart's own value for this one." if found else "",
        severity=repeats.severity(context, found),
    )


RULE = Rule(
    explain,
    Example("podLabels:\n  log-level: debug\n", deployer="flux"),
    owns=("duplicate-key",),
    explains=("invalid",),
)
