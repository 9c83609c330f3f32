"""Takes the other releases out of a kustomization that deploys many, so that a link to one has only its own files."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from playground.charts.reference import ChartSource
from playground.common.errors import PlaygroundError
from playground.inputs import read_release, with_remote_bases
from playground.inputs.kustomize.entry_points import entry_points
from playground.inputs.kustomize.fields import Reference, joined
from playground.inputs.kustomize.files import Files, is_remote
from playground.inputs.kustomize.layout import Layout
from playground.inputs.release import Release
from playground.repository.changes import release_fingerprint
from playground.request import CheckRequest, File


def narrowed(request: CheckRequest, charts: ChartSource) -> CheckRequest:
    """The request as it is, unless the smaller one deploys the very same. Every line and offset stays."""
    with suppress(PlaygroundError):
        release = read_release(whole := with_remote_bases(request, charts))
        if len(release.resources) > 1 and (inputs := _own_inputs(whole, release)):
            smaller = replace(whole, inputs=inputs, resource=re.sub(r" \(\d+\)$", "", release.resource))
            if release_fingerprint(read_release(smaller)) == release_fingerprint(release):
                return replace(smaller, remote_bases=request.remote_bases)
    return request


def _own_inputs(request: CheckRequest, release: Release) -> tuple[File, ...]:
    texts = {file.name: file.text for file in request.inputs}
    layout = Layout(files := Files(texts, request.remote_bases))
    places = (release.place, release.chart_place, release.version_place, *(each.place for each in release.settings))
    needed = {joined(place.file) for place in places if place}
    others = {each.path for each in layout.objects if each.is_helm_release} - needed
    for reference in (each for each in _leading_only_to(others, needed, layout) if not is_remote(each.owner)):
        owner = files.file(reference.owner).name
        item = rf"""(?m)^[ \t]*- +(["']?){re.escape(reference.written)}\1[ \t]*(?:#.*?)?(?=\r?$)"""
        in_brackets = rf"""(?<=[\[,]) *(["']?){re.escape(reference.written)}\2 *(?:,|(?=\]))"""
        texts[owner] = re.sub(f"{item}|{in_brackets}", _blank, texts[owner], count=1)
    kept = {name: text for name, text in texts.items() if joined(name) not in others}
    entries = (names for names in entry_points(kept, request.remote_bases) if names[0] == request.inputs[0].name)
    return tuple(File(name, texts[name]) for name in next(entries, ()))


def _leading_only_to(others: set[str], needed: set[str], layout: Layout) -> Iterator[Reference]:
    for reach in map(layout.reach, (*layout.by_flux, *layout.roots)):
        to_others, to_needed = (
            {step for path in paths & reach.routes.keys() for step in (path, *reach.routes[path])}
            for paths in (others, needed)
        )
        unwanted = to_others - to_needed
        for each in (each for each in reach.references if each.role == "resource" and each.owner in to_needed):
            if layout.files.kustomizations.get(each.path, each.path) in unwanted:
                yield each


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])
