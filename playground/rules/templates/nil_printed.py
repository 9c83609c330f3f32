"""A value is missing, and the template prints Go's word for that: `<nil>` or `%!s(<nil>)`.

The chart does not insist on the value, so it deploys with this text in its place.
"""

from collections.abc import Iterator

from playground.common.values import MISSING, KeyPath, value_at
from playground.diagnosis.advice import to_set
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.phrases import keys
from playground.diagnosis.rule import Diagnosis, Example, Rule, config_map
from playground.diagnosis.template_entries import block_of_line, guarded, place_of
from playground.evaluate import Evaluation
from playground.render.templates.reads import ANY

NIL = "<nil>"
MOST_LINES = 20


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    lines = [
        (document, number)
        for document in evaluation.render.documents
        if NIL in document.text and document.kind != "CustomResourceDefinition"
        for number, line in enumerate(document.lines, 1)
        if NIL in line and not line.lstrip().startswith("#")
    ]
    for line in lines[:MOST_LINES]:
        context = DiagnosisContext(evaluation, value_fault("nil-printed", "", lines=(line,)))
        # What the chart prints so with its own defaults is not the user's doing.
        if (missing := _missing(context)) and (context.triggers or any(map(evaluation.settings_under, missing))):
            yield value_fault("nil-printed", _message(missing), *missing, lines=(line,))


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    yield from _left_out(context) if context.fault.violations else ()
    if missing := _missing(context):
        yield Diagnosis(
            _message(missing),
            "The template does not check that the value is there.",
            certain=True,
            paths=[*missing, *(setting.path for setting in context.triggers)],
            advice=to_set(context, missing),
        )


def _left_out(context: DiagnosisContext) -> Iterator[Diagnosis]:
    """A field that is refused for being empty, and that Kubernetes can do without."""
    for line in context.lines[:1]:
        actions = [each for each in context.origins_of([line]) if each.use.token.prints]
        if len(actions) != 1 or actions[0].piece.printed.strip("\"'") not in (NIL, ""):
            continue
        names, block = list(actions[0].use.names), block_of_line(context, line)
        if block and len(names) == 1 and len(block.span) == 1:
            yield Diagnosis(
                f"The template prints `{names[0]}` even where it has no value.",
                f"This is a bug in the chart: the field is optional. {context.fault.message}",
                [guarded("write the field only if it has a value", block, names[0])],
                culprit="chart",
                places=[place_of(context, block, "no condition")],
            )


def _missing(context: DiagnosisContext) -> list[KeyPath]:
    uses = [origin.use for origin in context.actions if NIL in origin.piece.text]
    named = [context.scope.from_top(each) for use in uses for each in sorted(use.reads) if each and ANY not in each]
    return [
        path for path in dict.fromkeys(named) if value_at(context.evaluation.renderer.merged, path) in (MISSING, None)
    ]


def _message(missing: list[KeyPath]) -> str:
    return f"{keys(missing)} has no value, and comes out as `{NIL}`."


RULE = Rule(
    explain,
    Example(
        "database: true\n",
        chart=config_map("  {{- if .Values.database }}", '  url: {{ printf "db://%s" .Values.host }}', "  {{- end }}"),
    ),
    owns=("nil-printed",),
    explains=("invalid",),
    detect=detect,
)
