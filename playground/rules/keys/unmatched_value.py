"""A value only chooses between the template's branches or entries, and chooses none of its own.

A template that asks `eq .Values.mode "cluster"` takes every other text for the opposite, so a slip is silent. A value
that the chart documents, or an entry that another value does not pick, is no fault, and is only noted.
"""

from collections.abc import Iterator

from playground.common.names import nearest_names
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import idle, key, literal
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map
from playground.inputs.release import Put
from playground.render.printing import shows
from playground.render.templates.reads import ANY, Use

COMPARISONS = {"eq", "ne", "gt", "ge", "lt", "le", "has", "contains", "hasPrefix", "hasSuffix", "semverCompare"}
PICKERS = {"index", "get", "pluck", "dig"}
MANUALS = ("values.yaml", "values.schema.json", "README.md")


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    outline, path = context.evaluation.renderer.outline, context.fault.paths[0]
    if outline.known_start(path) != path or context.fault.severity == "info":
        return
    readers = [use for _, use in outline.readers_of(path)]
    trace = context.evaluation.renderer.trace
    ran = trace.ran if trace else set()
    compared = [use for use in readers if COMPARISONS & set(use.token.words) and use in ran]
    if compared and not isinstance(context.written(path), dict | list | bool):
        yield from _of_comparison(context, compared, only=all(COMPARISONS & set(use.token.words) for use in readers))
    over = (use for pattern in outline.patterns_over(path) for _, use in outline.readers[pattern])
    for use in [use for use in over if use in ran and _picks(use)][:1]:
        yield Diagnosis(
            f"{idle(context.fault.paths)} here, because the template picks another entry.",
            certain=True,
            places=[*context.places_of(path), outline.place(use, "picks one")],
            severity="info",
        )


def _of_comparison(context: DiagnosisContext, uses: list[Use], only: bool) -> Iterator[Diagnosis]:
    path, chart = context.fault.paths[0], context.evaluation.chart
    value = context.written(path)
    words = list(dict.fromkeys(word[1:-1] for use in uses for word in use.token.words if word[0] in '"`'))
    places = [
        *context.places_of(path),
        *(context.evaluation.renderer.outline.place(use, "compares it") for use in uses[:2]),
    ]
    manuals = (text.decode(errors="replace") for name, text in chart.files.items() if name.endswith(MANUALS))
    if isinstance(value, str) and words and value not in words and not any(shows(text, value) for text in manuals):
        near = nearest_names(value, words)[:1]
        if near or (only and context.default(path) in words):
            known = " and ".join(map(literal, near or words))
            yield Diagnosis(
                f"{key(path)} is {literal(value)}, but the template looks for {known}.",
                "It compares texts exactly, and takes no notice of any other.",
                [Candidate(f"Write {literal(word)}", (Put(path, word),)) for word in near],
                certain=True,
                places=places,
                advice="Use one of the values that the template looks for.",
            )
    if only and not any("and" in use.token.words for use in uses):
        message = f"{key(path)} leads the template down the same branch as the default."
        yield Diagnosis(message, certain=True, places=places, severity="info")


def _picks(use: Use) -> bool:
    """Takes one entry of a map, by a name that it works out."""
    words = set(use.token.words)
    by_name = any(ANY in pattern for name, meaning in use.names.items() if " " in name for pattern in meaning)
    return bool(words & PICKERS) and (by_name or "pluck" in words)


RULE = Rule(
    explain,
    Example(
        "mode: Cluster\n",
        chart=config_map('  peers: {{ if eq (toString .Values.mode) "cluster" }}many{{ else }}none{{ end }}'),
    ),
    explains=("no-effect",),
)
