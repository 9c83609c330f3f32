"""Where a rendered line came from, and where a value went."""

from collections.abc import Iterator

from playground.common.errors import BadRequest
from playground.common.values import dotted, without
from playground.evaluate import Evaluation, Services
from playground.explore import described_values, with_output
from playground.manifests.align import changes, likest
from playground.render.helm import Render
from playground.render.sourcemap import provenance
from playground.report import Place
from playground.request import CheckRequest
from playground.tracing_results import LineOrigin, ValueReach

MOST_LINES = 500


def line_origin(request: CheckRequest, services: Services, object: str, line: int) -> LineOrigin:
    evaluation = with_output(request, services)
    document = evaluation.objects.by_name.get(object)
    if not document or not 1 <= line <= len(document.lines):
        raise BadRequest(f"No template of this chart renders a line {line} of {object}.")
    trace = evaluation.renderer.trace
    origins = trace.origins(document, line) if trace else []
    main = [origin for origin in origins if origin.use.token.kind != "text"] or origins
    paths = provenance.source_values(evaluation.renderer, [(document, line)])[document, line]
    return LineOrigin(
        tuple(trace.places(main[-1])) if trace and main else (), tuple(described_values(evaluation, paths))
    )


def value_reach(request: CheckRequest, services: Services, file: str, line: int) -> ValueReach:
    evaluation = with_output(request, services)
    renderer = evaluation.renderer
    settings = [
        setting
        for setting in evaluation.release.settings
        if any(_holds(place, file, line) for place in (setting.place, *setting.also, *setting.key_places))
    ]
    scalars = [setting for setting in settings if isinstance(setting.value, str | int | float)]
    probes = provenance.probes_for(renderer, scalars)
    # Another value shows where it is printed; no value at all, what it switches on.
    trials = [renderer.changed(probes), without(renderer.values, [each.path for each in settings])] if settings else []
    places = {place: None for values in trials for place in _changed_lines(evaluation, renderer.probe(values))}
    return ValueReach(tuple(dotted(setting.path) for setting in settings), tuple(places)[:MOST_LINES])


def _holds(place: Place, file: str, line: int) -> bool:
    return place.file == file and place.line <= line <= place.end_line


def _changed_lines(evaluation: Evaluation, other: Render) -> Iterator[Place]:
    for document in evaluation.objects.by_name.values() if other.has_output else ():
        alike = [each.lines for each in other.documents if (each.source, each.kind) == (document.source, document.kind)]
        lines = alike[likest(document.lines, alike)] if alike else []
        for own, _ in changes(document.lines, lines) if lines != document.lines else ():
            for index in sorted(set(own[:MOST_LINES]) - evaluation.renderer.volatile.get(document, frozenset())):
                yield evaluation.objects.place_of_line(document, index + 1)
