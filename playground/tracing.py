"""Where a rendered line came from, and where a value went."""

from collections.abc import Iterator

from playground.common.errors import BadRequest
from playground.common.values import (
    MISSING,
    KeyPath,
    Tree,
    dotted,
    is_within,
    leaves,
    same,
    up_to_list,
    value_at,
    with_value,
    without,
)
from playground.diagnosis.baseline import baseline
from playground.diagnosis.bisect import minimal_subset
from playground.evaluate import Evaluation, Services
from playground.explore import described_values, with_output
from playground.manifests.changes import LineChange, line_changes
from playground.manifests.document import Document
from playground.manifests.pairing import Pair, paired
from playground.render.comparison import object_pairs
from playground.render.helm import Render
from playground.render.renderer import Renderer
from playground.render.sourcemap import provenance
from playground.report import CHART_PREFIX, Place
from playground.request import CheckRequest
from playground.tracing_results import LineOrigin, Side, SwitchedOff, ValueReach

MOST_LINES, LINES_QUOTED = 500, 8


def line_origin(request: CheckRequest, services: Services, object: str, line: int, side: Side = "after") -> LineOrigin:
    """A line of the side `before` is one that the diff shows as removed."""
    evaluation = with_output(request, services)
    yours, theirs = evaluation.renderer, baseline(evaluation).renderer
    assert theirs
    pair = next((each for each in object_pairs(theirs, yours) if each.name == object), Pair(object, None, None))
    own, other, document = (yours, theirs, pair.new) if side == "after" else (theirs, yours, pair.old)
    if not document or not 1 <= line <= len(document.lines):
        raise BadRequest(f"No template of this chart renders a line {line} of {object}.")
    printed = provenance.source_values(own, [(document, line)])[document, line]
    found = _switches(own, other.values, document, line, bool(printed))
    # A list is switched whole, and its first setting stands for it.
    settings = {path: evaluation.settings_under(path) for path in found if not any(is_within(p, path) for p in printed)}
    switches = [under[0].path if under else path for path, under in settings.items()]
    # A place is opened in the user's chart, where another version's line numbers mean nothing.
    templates = [place for place in _templates(own, document, line) if _is_same_file(place, own, yours)]
    return LineOrigin(tuple(templates), *(tuple(described_values(evaluation, paths)) for paths in (printed, switches)))


def value_reach(request: CheckRequest, services: Services, file: str, line: int) -> ValueReach:
    evaluation = with_output(request, services)
    renderer = evaluation.renderer
    settings = [
        setting
        for setting in evaluation.release.settings
        if any(_holds(place, file, line) for place in (setting.place, *setting.also, *setting.key_places))
    ]
    if not settings:
        return ValueReach((), ())
    # Another value shows where it is printed; no value at all, what it switches on and off.
    probes = provenance.probes_for(renderer, settings)
    probed = _pairs(renderer, renderer.probe(renderer.changed(probes)))
    unset = _pairs(renderer, renderer.probe(without(renderer.values, [each.path for each in settings])))
    # A switch that repeats the default shows what it does only when it is flipped.
    is_switch = all(isinstance(each.value, bool) for each in settings)
    switched = probed if is_switch and len(settings) == 1 and probed else unset
    places = {place: None for pair in (*probed, *unset) for place in _own_lines(evaluation, pair)}
    return ValueReach(
        tuple(dotted(setting.path) for setting in settings),
        tuple(places)[:MOST_LINES],
        tuple(pair.name for pair in switched if not pair.old),
        tuple(sorted(filter(None, map(_switched_off, switched)), key=lambda each: not each.whole)),
    )


def _templates(renderer: Renderer, document: Document, line: int) -> list[Place]:
    origins = renderer.origins(document, line)
    main = [origin for origin in origins if origin.use.token.kind != "text"] or origins
    return main[-1].places() if main else []


def _is_same_file(place: Place, one: Renderer, other: Renderer) -> bool:
    name = place.file.removeprefix(CHART_PREFIX)
    return one.chart.files.get(name) == other.chart.files.get(name)


def _switches(own: Renderer, other: Tree, document: Document, line: int, prints_value: bool) -> list[KeyPath]:
    """The fewest of the values on which the sides differ that take the line away when they are as on the other."""
    is_random = line - 1 in own.volatile.get(document, ())

    def values_with(paths: list[KeyPath]) -> Tree:
        values = without(own.values, [path for path in paths if value_at(other, path) is MISSING])
        for path in (path for path in paths if value_at(other, path) is not MISSING):
            values = with_value(values, path, value_at(other, path))
        return values

    def take_it_away(paths: list[KeyPath]) -> bool:
        pair = next((each for each in _pairs(own, own.probe(values_with(paths))) if each.new is document), None)
        if not (pair and pair.old):
            return bool(pair)
        changes = (each for each in line_changes(pair.old, document) if each.after == line - 1)
        return any(each.before is None or not (prints_value or is_random) for each in changes)

    paths = dict.fromkeys(up_to_list(path) for tree in (own.values, other) for path, _ in leaves(tree))
    differing = [path for path in paths if not same(value_at(own.values, path), value_at(other, path))]
    return minimal_subset(differing, take_it_away) if differing and take_it_away(differing) else []


def _holds(place: Place, file: str, line: int) -> bool:
    return place.file == file and place.line <= line <= place.end_line


def _pairs(renderer: Renderer, trial: Render) -> list[Pair]:
    """With the trial as the earlier side."""
    return paired(trial.objects, renderer.actual.objects, lambda _: True) if trial.has_output else []


def _changes(pair: Pair) -> list[LineChange]:
    return line_changes(pair.old, pair.new) if pair.old and pair.new else []


def _own_lines(evaluation: Evaluation, pair: Pair) -> Iterator[Place]:
    if pair.new:
        changed = {each.after for each in _changes(pair) if each.after is not None}
        indexes = changed if pair.old else set(range(len(pair.new.lines)))
        random = evaluation.renderer.volatile.get(pair.new, frozenset()) if indexes else frozenset()
        for index in sorted(indexes - random)[:MOST_LINES]:
            yield evaluation.objects.place_of_line(pair.new, index + 1)


def _switched_off(pair: Pair) -> SwitchedOff | None:
    if not pair.old:
        return None
    if not pair.new:
        return SwitchedOff(pair.name, True, count=len(pair.old.lines))
    gone = sorted({each.before for each in _changes(pair) if each.after is None and each.before is not None})
    gone = [index for index in gone if not pair.old.lines[index].rstrip().endswith(("{}", "[]"))]  # only filled in
    lines = tuple(pair.old.lines[index].rstrip() for index in gone[:LINES_QUOTED])
    return SwitchedOff(pair.name, False, lines, len(gone)) if gone else None
