"""A template reads `.Values` where the dot is something else.

Inside `range` and `with`, the dot is the item, not the chart. `$` is always the top, so the template needs `$.Values`,
and must pass `$` to an `include`.
"""

import re
from collections.abc import Iterator

from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Diagnosis, Example, Rule, config_map

TOP_LEVEL = r"\.(?:Values|Release|Chart|Capabilities|Files|Template)\b"


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    failure = context.fault.failure
    if not failure or not re.match(TOP_LEVEL, failure.expression.lstrip("$")):
        return
    for use in failure.stack:
        block = next((guard for guard in reversed(use.guards) if guard.token.kind in ("range", "with")), None)
        bodies = [use.token.with_words(_from_top)]
        if use.token.includes or "tpl" in use.token.words:
            bodies.append(use.token.with_words(lambda word: "$" if word == "." else _from_top(word)))
        if block and (changed := [each for each in dict.fromkeys(bodies) if each != use.token.body]):
            outline = context.evaluation.renderer.outline
            yield Diagnosis(
                f"The template reads `{failure.expression}` inside a `{block.token.kind}`, which changes the dot.",
                "This is a bug in the chart. Your values only make the template enter that block.",
                [patches.patch("start from `$`", use.token, each) for each in changed],
                culprit="chart",
                places=[outline.place(use, "needs $"), outline.place(block, "changes the dot")],
                paths=context.named_by([block]),
            )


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
