"""A template calls a function with the wrong arguments.

Go checks this only when the action runs, so the mistake waits in a branch until some value leads there: an argument too
many or too few, a call without its parentheses, a comparison without its `eq`, a text where a boolean is due, or a bare
dot for a named template that takes a `dict`.
"""

import re
from collections.abc import Iterator

from playground.diagnosis import patches
from playground.diagnosis.complaints import ArgumentCount, NotAFunction, WrongArgument
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map
from playground.render.templates.parser import Command, Token

CONTEXT = re.compile(r"\$?\.(context|ctx|root)\b")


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
    yield from _without_context(context) if failure and not failure.raised else ()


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
        for last in operands[3:] if command.function == "ternary" else ():
            if "include" in last.text:
                text = f'(eq (toString {last.text}) "true")'
                yield patch("compare the text with `true`", last.start, last.end, text)
            elif any(each.text in last.text for each in operands[1:3] if each.text[0] in ".$"):
                # The text is one of the two results, so the question is whether there is one.
                yield patch("ask whether the text is set", last.start, last.end, f"(not (empty {last.text}))")


def _without_context(context: DiagnosisContext) -> Iterator[Diagnosis]:
    """A named template takes a map with the top of the chart in it, and is handed the top itself."""
    outline = context.evaluation.renderer.outline
    for use in context.uses:
        for call in (each for each in use.token.calls("include", "template") if each.texts[2:] in (["."], ["$"])):
            name, dot = call.texts[1][1:-1], call.operands[2]
            words = (word for each in outline.defines.get(name, ()) for word in each.token.words)
            if len(fields := {match[1] for word in words if (match := CONTEXT.match(word))}) == 1:
                argument = f'(dict "{fields.pop()}" {dot.text})'
                yield Diagnosis(
                    f"The template passes `{dot.text}` to `{name}`, which takes `{argument}`.",
                    f"This is a bug in the chart. {context.fault.message}",
                    [patches.patch(f"pass `{argument}`", use.token, use.token.replaced(dot.start, dot.end, argument))],
                    culprit="chart",
                    places=[outline.place(use, "passes the wrong argument")],
                )


RULE = Rule(
    explain,
    Example("podLabels:\n  tier: gold\n", chart=config_map("  {{- toYaml .Values.podLabels $ | nindent 2 }}")),
    explains=("template-error",),
)
