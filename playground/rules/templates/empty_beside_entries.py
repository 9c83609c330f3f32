"""The template writes `[]` or `{}` in the same block as entries.

`toYaml` prints an empty map as `{}`, which YAML does not take beside other keys, and `hosts: []` cannot be followed by
items. Such a line belongs inside a `with`.
"""

from collections.abc import Iterator

from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map
from playground.render.sourcemap.trace import Origin

EMPTY = ("{}", "[]", "null")


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    for document, number in context.lines[:4]:
        text, name = document.lines[number - 1].rstrip(), context.evaluation.objects.name_of(document)
        for empty in (each for each in EMPTY if text.endswith(each)):
            for origin in context.origins_of([(document, number)])[-1:]:
                yield Diagnosis(
                    f"The template writes `{empty}` beside other entries of {name}.",
                    "This is a bug in the chart: a block is either empty or has entries, never both.",
                    list(_candidates(context, origin, text, empty)),
                    culprit="chart",
                    places=[
                        *origin.places(f"writes {empty}")[:1],
                        *(each.place for each in context.settings[:2]),
                    ],
                )


def _candidates(context: DiagnosisContext, origin: Origin, line: str, empty: str) -> Iterator[Candidate]:
    token = origin.use.token
    if token.kind == "text":
        if (start := patches.offset_of(origin, f": {empty}")) is not None:
            yield patches.splice(f"remove the `{empty}`", token.file, start + 1, start + 2 + len(empty), "")
    elif line.strip() == empty and len(origin.use.names) == 1:
        (name,) = origin.use.names
        action = context.evaluation.chart.file(token.file).text[token.start : token.end]
        guarded = f"{{{{{'-' * token.trims_left} if {name} }}}}{action}{{{{ end }}}}"
        yield patches.splice("print it only if it has entries", token.file, token.start, token.end, guarded)


RULE = Rule(
    explain,
    Example("replicaCount: 2\n", chart=config_map("  tier: web", "  {{- toYaml .Values.podLabels | nindent 2 }}")),
    explains=("broken-yaml",),
)
