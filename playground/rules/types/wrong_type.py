"""A value has the wrong type: a boolean or number where text is needed, or the reverse.

YAML makes `true` and `8080` a boolean and a number unless they are quoted. `--set` and Terraform's `set` guess in the
same way, and there quotes change nothing: the value needs `--set-string`, or `type = "string"`.
"""

from collections.abc import Iterator
from typing import Any

from playground.common.values import KeyPath, dotted, value_at
from playground.diagnosis import patches
from playground.diagnosis.complaints import WrongArgument
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import key, keys, kind_of, literal
from playground.diagnosis.relocation import CAMEL_CASE, outer_namesake
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.diagnosis.shapes import retyped
from playground.inputs.release import Put, Setting

TYPES: dict[str, Any] = {"string": str, "boolean": bool, "integer": int, "number": int | float}
CONVERSIONS = {"string": "toString", "int": "int", "int64": "int64", "float64": "float64"}
MOST_TRIED = 3


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    fault = context.fault
    expected = TYPES.get(fault.violations[0].expected, ()) if fault.kind == "type" else object
    if fault.kind == "type" and not fault.violations[0].expected:
        expected = object
    own = (each for each in context.settings if not _has_slid_in(context, each.path))
    others = {each: value for each in own for value in retyped(each) if isinstance(value, expected)}
    # One value may feed several objects, and several values the same wrong field of each.
    groups = [list(others)] if fault.violations else [[setting] for setting in others][:MOST_TRIED]
    for settings in filter(None, groups) if _is_about_type(context) else ():
        paths, first = [setting.path for setting in settings], settings[0]
        value_edits = tuple(Put(setting.path, others[setting]) for setting in settings)
        candidates = [
            Candidate(f"Make {keys(paths)} {kind_of(others[first])}", value_edits),
            *_conversions(context),
        ]
        argument = fault.says(WrongArgument)
        if fault.failure and argument and argument.expected.startswith("int") and type(first.value) is int:
            why = "Helm holds every number from a values file as a float, which no way of writing it can change."
            message = f"The template treats {key(first.path)} as an integer without converting it."
            yield Diagnosis(message, why, candidates[1:], culprit="chart", paths=paths)
        message = f"{key(first.path)} is {kind_of(first.value)}, but {_needer(context)} needs {kind_of(others[first])}."
        yield Diagnosis(message, _why(first), candidates, certain=fault.kind == "type", paths=paths)
    if fault.kind == "type":
        yield _unexplained(context)


def _has_slid_in(context: DiagnosisContext, path: KeyPath) -> bool:
    """An entry in camel case that is also the chart's key beside the map is not meant as an entry."""
    return bool(CAMEL_CASE.fullmatch(str(path[-1])) and outer_namesake(context, path))


def _is_about_type(context: DiagnosisContext) -> bool:
    return len(context.settings) == 1 if context.fault.kind == "invalid" else context.fault.may_be_about_type


def _needer(context: DiagnosisContext) -> str:
    if violation := next(iter(context.fault.violations), None):
        assert violation.document
        return f"`{dotted(violation.field)}` of {context.evaluation.objects.name_of(violation.document)}"
    return "the template" if context.fault.failure else "the chart's schema"


def _why(setting: Setting) -> str:
    if isinstance(setting.value, str):
        return f"Quotes, --set-string and a string type all make {literal(setting.value)} text, whatever it looks like."
    if setting.assigned:
        return (
            f"A set value is typed by its look, so {setting.written} becomes {kind_of(setting.value)}. Quotes in HCL, "
            "YAML or a shell are gone before Helm sees it."
        )
    return f"Without quotes, YAML reads {setting.written} as {kind_of(setting.value)}."


def _conversions(context: DiagnosisContext) -> Iterator[Candidate]:
    failure, argument = context.fault.failure, context.fault.says(WrongArgument)
    if not (failure and failure.stack and argument):
        return
    use = failure.stack[0]
    for expression in use.names if (function := CONVERSIONS.get(argument.expected)) else ():
        body = patches.converted(use.token, expression, function or "")
        yield patches.patch(f"convert the value with `{function}`", use.token, body)


def _unexplained(context: DiagnosisContext) -> Diagnosis:
    violation = context.fault.violations[0]
    assert violation.document
    found = kind_of(value_at(violation.document.data, violation.field))
    wanted = f"of type {violation.expected}" if violation.expected else "of another type"
    own = context.counterparts[:1]
    return Diagnosis(
        f"{keys(own)} is {found}, but {_needer(context)} must be {wanted}."
        if own
        else f"{_needer(context)} is {found}, but must be {wanted}.",
        "Kubernetes converts nothing: each field takes exactly one type.",
        certain=True,
        culprit="input" if context.settings else "chart",
        paths=context.counterparts or None,
        advice=f"Give this field a value {wanted}.",
    )


RULE = Rule(
    explain,
    Example("extraEnv:\n  - name: PORT\n    value: 8080\n"),
    owns=("type",),
    explains=("schema", "template-error", "invalid"),
)
