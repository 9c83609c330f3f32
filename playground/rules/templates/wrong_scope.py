"""A template reads `.Values` where the dot is something else.

Inside `range` and `with`, the dot is the item, not the chart. `$` is always the top, so the template needs `$.Values`,
and must pass `$` to an `include`.
"""

import re
from collections.abc import Iterator

from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Diagnosis, Example, Rule, config_map
from playground.render.templates.outline import Outline
from playground.render.templates.reads import Use

MOST_CALLERS = 4
TAKE_VALUE = ("toYaml", "toJson", "tpl", '"value"')
TOP_LEVEL = r"\.(?:Values|Release|Chart|Capabilities|Files|Template)\b"


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    failure, outline = context.fault.failure, context.evaluation.renderer.outline
    if not failure or not re.search(TOP_LEVEL, failure.expression):
        return
    for use in _on_the_way(outline, failure.stack):
        block = _block_around(use)
        if not block:
            continue
        # The same slip is often made in several of the block's actions.
        others = [each for each in outline.templates[use.token.file].uses if _block_around(each) is block]
        bodies = [{use: use.token.with_words(_from_top)}, {use: _passing_top(use)}]
        alike = {each: _passing_top(each) for each in others if set(each.token.includes) & set(use.token.includes)}
        bodies.insert(0, {each: each.token.with_words(_from_top) for each in others} | alike)
        candidates = [
            patches.together("start from `$`", (patches.patch("", each.token, body) for each, body in own.items()))
            for own in bodies
            if own[use] != use.token.body
        ]
        if candidates:
            yield Diagnosis(
                f"The template reads `{failure.expression}` inside a `{block.token.kind}`, which changes the dot.",
                "This is a bug in the chart. Your values only make the template enter that block.",
                candidates,
                culprit="chart",
                places=[outline.place(use, "needs $"), outline.place(block, "changes the dot")],
                paths=context.named_by([block]),
            )


def _on_the_way(outline: Outline, stack: tuple[Use, ...]) -> list[Use]:
    """Helm's error names each `include`, but not a `template` that led there."""
    callers = outline.callers.get(stack[-1].define or "", []) if stack else []
    return [*stack, *[use for use in callers if use.token.kind == "template" and _block_around(use)][:MOST_CALLERS]]


def _block_around(use: Use) -> Use | None:
    guards = [guard for guard in use.branches if guard.token.kind in ("range", "with")]
    return guards[-1] if guards and use.token.kind not in ("else", "end") else None


def _passing_top(use: Use) -> str:
    """With `$` for a dot that is handed to a template, but not for one that is printed or evaluated."""
    words, token = use.token.words, use.token
    if not token.includes and "tpl" not in words:
        return token.with_words(_from_top)
    previous = iter(["", *words])
    return token.with_words(lambda word: "$" if next(previous) not in TAKE_VALUE and word == "." else _from_top(word))


def _from_top(word: str) -> str:
    return f"${word}" if re.match(TOP_LEVEL, word) else word


RULE = Rule(
    explain,
    Example(
        "zones: [north]\n",
        chart=config_map("  {{- range .Values.zones }}", "  {{ . }}: {{ .Values.logLevel }}", "  {{- end }}"),
    ),
    explains=("template-error",),
)
