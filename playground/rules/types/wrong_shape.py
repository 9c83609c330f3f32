"""A value is a map where the chart needs a list, a list where it needs a map, or a single value where it needs either.

Charts differ: one takes environment variables as a map, the next as a list of `name` and `value`. Helm merges whatever
it is given, so the mistake shows only later, as broken YAML, a template's error or a refused field.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from playground.common.values import MISSING, KeyPath, is_within, leaves
from playground.diagnosis.complaints import WrongArgument
from playground.diagnosis.conforming import conforming
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.manuals import documented_start
from playground.diagnosis.phrases import key, keys, kind_of
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.diagnosis.shapes import reshaped
from playground.diagnosis.written_keys import written_lists
from playground.inputs.release import Put
from playground.render.defaults import default_places
from playground.render.printing import go_text
from playground.render.templates.reads import ANY

MAIN_FIELDS = ("name", "secretName", "claimName", "path", "type")
MOST_SUBJECTS, MOST_SHAPES = 3, 4


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    if context.fault.may_be_about_type and context.fault.kind != "no-effect":
        yield from _of_subjects(context)
        yield from _unlike_defaults(context) if context.fault.failure else ()
    if context.fault.failure or context.fault.kind in ("no-effect", "schema"):
        yield from _unlike_examples(context)
    yield from _without_fix(context)


def _without_fix(context: DiagnosisContext) -> Iterator[Diagnosis]:
    """The default shows what is wrong, even where no other shape says all that the user wrote."""
    failure = context.fault.failure
    switches = [each.path for each in context.settings if failure and isinstance(each.value, bool)]
    for path in [*context.misshapen, *(each for each in switches if context.default(each) in ({}, []))][:1]:
        default = context.default(path)
        if not (failure and failure.raised):
            yield Diagnosis(
                f"{key(path)} is {_described(context.written(path))}, but the chart needs {_described(default)}.",
                "Helm lets your value take the default's place whatever its shape; the template is written for one.",
                certain=True,
                places=[*context.places_of(path), *islice(default_places(context.evaluation.chart, path), 1)],
                paths=[path],
                advice="Write it in the shape that the chart's values.yaml shows.",
            )


def _unlike_defaults(context: DiagnosisContext) -> Iterator[Diagnosis]:
    """Single values where the defaults have maps, as after a chart's upgrade. They are one mistake, however many."""
    scalars = (each for each in context.settings if isinstance(each.value, str | int | float))
    wrong = {each.path: each.value for each in scalars if isinstance(context.default(each.path), dict)}
    shapes = {path: next(reshaped(str(path[-1]), value, context.default(path)), None) for path, value in wrong.items()}
    if shapes and all(isinstance(shape, dict) for shape in shapes.values()):
        yield Diagnosis(
            f"The chart needs a map for {keys(list(shapes))}.",
            "Helm lets your value take the default's place whatever its shape; the template is written for one.",
            [Candidate(f"Rewrite {keys(list(shapes))} as the defaults are", tuple(map(Put, shapes, shapes.values())))],
            paths=list(shapes),
        )


def _unlike_examples(context: DiagnosisContext) -> Iterator[Diagnosis]:
    """A value of the right shape may hold one of the wrong shape, or lack a level."""
    outline = context.evaluation.renderer.outline
    for path in list(dict.fromkeys(documented_start(outline.chart, each) for each in context.paths))[:MOST_SUBJECTS]:
        if path and context.default(path) in ({}, [], None) and isinstance(context.written(path), dict | list):
            for shape in islice(conforming(outline, path, context.written(path)), 1):
                yield Diagnosis(
                    f"{key(path)} does not have the shape that the chart reads.",
                    f"The chart's own example shows that shape. {context.fault.message}",
                    [Candidate(f"Rewrite {key(path)} like the chart's example", (Put(path, shape),))],
                    places=[*context.places_of(path), *islice(default_places(outline.chart, path), 1)],
                    paths=[path],
                )


def _of_subjects(context: DiagnosisContext) -> Iterator[Diagnosis]:
    starts = dict.fromkeys(path[:length] for path in context.subjects for length in range(1, len(path)))
    # Nothing inside a value of the wrong shape can be judged.
    outer = [path for path in starts if type(context.default(path)) in {dict, list} - {type(context.written(path))}]
    outer = [path for path in outer if context.default(path) or path in context.named_by(context.uses)]
    outer += [path for path in starts if context.written(path) == [""]]
    # A field that an item does not have may be its name, as in `- PORT: 80`.
    fields = context.counterparts if context.fault.kind == "unknown-field" else []
    outer += [path[:-2] for path in fields if path[1:] and type(path[-2]) is int and str(path[-1]).isupper()]
    outer += [*_inside(context), *_read_as_map(context)] if context.fault.failure else []
    # Items that Go printed may be maps where the template takes texts, or the entries of what should be one map.
    outer += [
        path[:-1] for path in context.fault.paths if context.fault.kind == "go-formatted" and type(path[-1]) is int
    ]
    for path in outer[:1] or [path for path in context.subjects if _is_suspect(context, path)][:MOST_SUBJECTS]:
        value, default = context.written(path), context.default(path)
        shapes = chain(
            _as_written(context, path),
            _wrapped(context, path),
            _in_likeliest_order(context, path, list(reshaped(str(path[-1]), value, default))),
        )
        for shape in islice((each for each in shapes if _could_suit(context, path, each)), MOST_SHAPES):
            wanted = _described(shape)
            yield Diagnosis(
                f"{key(path)} is {_described(value)}, but the chart needs {wanted}.",
                "Helm lets your value take the default's place whatever its shape; the template is written for one.",
                [Candidate(f"Rewrite {key(path)} as {wanted}", (Put(path, shape),))],
                paths=[path],
            )


def _in_likeliest_order(context: DiagnosisContext, path: KeyPath, usual: list[Any]) -> list[Any]:
    """What the chart shows comes before a guess at a field's name, but not before a reading of the user's own text."""
    written = context.written(path)
    shown = list(conforming(context.evaluation.renderer.outline, path, written))
    own = {text for _, text in leaves({"": written}) if isinstance(text, str)}
    parsed = [each for each in usual if not own & {text for _, text in leaves({"": each}) if isinstance(text, str)}]
    ordered = [*parsed, *shown, *usual] if shown and own and not isinstance(written, dict) else [*shown, *usual]
    return [each for index, each in enumerate(ordered) if each not in ordered[:index]]


def _inside(context: DiagnosisContext) -> list[KeyPath]:
    """The action may name only a section, and stop at a list in it where the default is a map."""
    lists = (path for path in written_lists(context.evaluation) if isinstance(context.default(path), dict))
    is_about_list = (argument := context.fault.says(WrongArgument)) and argument.got.startswith("[]")
    return [path for path in lists if is_about_list and any(is_within(path, each) for each in context.paths)]


def _read_as_map(context: DiagnosisContext) -> Iterator[KeyPath]:
    """The user's lists of which the action reads a field."""
    for pattern in context.read_by(context.uses[:1]):
        for path in written_lists(context.evaluation):
            if is_within(pattern[:-1], path) and pattern[len(path)] != ANY and context.default(path) is MISSING:
                yield path


def _as_written(context: DiagnosisContext, path: KeyPath) -> Iterator[str]:
    """JSON that only lacks its quotes, where text is needed."""
    needs_text = any(violation.expected == "string" for violation in context.fault.violations)
    for place in context.places_of(path)[:1] if needs_text else ():
        text = place.snippet[place.end_column - 1 :].lstrip("\"': ").rstrip()
        with suppress(ValueError):
            if isinstance(parsed := json.loads(text), dict | list) and parsed == context.written(path):
                yield text


def _wrapped(context: DiagnosisContext, path: KeyPath) -> Iterator[dict[str, Any]]:
    """Kubernetes wants a map around it, as `configMap: {name: x}` for `configMap: x`."""
    value = context.written(path)
    for violation in context.fault.violations[:1] if context.counterparts[:1] == [path] else ():
        if violation.expected == "object":
            fields = context.fields_at(violation.field)
            if isinstance(value, list) and len(fields) == 1:
                yield {fields[0]: value}
            elif isinstance(value, str) and value.isprintable() and not set(value) & set(":="):
                yield from [{name: value} for name in MAIN_FIELDS if name in fields][:1]


def _described(value: Any) -> str:
    if not isinstance(value, list):
        return kind_of(value)
    if value in ([], [""]):
        return "a list of one empty string, which is how --set reads `{}`" if value else "an empty list"
    if isinstance(value[0], dict):
        return f"a list of maps with {keys([(name,) for name in value[0]])}"
    return f"a list of {kind_of(value[0]).removeprefix('a ')}s"


def _is_suspect(context: DiagnosisContext, path: KeyPath) -> bool:
    value, default = context.written(path), context.default(path)
    if default is MISSING or default is None:
        # With no default to go by, a list or map that Go printed in its own way is the template's fault.
        printed_by_go = isinstance(value, dict | list) and any(
            go_text(value) in each.piece.text for each in context.actions
        )
        # A text is never the wrong shape for YAML's syntax, and only a list's items can be the wrong kind of map.
        could_be = {"broken-yaml": dict | list, "unknown-field": list}.get(context.fault.kind, object)
        return (
            isinstance(value, could_be)
            and not printed_by_go
            and (path in context.counterparts or _is_whole(context, path))
        )
    return _shape(value) != _shape(default) or (default == [] and isinstance(value, list))


def _could_suit(context: DiagnosisContext, path: KeyPath, shape: Any) -> bool:
    expected = context.fault.violations[0].expected if path in context.counterparts else ""
    default = context.default(path)
    takes_file = "." in str(path[-1]) or isinstance(default, str) or not context.fault.violations
    takes_word = isinstance(default, str) and len(default.split()) == 1
    if isinstance(shape, str) and "\n" in shape and (takes_word or not takes_file):
        return False  # any map can be written out as text, which shows nothing about what was meant
    if isinstance(path[-1], int) and isinstance(shape, list):
        return False  # a list inside a list only makes up for a dash that the template lacks
    return isinstance(shape, {"array": list, "object": dict, "string": str}.get(expected, object))


def _is_whole(context: DiagnosisContext, path: KeyPath) -> bool:
    return path in context.fault.paths or path in context.named_by(context.uses)


def _shape(value: Any) -> Any:
    if isinstance(value, list):
        return "list of maps" if value and isinstance(value[0], dict) else "list"
    return "map" if isinstance(value, dict) else "scalar"


RULE = Rule(
    explain,
    Example("extraEnv:\n  REGION: north\n  TIER: gold\n"),
    explains=(
        "type",
        "schema",
        "template-error",
        "broken-yaml",
        "unknown-field",
        "go-formatted",
        "helm-refusal",
        "no-effect",
    ),
)
