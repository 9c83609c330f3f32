"""A null deletes defaults that the chart needs.

A key with nothing after its colon is null, and null removes the chart's default with all that is inside it. This
happens when every line under a key is commented out, or is not indented far enough.
"""

from collections.abc import Iterator

from playground.common.values import MISSING, is_within, overlaps, value_at
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.counterfactual import differs_without
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.patches import line_span, offset_of_line
from playground.diagnosis.phrases import key
from playground.diagnosis.relocation import relocation
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.diagnosis.written_keys import may_own_key_below, slid_out_of
from playground.evaluate import Evaluation
from playground.inputs.release import Put, Remove, Rename, Setting
from playground.render.defaults import default_places, default_values
from playground.report import Edit


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    renderer = evaluation.renderer
    for setting in _nulls(evaluation):
        default = value_at(default_values(evaluation.chart), setting.path)
        is_accident = not setting.written and not setting.assigned and isinstance(default, dict) and default
        if is_accident and differs_without(renderer, [setting.path]):
            yield value_fault("null-deletes-default", _message(setting), setting.path)
    for setting in _wiping(evaluation):
        message = f"{key(setting.path)} has nothing under it, so it is null, which deletes what an earlier file sets."
        yield value_fault("null-deletes-default", message, setting.path)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    for setting in (each for each in _wiping(context.evaluation) if each.path in context.fault.paths):
        own = (each for each in context.evaluation.request.inputs if each.name == setting.place.file)
        edits = (
            Edit(each.name, *line_span(each.text, offset_of_line(each.text, setting.place.line)), "") for each in own
        )
        candidates = [Candidate(f"Remove the empty {key(setting.path)}", edits=(edit,)) for edit in edits]
        yield Diagnosis(context.fault.message, "Only leaving the key out keeps the earlier values.", candidates, True)
    read = context.read_by(context.uses[:1]) if context.fault.failure else []
    for setting in _nulls(context.evaluation):
        if not any(overlaps(setting.path, path) for path in [*read, *context.paths]):
            continue
        defaults = list(default_places(context.evaluation.chart, setting.path, "deleted"))[:1]
        explanation = "Null, or nothing after the colon, removes a default. Only leaving the key out keeps it."
        places = [setting.place, *defaults]
        advice = f"Remove {key(setting.path)} to keep the default, or indent the keys that belong under it."
        candidates = list(_candidates(context, setting))
        yield Diagnosis(_message(setting), explanation, candidates, True, places=places, advice=advice)


def _candidates(context: DiagnosisContext, setting: Setting) -> Iterator[Candidate]:
    path, default = setting.path, context.default(setting.path)
    if not setting.written:
        # The key below it may be its own, and not indented. If it fits at both levels, only the user can tell.
        if stray := slid_out_of(context.evaluation, path):
            yield relocation(Rename(stray, (*path, stray[-1])))
        elif not may_own_key_below(context.evaluation, path):
            yield Candidate(f"Remove the empty {key(path)}", (Remove(path),))
        return
    # A null that was spelt out asks for the thing to be gone, so the default may not simply come back.
    if isinstance(default, dict):
        if switch := next((name for name in ("enabled", "create") if isinstance(default.get(name), bool)), None):
            yield Candidate(f"Switch {key(path)} off instead", (Put(path, {switch: False}),))
        emptied = dict.fromkeys(default)
        yield Candidate(f"Delete the keys inside {key(path)} instead", (Put(path, emptied),))
    elif isinstance(default, list | str):
        yield Candidate(f"Make {key(path)} empty instead", (Put(path, type(default)()),))


def _nulls(evaluation: Evaluation) -> list[Setting]:
    defaults = default_values(evaluation.chart)
    nulls = (setting for setting in evaluation.choices if setting.value is None)
    return [each for each in nulls if value_at(defaults, each.path) not in (MISSING, None)]


def _wiping(evaluation: Evaluation) -> list[Setting]:
    """Bare keys in one values file, with a map under the same key in an earlier one."""
    release = evaluation.release
    bare = [each for each in release.settings if each.value is None and not each.written and release.syntax == "values"]
    lost = [each.loser for each in release.overridden if each.cause == "later"]
    return [
        setting
        for setting in bare
        if any(is_within(each.path[:-1], setting.path) and each.place.file != setting.place.file for each in lost)
    ]


def _message(setting: Setting) -> str:
    how = "is null" if setting.written else "has nothing under it, so it is null"
    return f"{key(setting.path)} {how}, which deletes the chart's default."


RULE = Rule(
    explain,
    Example("image:\n  # tag: v2\nreplicaCount: 2\n"),
    owns=("null-deletes-default",),
    explains=("template-error", "schema", "invalid", "type", "broken-yaml", "helm-refusal"),
    detect=detect,
)
