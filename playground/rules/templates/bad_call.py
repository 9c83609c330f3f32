"""A template calls a function with the wrong arguments.

Go checks this only when the action runs, so the mistake waits in a branch until some value leads there: an argument too
many or too few, a call without its parentheses, a comparison without its `eq`, or a text where a boolean is due.
"""

from collections.abc import Iterator

from playground.diagnosis import patches
from playground.diagnosis.complaints import ArgumentCount, NotAFunction, WrongArgument
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map
from playground.render.templates.parser import Command, Token


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    failure = context.fault.failure
    for use in failure.stack[:1] if failure and not failure.raised else ():
        for command in use.token.commands:
            for candidate in _candidates(context.fault, use.token, command):
                yield Diagnosis(
                    f"The template's `{use.token.body[command.start : command.end][:80]}` cannot be evaluated.",
                    f"This is a bug in the chart. {context.fault.message}",
                    [candidate],
                    culprit="chart",
                    places=[context.evaluation.renderer.outline.place(use, "fails here")],
                )


def _candidates(fault: Fault, token: Token, command: Command) -> Iterator[Candidate]:
    def patch(title: str, start: int, end: int, text: str) -> Candidate:
        return patches.patch(title, token, token.replaced(start, end, text))

    operands, count = command.operands, fault.says(ArgumentCount)
    if count and command.function == count.function and count.given > count.wanted:
        surplus = operands[-(count.given - count.wanted) :]
        # Only a context can go, as `tpl` took one: any other argument says something.
        if len(surplus) < len(operands) and all(each.text in (".", "$") for each in surplus):
            yield patch(f"remove the last argument of `{count.function}`", surplus[0].start - 1, command.end, "")
    is_short = len(operands) == 2 and not command.previous and command.function in ("include", "tpl")
    if count and command.function == count.function and is_short:
        yield from (patch(f"pass `{dot}` to `{count.function}`", command.end, command.end, f" {dot}") for dot in ".$")
    for bare in (each for each in operands[1:-1] if count and not count.given and each.text == count.function):
        text = token.body[bare.start : command.end]
        yield patch(f"put the call of `{bare.text}` in parentheses", bare.start, command.end, f"({text})")
    if fault.says(NotAFunction) and len(operands) == 2 and command.function[0] in ".$" and not token.prints:
        yield patch("compare with `eq`", command.start, command.start, "eq ")
    if (argument := fault.says(WrongArgument)) and (argument.expected, argument.got) == ("bool", "string"):
        for last in (each for each in operands[3:] if command.function == "ternary" and "include" in each.text):
            yield patch("compare the text with `true`", last.start, last.end, f'(eq (toString {last.text}) "true")')


RULE = Rule(
    explain,
    Example("podLabels:\n  tier: gold\n", chart=config_map("  {{- toYaml .Values.podLabels $ | nindent 2 }}")),
    explains=("template-error",),
)
