"""A list is given where the template loops over a map, so each item's number takes the place of a name.

Go's `range` takes both. The output is valid, with a file or a variable that is called `0`.
"""

import re
from collections.abc import Iterator

from playground.common.values import value_at
from playground.diagnosis.conforming import conforming
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, value_fault
from playground.diagnosis.manuals import examples
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map
from playground.diagnosis.shapes import reshaped
from playground.diagnosis.written_keys import written_lists
from playground.evaluate import Evaluation
from playground.inputs.release import Put
from playground.manifests.kube_object import mapping
from playground.render.defaults import default_places, default_values
from playground.render.sourcemap.provenance import Line
from playground.render.templates.reads import Use

NUMBER_AS_KEY = re.compile(r'^ +"?\d+"?:', re.MULTILINE)
COUNTERS = ("$i", "$j", "$n", "$id", "$idx", "$index", "$num", "$count")


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    renderer = evaluation.renderer
    for path in written_lists(evaluation):
        if not isinstance(value_at(default_values(evaluation.chart), path), dict):
            continue
        over = [use for _, use in renderer.outline.readers.get(path, ()) if use.token.kind == "range"]
        loops = {use: use.token.words[1] for use in over if use.token.words[2:3] == [","]}
        loops = {use: name for use, name in loops.items() if name not in COUNTERS}
        # Some charts have `{}` as the default of a list.
        if not loops or any(isinstance(each, list) for each in examples(evaluation.chart, path)) or not renderer.trace:
            continue
        for _, piece in renderer.trace.executed:
            names = [loops[guard] for guard in piece.use.guards if guard in loops]
            if piece.use.token.prints and piece.printed.strip("\"'") == "0" and set(names) & set(piece.use.token.words):
                message = f"{key(path)} is a list, so its first entry is named `0`."
                yield value_fault("index-as-key", message, path, lines=tuple(_numbered(evaluation, piece.use)))
                break


def _numbered(evaluation: Evaluation, action: Use) -> Iterator[Line]:
    """The lines whose key is a number that this action printed."""
    for document in evaluation.render.documents:
        for match in NUMBER_AS_KEY.finditer(document.text):
            line = document, document.line_at(match.start())
            yield from [line] if any(origin.use is action for origin in evaluation.renderer.origins(*line)) else ()


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    path = context.fault.paths[0]
    items = context.written(path)
    # Without an example to go by, each item has to become one entry.
    by_item = (each for each in reshaped(str(path[-1]), items, {}) if len(items) == len(mapping(each)))
    shapes = [each for each in conforming(context.evaluation.renderer.outline, path, items) if isinstance(each, dict)]
    yield Diagnosis(
        context.fault.message,
        "The template expects a map, and prints each entry's name.",
        [Candidate(f"Rewrite {key(path)} as a map", (Put(path, shape),)) for shape in [*shapes, *by_item][:1]],
        certain=True,
        places=[*context.places_of(path), *list(default_places(context.evaluation.chart, path))[:1]],
        advice=f"Write {key(path)} as a map, with a name for each entry.",
    )


RULE = Rule(
    explain,
    Example(
        "podLabels:\n  - tier: gold\n",
        chart=config_map(
            "  {{- range $name, $text := .Values.podLabels }}",
            "  {{ $name }}: {{ toJson $text | quote }}",
            "  {{- end }}",
        )
        | {"templates/deployment.yaml": "", "templates/service.yaml": ""},
    ),
    owns=("index-as-key",),
    detect=detect,
)
