"""From a folder to the checks that it needs: every release in it or, against a base, each that has changed."""

import posixpath
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from playground.charts.chart import Chart
from playground.charts.reference import ChartReference, ChartSource
from playground.common import limits
from playground.common.caches import fingerprint
from playground.common.errors import BadRequest, PlaygroundError
from playground.inputs.several import last_step
from playground.report import Place
from playground.repository import changes, layout, own_charts
from playground.repository.plan import Base, FileIndex, FolderRequest, Plan, PlannedRelease
from playground.repository.releases import Found, Revision
from playground.repository.tree import Tree, input_name

Publish = Callable[[Chart], str]  # gives a reference by which a check finds the chart
NO_CHART = "It names no chart that can be told from the folder. Check it alone, with --chart or a stand-in."
REMOVED = "It is deployed at {}, and no longer. What removing it deletes was not checked."


def plan(request: FolderRequest, charts: ChartSource, publish: Publish) -> Plan:
    _validate(request)
    request = replace(request, paths=tuple(filter(layout.is_usable, request.paths)))
    sides = [Revision(Tree(request.paths, request.contents, request.outlined), request, charts)]
    if request.base:
        sides.append(Revision(_tree_at(request.base, request), request, charts))

    def wanted() -> tuple[str, ...]:
        return tuple(sorted({path for side in sides for path in side.tree.wanted}))

    if wanted():
        return Plan(wanted())
    found = [_with_chart_options(each, request, sides[0].tree, charts) for each in _releases(sides, request.base)]
    for side, releases in zip(sides, found, strict=True):
        for path in {each.chart_path for each in releases if each.chart_path is not None}:
            own_charts.ask_for_chart(side.tree, path)
    if wanted():
        return Plan(wanted())
    return _Planner(request, sides, publish).plan(found[0], found[1] if request.base else [])


def _validate(request: FolderRequest) -> None:
    paths = (*request.paths, *(request.base.changed if request.base else ()))
    limits.FOLDER_FILES.enforce(len(paths))
    if odd := [path for path in paths if not layout.is_plain(path)]:
        raise BadRequest(f"{odd[0][:200]!r} is no path inside a folder; one looks like apps/shop/release.yaml.")
    if request.options.inputs or request.options.chart_files or request.options.compare_values:
        raise BadRequest("A folder's options cannot hold inputs, chart files or values to compare with.")


def _tree_at(base: Base, request: FolderRequest) -> Tree:
    differing = {*base.added, *base.changed}
    same = {path: content for path, content in request.contents.items() if path not in differing}
    return Tree({*request.paths, *base.changed} - {*base.added}, same | base.contents, request.outlined)


def _releases(sides: Sequence[Revision], base: Base | None) -> list[list[Found]]:
    if base and (touched := changes.touched_entries(sides[0], sides[1], base)):
        return [side.releases(entries) for side, entries in zip(sides, touched, strict=True)]
    deployed = [side.releases(side.entries) for side in sides]
    return [[*own, *side.charts(own)] for side, own in zip(sides, deployed, strict=True)]


def _with_chart_options(found: list[Found], request: FolderRequest, tree: Tree, charts: ChartSource) -> list[Found]:
    """They are about one chart: the one of that name, or else the first. A chart's own folder needs none."""
    options = request.options
    named = {_chart_name(each) for each in found if each.entry.chart_path is None} - {""}
    meant = _given_name(request, tree, charts) if len(named) > 1 else ""
    meant = meant if meant in named else next(filter(named.__contains__, map(_chart_name, found)), "")

    def given(each: Found) -> Found:
        if each.entry.chart_path is not None and named:
            return each
        if each.entry.chart_path is None and _chart_name(each) not in (meant, ""):
            return each
        own = replace(
            each.request, upgrade_from=options.upgrade_from, upgrade_from_version=options.upgrade_from_version
        )
        if each.entry.chart_path is not None:
            return replace(each, request=own)
        own = replace(own, chart=options.chart, version=options.version)
        has_chart = options.chart or request.chart_path is not None
        return replace(each, request=own, chart_path=request.chart_path if has_chart else each.chart_path)

    return list(map(given, found))


def _chart_name(found: Found) -> str:
    return last_step(found.release.chart.chart) if found.release and found.release.chart else ""


def _given_name(request: FolderRequest, tree: Tree, charts: ChartSource) -> str:
    with suppress(PlaygroundError):
        if request.chart_path is not None:
            return own_charts.read_chart(tree, request.chart_path).name
        if request.options.chart:
            return charts.resolve(ChartReference(request.options.chart, version=request.options.version or "")).name
    return ""


class _Planner:
    def __init__(self, request: FolderRequest, sides: Sequence[Revision], publish: Publish) -> None:
        self._request, self._head, self._old, self._publish = request, sides[0], sides[-1], publish
        self._index = FileIndex()
        self._charts: dict[tuple[Revision, str], Chart] = {}
        self._references: dict[str, str] = {}  # by digest
        self._definitions = {
            side: fingerprint([each.text.strip() for _, each in side.cluster.definitions]) for side in sides
        }

    def plan(self, head: Sequence[Found], old: Sequence[Found]) -> Plan:
        pairs = changes.counterparts(head, old)
        chosen = [
            (each, old[pairs[at]] if at in pairs else None) for at, each in enumerate(head) if self._is_chosen(each)
        ]
        if self._request.options.resource and not chosen and not self._request.base:
            names = ", ".join(each.name for each in head[:30])
            raise BadRequest(f"The folder has no release {self._request.options.resource!r}. Choose from {names}.")
        changed = [
            (each, before)
            for each, before in chosen
            if not before or self._fingerprint(each, self._head) != self._fingerprint(before, self._old)
        ]
        limits.FOLDER_RELEASES.enforce(len(changed))
        # An input that is broken hides its releases, and has not removed them.
        kept, unread = {*pairs.values()}, {each.entry.label for each in head if not each.request.resource}
        gone = (each for at, each in enumerate(old) if at not in kept and each.entry.label not in unread)
        removed = [self._removed(each) for each in gone if each.request.resource and self._is_chosen(each)]
        releases = sorted([*(self._planned(*pair) for pair in changed), *removed], key=lambda each: each.name)
        return Plan((), _numbered(releases), self._index.files, tuple(self._head.cluster.definitions))

    def _is_chosen(self, found: Found) -> bool:
        wanted, resource = self._request.options.resource, found.request.resource or ""
        return not wanted or wanted in (found.name, resource, re.split("[./]", resource)[-1])

    def _removed(self, found: Found) -> PlannedRelease:
        assert self._request.base
        return PlannedRelease(found.name, obstacle=REMOVED.format(self._request.base.name), is_removed=True)

    def _planned(self, found: Found, before: Found | None) -> PlannedRelease:
        # Hundreds of releases may share a remote base, which their checks find in the cache.
        request, obstacle = replace(found.request, remote_bases=()), found.obstacle or _unknown_chart(found)
        try:
            if found.chart_path is not None:
                request = replace(request, chart=self._reference(self._head, found.chart_path), version=None)
            if before and not before.obstacle:
                request = replace(request, upgrade_from_values=before.request.inputs)
                if before.chart_path is not None and self._old.tree.is_chart(before.chart_path):
                    old_chart = self._reference(self._old, before.chart_path)
                    request = replace(request, upgrade_from=None if old_chart == request.chart else old_chart)
        except PlaygroundError as error:
            obstacle = str(error)
        return PlannedRelease(
            found.name,
            self._index.add(request),
            str(request.chart or (found.release and found.release.chart))
            if found.chart_path is None
            else found.chart_path,
            found.chart_path,
            self._fingerprint(found, self._head),
            obstacle,
            _place_of(found) if obstacle else None,
            is_defaults=not found.entry.paths and not found.entry.is_given,
        )

    def _fingerprint(self, found: Found, side: Revision) -> str:
        chart = found.chart_path
        with suppress(PlaygroundError):
            chart = None if chart is None else self._chart(side, chart).digest
        return fingerprint(changes.deployed(found), chart, self._definitions[side]).hex()

    def _chart(self, side: Revision, path: str) -> Chart:
        if (side, path) not in self._charts:
            self._charts[side, path] = own_charts.read_chart(side.tree, path)
        return self._charts[side, path]

    def _reference(self, side: Revision, path: str) -> str:
        chart = self._chart(side, path)
        if chart.digest not in self._references:
            self._references[chart.digest] = self._publish(chart)
        return self._references[chart.digest]


def _unknown_chart(found: Found) -> str:
    """Nobody is there to ask which chart is meant. A path outside the folder must not be read from the disk."""
    release = found.release
    if not release or release.refusal or found.request.chart or found.chart_path is not None:
        return ""
    if not release.chart:
        is_broken = any(problem.severity == "error" for problem in release.problems)
        return "" if is_broken or found.entry.is_given else NO_CHART
    path = posixpath.join(release.chart.repository, release.chart.chart)
    if path.startswith((".", "/", "~", "file://")) and not found.entry.is_given:
        return f"Its chart, {path}, is not in the folder that was given."
    return ""


def _place_of(found: Found) -> Place | None:
    place = found.release and (found.release.chart_place or found.release.place)
    if place:
        return replace(place, snippet="")  # nothing has told which of its values are secret
    return Place(input_name(found.entry.paths[0]), 1, 1) if found.entry.paths else None


def _numbered(releases: Sequence[PlannedRelease]) -> tuple[PlannedRelease, ...]:
    firsts = {each.name: at for at, each in reversed(list(enumerate(releases)))}
    return tuple(
        each if firsts[each.name] == at else replace(each, name=f"{each.name} ({at - firsts[each.name] + 1})")
        for at, each in enumerate(releases)
    )
