"""Fits each stand-in to the field that it lands in, so that it is never a fault and hides none."""

from collections.abc import Iterator
from dataclasses import replace

from playground.common.helm_values import as_json
from playground.common.values import MISSING, value_at
from playground.diagnosis.complaints import AdditionalProperty, BadFormat, Format, NotAChoice
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, refusals
from playground.evaluate import Evaluation
from playground.inputs.draft import FittedRequest, label_of
from playground.inputs.release import Setting
from playground.inputs.values.placeholders import default_of
from playground.render.defaults import default_values
from playground.report import Assumption

BY_FORMAT: dict[Format, str] = {
    "quantity": "1Gi",
    "absolute-path": "/example",
    "cidr": "10.0.0.0/24",
    "ip": "10.0.0.1",
    "base64": "ZXhhbXBsZQ==",
    "duration": "30s",
    "schedule": "0 * * * *",
}
BY_TYPE = {"integer": "1", "number": "1", "boolean": "true", "array": "[]", "object": "{}"}
# Where nothing says what is needed. Large and small, since a value may have to stay above or below a neighbour.
ANY_FIELD = ("1", "30080", "true", "1m", "64Gi", "example.com", "1.0.0", "30s", "/example", "10.0.0.1", "24")
MOST_ROUNDS = 20


def with_fitted_stand_ins(evaluation: Evaluation) -> Evaluation:
    """Each round gives every stand-in that is refused its next likely value, and costs one render."""
    if (
        not any(each.stand_in for each in evaluation.release.settings)
        or evaluation.input_errors
        or not evaluation.has_chart
    ):
        return evaluation
    request = FittedRequest(**vars(evaluation.request))
    tried: dict[str, list[str]] = {}
    before = evaluation.edited_from
    given_up = {symptom for fault in refusals(before) for symptom in fault.symptoms} if before else set()
    for _ in range(MOST_ROUNDS):
        guesses: dict[str, str] = {}
        for fault in (fault for fault in refusals(evaluation) if fault.severity != "info"):
            if given_up.issuperset(fault.symptoms):
                continue
            context = DiagnosisContext(evaluation, fault)
            for setting, stand_in in (pair for pair in _blamed(context) if pair[1].stand_in not in guesses):
                past = tried.setdefault(stand_in.stand_in, [stand_in.value])
                untried = (each for each in _likely_values(context, setting, stand_in) if each not in past)
                past.append(next(untried, past[0]))  # where nothing fits, the first guess is as good as any
                guesses[stand_in.stand_in] = past[-1]
        fitted = replace(request, guesses=request.guesses | guesses)
        if fitted == request or (again := evaluation.run.evaluate(fitted)).input_errors:
            break
        request, evaluation = fitted, again
    return evaluation


def blamed_stand_ins(context: DiagnosisContext) -> list[Setting]:
    """The settings whose stand-in, and not their key or shape, is what the fault is about."""
    return [setting for setting, _ in _blamed(context)]


def _blamed(context: DiagnosisContext) -> Iterator[tuple[Setting, Assumption]]:
    evaluation = context.evaluation
    if not any(each.stand_in for each in evaluation.release.settings) or not _is_about_a_value(context.fault):
        return
    guessed = [each for each in evaluation.release.assumptions if each.stand_in and each.value]
    # The default in `${NAME:-default}` is the user's own.
    guessed = [
        each
        for each in guessed
        if each.stand_in not in evaluation.request.stand_ins and default_of(each.stand_in) is None
    ]
    if not context.involves([each.path for each in evaluation.release.settings if each.stand_in]):
        return
    own = [setting for setting in context.settings if setting.value is not True or setting.stand_in]
    if not context.fault.violations and not all(setting.stand_in for setting in own):
        return
    for setting in (setting for setting in own if setting.stand_in and _is_whole_value(context, setting)):
        inside = [each for each in guessed if each.value in setting.written or each.value in map(str, setting.path)]
        # Two variables may have the same stand-in.
        named = [each for each in inside if each.stand_in in setting.place.snippet]
        yield from ((setting, each) for each in (named or inside)[:1])


def _is_about_a_value(fault: Fault) -> bool:
    if fault.violations:
        violation = fault.violations[0]
        value = value_at(violation.document.data, violation.field) if violation.document else MISSING
        return (
            fault.kind in ("type", "invalid")
            and value is not MISSING
            and (violation.joint or not isinstance(value, list | dict) or fault.kind == "invalid")
        )
    return fault.kind in ("schema", "template-error") and not fault.says(AdditionalProperty)


def _is_whole_value(context: DiagnosisContext, setting: Setting) -> bool:
    """A fault in a map or a list around the setting is about that map's shape."""
    return bool(context.fault.violations) or setting.path in context.paths


def _likely_values(context: DiagnosisContext, setting: Setting, stand_in: Assumption) -> Iterator[str]:
    fault = context.fault
    yield from (
        BY_FORMAT[each.expected]
        for each in fault.complaints
        if isinstance(each, BadFormat) and each.expected in BY_FORMAT
    )
    default = value_at(default_values(context.evaluation.chart), setting.path)
    if setting.written == stand_in.value and default not in (MISSING, None, ""):
        yield default if isinstance(default, str) else as_json(default)
    if allowed := fault.says(NotAChoice):
        yield from allowed.choices[:2]
    if fault.violations and (typed := BY_TYPE.get(fault.violations[0].expected)):
        yield typed
    yield f"example-{label_of(stand_in.stand_in)}"
    yield from ANY_FIELD
