"""A value only chooses between the template's branches or entries, and chooses none of its own.

A template that asks `eq .Values.mode "cluster"` takes every other text for the opposite, so a slip is silent. A value
that the chart documents, or an entry that another value does not pick, is no fault, and is only noted.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from playground.common.names import is_slip, nearest_names
from playground.common.values import KeyPath, leaves
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.effect import closed_switches
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.phrases import idle, key, literal
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map
from playground.evaluate import Evaluation
from playground.inputs.release import Put
from playground.render.helm import Render
from playground.render.printing import shows
from playground.render.templates.reads import ANY, Use
from playground.report import Place

COMPARISONS = {"eq", "ne", "gt", "ge", "lt", "le", "has", "contains", "hasPrefix", "hasSuffix", "semverCompare"}
PICKERS = {"index", "get", "pluck", "dig"}
MANUALS = ("values.yaml", "values.schema.json", "README.md")


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    """A slip that does change the output, since it misses the default's branch as well as its own."""
    renderer = evaluation.renderer
    for setting in evaluation.choices:
        if word := _missed_word(evaluation, setting.path, setting.value):
            # A template that also prints the value, or that ignores its case, differs in no more than that.
            other = renderer.probe(renderer.changed({setting.path: word}))
            if not other.error and _skeleton(other) != _skeleton(renderer.actual):
                yield value_fault("unmatched-value", _message(setting.path, setting.value, [word]), setting.path)


def _missed_word(evaluation: Evaluation, path: KeyPath, value: Any) -> str:
    readers = evaluation.renderer.outline.readers.get(path, []) if isinstance(value, str) else []
    words = _texts_in(use for _, use in readers if {"eq", "ne"} & set(use.token.words))
    return "" if value in words else next((word for word in words if is_slip(value.lower(), word.lower())), "")


def _skeleton(render: Render) -> list[tuple[int, list[KeyPath]]]:
    return [(len(each.lines), [field for field, _ in leaves(each.data)]) for each in render.documents]


def _texts_in(uses: Iterable[Use]) -> list[str]:
    return list(dict.fromkeys(word[1:-1] for use in uses for word in use.token.words if word[0] in '"`'))


def _message(path: KeyPath, value: Any, words: list[str]) -> str:
    return f"{key(path)} is {literal(value)}, but the template looks for {' and '.join(map(literal, words))}."


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    outline, path = context.evaluation.renderer.outline, context.fault.paths[0]
    if context.fault.kind == "unmatched-value":
        word = _missed_word(context.evaluation, path, context.written(path))
        uses = [use for _, use in outline.readers[path] if word in _texts_in([use])]
        yield _slip(context, uses, [word], [word])
        return
    if not outline.knows(path) or context.fault.severity == "info":
        return
    readers = [use for _, use in outline.readers_of(path)]
    trace = context.evaluation.renderer.trace_of([path])
    ran = trace.ran if trace else set()
    compared = [use for use in readers if COMPARISONS & set(use.token.words) and use in ran]
    if compared and not isinstance(context.written(path), dict | list | bool):
        yield from _of_comparison(context, compared, only=all(COMPARISONS & set(use.token.words) for use in readers))
    over = (use for pattern in outline.named_patterns_over(path) for _, use in outline.readers[pattern])
    picking = [] if closed_switches(context.evaluation, path) else [use for use in over if use in ran and _picks(use)]
    for use in picking[:1]:
        yield Diagnosis(
            f"{idle(context.fault.paths)} here, because the template picks another entry.",
            certain=True,
            places=[*context.places_of(path), outline.place(use, "picks one")],
            severity="info",
        )


def _of_comparison(context: DiagnosisContext, uses: list[Use], only: bool) -> Iterator[Diagnosis]:
    path, chart = context.fault.paths[0], context.evaluation.chart
    value = context.written(path)
    words = _texts_in(uses)
    manuals = (text.decode(errors="replace") for name, text in chart.files.items() if name.endswith(MANUALS))
    if isinstance(value, str) and words and value not in words and not any(shows(text, value) for text in manuals):
        near = nearest_names(value, words)[:1]
        if near or (only and context.default(path) in words):
            yield _slip(context, uses, near or words, near)
    if only and not any("and" in use.token.words for use in uses):
        message = f"{key(path)} leads the template down the same branch as the default."
        yield Diagnosis(message, certain=True, places=_places(context, uses), severity="info")


def _slip(context: DiagnosisContext, uses: list[Use], known: list[str], meant: list[str]) -> Diagnosis:
    path = context.fault.paths[0]
    return Diagnosis(
        _message(path, context.written(path), known),
        "It compares texts exactly, and takes no notice of any other.",
        [Candidate(f"Write {literal(word)}", (Put(path, word),)) for word in meant],
        certain=True,
        places=_places(context, uses),
        advice="Use one of the values that the template looks for.",
    )


def _places(context: DiagnosisContext, uses: list[Use]) -> list[Place]:
    outline = context.evaluation.renderer.outline
    return [*context.places_of(context.fault.paths[0]), *(outline.place(use, "compares it") for use in uses[:2])]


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
    owns=("unmatched-value",),
    explains=("no-effect",),
    detect=detect,
)
