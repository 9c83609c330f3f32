"""What `--reuse-values` does to an upgrade: the installed release's merged values replace the chart's values.yaml."""

from collections.abc import Iterator
from dataclasses import replace

from playground.charts.chart import Chart
from playground.common.helm_values import as_document
from playground.common.values import MISSING, KeyPath, leaves, merged, same, up_to_list, value_at
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, refusals
from playground.diagnosis.phrases import keys
from playground.diagnosis.rule import Candidate, Diagnosis
from playground.evaluate import NO_DEFAULTS, Evaluation
from playground.render.defaults import default_values

SYMPTOMS = (("reused-defaults",),)


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    if not (upgrades := _with_old_and_new_defaults(evaluation)):
        return
    old, new = upgrades
    if refused := _only_refusal_of(old, new):
        message = f"The upgrade keeps the installed chart's defaults, and fails with them. {refused.message}"
        yield Fault("reused-defaults", "error", message, SYMPTOMS, tool_message=refused.tool_message)
    elif (kept := _differing_defaults(old, new)) and not new.renderer.same_output(old.render):
        message = f"The upgrade keeps the installed chart's default for {keys(kept)}."
        yield Fault("reused-defaults", "info", message, SYMPTOMS)


def diagnosis(context: DiagnosisContext) -> Diagnosis:
    reuse, upgrades = context.evaluation.release.reuse, _with_old_and_new_defaults(context.evaluation)
    assert reuse and upgrades
    refused = _only_refusal_of(*upgrades)
    templates = list(DiagnosisContext(upgrades[0], refused).template_places())[:2] if refused else []
    return Diagnosis(
        context.fault.message,
        "Reusing values takes the installed chart's values.yaml along. The diff shows the new chart's defaults.",
        [Candidate(repair.title, edits=repair.edits) for repair in reuse.repairs],
        certain=True,
        places=[reuse.place, *templates],
        paths=[],
        advice="Pass all of your values with each upgrade, and reuse none.",
    )


def _with_old_and_new_defaults(evaluation: Evaluation) -> tuple[Evaluation, Evaluation] | None:
    """The upgrade as `--reuse-values` makes it, and as `--reset-then-reuse-values` does."""
    installed = evaluation.installed if evaluation.release.reuse else None
    if not installed or not installed.has_chart or installed.input_errors:
        return None
    request = evaluation.request
    others = [file for file in request.chart_files if file.name != NO_DEFAULTS.name]

    def with_defaults_of(chart: Chart) -> Evaluation:
        text = as_document(merged(default_values(chart), installed.release.values))
        return replace(evaluation, request=replace(request, chart_files=(*others, replace(NO_DEFAULTS, text=text))))

    return with_defaults_of(installed.chart), with_defaults_of(evaluation.chart)


def _only_refusal_of(old: Evaluation, new: Evaluation) -> Fault | None:
    shared = {symptom for fault in refusals(new) for symptom in fault.symptoms}
    errors = (fault for fault in refusals(old) if fault.severity == "error")
    return next((fault for fault in errors if not shared.issuperset(fault.symptoms)), None)


def _differing_defaults(old: Evaluation, new: Evaluation) -> list[KeyPath]:
    kept = default_values(old.chart)
    lost = (path for path, value in leaves(default_values(new.chart)) if not same(value, value_at(kept, path)))
    return [path for path in dict.fromkeys(map(up_to_list, lost)) if value_at(new.release.values, path) is MISSING]
