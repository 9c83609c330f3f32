"""Answers the page's questions about a check: the full output, the merged values and the chart's contents."""

import json
import re
from collections.abc import Iterator

from playground import inputs
from playground.common.errors import BadRequest
from playground.common.text import place_at
from playground.common.values import MISSING, KeyPath, value_at
from playground.diagnosis.stand_ins import with_fitted_stand_ins
from playground.evaluate import Evaluation, Services, evaluated
from playground.explore_results import (
    INCOMPLETE,
    ChartContents,
    ChartKey,
    Manifest,
    MergedValue,
    MissingFile,
    Rendered,
    ValueSource,
)
from playground.inputs.several import readable_releases, release_requests, with_own_files
from playground.render.defaults import default_nodes, default_values
from playground.render.printing import go_type
from playground.render.subcharts import file_of, scopes
from playground.render.templates.outline import schema_keys
from playground.render.templates.reads import ANY
from playground.report import CHART_PREFIX
from playground.request import CheckRequest

EDITABLE = re.compile(r"(?:charts/[^/]+/)*(?:templates/.*|Chart\.yaml|values\.yaml|values\.schema\.json)")
LARGEST_SENT_BYTES = 300_000


def rendered(request: CheckRequest, services: Services, with_notes: bool = True) -> Rendered:
    evaluation = with_output(request, services)
    installed_first = {f"{each.kind}/{each.name}": each for each in evaluation.crds if each.name}
    manifests = tuple(
        Manifest(name, CHART_PREFIX + file_of(evaluation.chart, document.source), document.text)
        for name, document in (installed_first | evaluation.objects.by_name).items()
    )
    trace = evaluation.renderer.trace if with_notes and "templates/NOTES.txt" in evaluation.chart.files else None
    return Rendered(manifests, trace.notes if trace else "")


def merged_values(request: CheckRequest, services: Services) -> list[MergedValue]:
    evaluation = _readable(request, services)
    renderer = evaluation.renderer
    nulls = [setting.path for setting in evaluation.release.settings if setting.value is None]
    deleted = [path for path in nulls if value_at(renderer.merged, path) is MISSING]
    parents = {path[:length] for path in deleted for length in range(len(path))}  # a deletion may leave one empty
    return list(described_values(evaluation, [*(path for path in renderer.leaves if path not in parents), *deleted]))


def chart_contents(request: CheckRequest, services: Services) -> ChartContents:
    evaluation = evaluated(request, services)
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
    reference = inputs.read_release(inputs.with_remote_bases(request, services.charts)).chart
    return services.charts.versions(reference) if reference else []


def plain_values(request: CheckRequest, services: Services) -> str:
    release = _readable(request, services).release
    unread = [gap.message for gap in (release.refusal, *release.gaps) if gap and gap.step == "read"]
    unread += [problem.message for problem in release.problems if problem.leaves_input_unread]
    return "".join(f"{INCOMPLETE}{' '.join(each.split())}\n" for each in unread) + inputs.plain_values(release)


def missing_files(request: CheckRequest, services: Services | None = None) -> list[MissingFile]:
    """Those that any of its releases names. No chart is fetched, so one that the chart ships is among them."""
    request = inputs.with_remote_bases(request, services.charts) if services else request
    requests = [with_own_files(request)] if request.resource else release_requests(request)
    named = ((*(gap.file for gap in each.gaps), *each.also_named) for each in readable_releases(requests))
    return list(dict.fromkeys(file for files in named for file in files if file))


def _readable(request: CheckRequest, services: Services) -> Evaluation:
    evaluation = with_fitted_stand_ins(evaluated(request, services))
    for problem in evaluation.input_errors:
        raise BadRequest(problem.message, next(iter(problem.places), None))
    return evaluation


def with_output(request: CheckRequest, services: Services) -> Evaluation:
    evaluation = _readable(request, services)
    if not evaluation.render.has_output:
        raise BadRequest(f"The chart does not render with these values: {evaluation.render.error}")
    return evaluation


def described_values(evaluation: Evaluation, paths: list[KeyPath]) -> Iterator[MergedValue]:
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
