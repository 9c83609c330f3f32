"""Answers the page's questions about a check: the full output, where a line came from, and where a value went."""

import json
import re
from collections.abc import Iterator

from playground import inputs
from playground.common.errors import BadRequest
from playground.common.text import place_at
from playground.common.values import MISSING, KeyPath, dotted, value_at, without
from playground.evaluate import Evaluation, Run, Services
from playground.explore_results import (
    ChartContents,
    ChartKey,
    LineOrigin,
    Manifest,
    MergedValue,
    Rendered,
    ValueReach,
    ValueSource,
)
from playground.manifests.align import changes, likest
from playground.render.defaults import default_nodes, default_values
from playground.render.helm import Render
from playground.render.printing import go_type
from playground.render.sourcemap import provenance
from playground.render.subcharts import file_of, scopes
from playground.render.templates.outline import schema_keys
from playground.render.templates.reads import ANY
from playground.report import CHART_PREFIX, Place
from playground.request import CheckRequest

EDITABLE = re.compile(r"(?:charts/[^/]+/)*(?:templates/.*|Chart\.yaml|values\.yaml|values\.schema\.json)")
LARGEST_SENT_BYTES, MOST_LINES = 300_000, 500


def rendered(request: CheckRequest, services: Services) -> Rendered:
    evaluation = _with_output(request, services)
    installed_first = {f"{each.kind}/{each.name}": each for each in evaluation.crds if each.name}
    manifests = tuple(
        Manifest(name, CHART_PREFIX + file_of(evaluation.chart, document.source), document.text)
        for name, document in (installed_first | evaluation.objects.by_name).items()
    )
    trace = evaluation.renderer.trace if "templates/NOTES.txt" in evaluation.chart.files else None
    return Rendered(manifests, trace.notes if trace else "")


def line_origin(request: CheckRequest, services: Services, object: str, line: int) -> LineOrigin:
    evaluation = _with_output(request, services)
    document = evaluation.objects.by_name.get(object)
    if not document or not 1 <= line <= len(document.lines):
        raise BadRequest(f"No template of this chart renders a line {line} of {object}.")
    trace = evaluation.renderer.trace
    origins = trace.origins(document, line) if trace else []
    main = [origin for origin in origins if origin.use.token.kind != "text"] or origins
    paths = provenance.source_values(evaluation.renderer, [(document, line)])[document, line]
    return LineOrigin(tuple(trace.places(main[-1])) if trace and main else (), tuple(_described(evaluation, paths)))


def value_reach(request: CheckRequest, services: Services, file: str, line: int) -> ValueReach:
    evaluation = _with_output(request, services)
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


def merged_values(request: CheckRequest, services: Services) -> list[MergedValue]:
    evaluation = _readable(request, services)
    renderer = evaluation.renderer
    nulls = [setting.path for setting in evaluation.release.settings if setting.value is None]
    deleted = [path for path in nulls if value_at(renderer.merged, path) is MISSING]
    parents = {path[:length] for path in deleted for length in range(len(path))}  # a deletion may leave one empty
    return list(_described(evaluation, [*(path for path in renderer.leaves if path not in parents), *deleted]))


def chart_contents(request: CheckRequest, services: Services) -> ChartContents:
    evaluation = Run(services).evaluate(request)
    chart = evaluation.chart
    keys = {key.path: key for key in _default_keys(evaluation, ())}
    for scope in scopes(chart):
        for own, schema in schema_keys(chart, scope):
            path = tuple(map(str, scope.from_top(own)))
            known = keys.get(path, ChartKey(path, "", ""))
            if own and ANY not in path and not known.description:
                keys[path] = ChartKey(path, known.default, str(schema.get("description", "")))
    published = evaluation.published_chart
    small = (name for name, content in published.files.items() if len(content) <= LARGEST_SENT_BYTES)
    sent = sorted(filter(EDITABLE.fullmatch, small))
    others = tuple(CHART_PREFIX + name for name in sorted(published.files.keys() - sent) if name.isprintable())
    return ChartContents(tuple(keys.values()), tuple(map(published.file, sent)), others, chart.name, chart.version)


def chart_versions(request: CheckRequest, services: Services) -> list[str]:
    reference = inputs.read_release(request).chart
    return services.charts.versions(reference) if reference else []


def plain_values(request: CheckRequest, services: Services) -> str:
    return inputs.plain_values(_readable(request, services).release)


def _readable(request: CheckRequest, services: Services) -> Evaluation:
    evaluation = Run(services).evaluate(request)
    for problem in evaluation.input_errors:
        raise BadRequest(problem.message, next(iter(problem.places), None))
    return evaluation


def _with_output(request: CheckRequest, services: Services) -> Evaluation:
    evaluation = _readable(request, services)
    if not evaluation.render.has_output:
        raise BadRequest(f"The chart does not render with these values: {evaluation.render.error}")
    return evaluation


def _holds(place: Place, file: str, line: int) -> bool:
    return place.file == file and place.line <= line <= place.end_line


def _changed_lines(evaluation: Evaluation, other: Render) -> Iterator[Place]:
    for document in evaluation.objects.by_name.values() if other.has_output else ():
        alike = [each.lines for each in other.documents if (each.source, each.kind) == (document.source, document.kind)]
        lines = alike[likest(document.lines, alike)] if alike else []
        for own, _ in changes(document.lines, lines) if lines != document.lines else ():
            for index in sorted(set(own[:MOST_LINES]) - evaluation.renderer.volatile.get(document, frozenset())):
                yield evaluation.objects.place_of_line(document, index + 1)


def _described(evaluation: Evaluation, paths: list[KeyPath]) -> Iterator[MergedValue]:
    release, chart = evaluation.release, evaluation.chart
    written: dict[KeyPath, list[ValueSource]] = {}
    for setting in [*release.settings, *(lost.loser for lost in reversed(release.overridden))]:
        source = ValueSource(release.layers[setting.layer].name, setting.value, setting.place)
        written.setdefault(setting.path, []).append(source)
    for path in paths:
        value = evaluation.renderer.leaves.get(path, value_at(evaluation.renderer.merged, path))
        defaults = [
            ValueSource("chart defaults", node.value, place_at(chart.file(file), key.start, node.end, "default"))
            for file, key, node in default_nodes(chart, path)
        ]
        # Each subchart may repeat a global, mostly as a null or with the same value.
        defaults[1:] = (each for each in defaults[1:] if each.value not in (None, defaults[0].value))
        winner, *overridden = [*written.get(path, ()), *defaults] or [ValueSource("Helm", value, None)]
        seen = None if value is MISSING else value
        yield MergedValue(path, seen, go_type(seen), winner, tuple(overridden), deleted=value is MISSING)


def _default_keys(evaluation: Evaluation, parent: tuple[str, ...]) -> Iterator[ChartKey]:
    for name, value in value_at(default_values(evaluation.chart), parent).items():
        path, has_keys = (*parent, name), isinstance(value, dict) and bool(value)
        comments = (
            _comment(evaluation.chart.file(file).text, key.start)
            for file, key, _ in default_nodes(evaluation.chart, path)
        )
        yield ChartKey(path, "" if has_keys else json.dumps(value), next(filter(None, comments), ""))
        yield from _default_keys(evaluation, path) if has_keys else ()


def _comment(text: str, offset: int) -> str:
    """The comment just above a key, without the marks that documentation generators read."""
    above = []
    for line in reversed(text[max(offset - 1500, 0) : offset].split("\n")[:-1]):
        if not line.lstrip().startswith("#"):
            break
        above.append(re.sub(r"^\s*#+\s*(?:--\s+|@param \S+\s+)?", "", line).strip())
    return "\n".join(filter(None, reversed(above)))
