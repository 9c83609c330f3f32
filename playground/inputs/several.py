"""Parts a request with several releases into one for each, with only its own files and the options meant for it."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from playground.combining import PARTIAL_OPTIONS, without_options
from playground.common import limits
from playground.inputs.named_files import owners
from playground.inputs.reader import read_release, resources_in
from playground.inputs.release import Release
from playground.request import CheckRequest

UPGRADE_OPTIONS = ("upgrade_from", "upgrade_from_version", "upgrade_from_values")
CHART_OPTIONS = tuple(option for option in PARTIAL_OPTIONS if option != "upgrade_from_values")


def release_requests(request: CheckRequest, given_chart: Callable[[], str] = str) -> list[CheckRequest]:
    """One for each release of the paste, whichever `resource` asks for. `given_chart` names the options' chart."""
    requests = _for_each_release(request)
    if len(requests) < 2:
        return [request]
    on_other_charts, new = _on_other_charts(request, requests, given_chart), _not_installed(request, requests)
    if len(request.inputs) > 1:
        requests = _with_own_files(requests)
    requests = [without_options(each, CHART_OPTIONS) if each.resource in on_other_charts else each for each in requests]
    return [without_options(each, UPGRADE_OPTIONS) if each.resource in new else each for each in requests]


def with_own_files(request: CheckRequest) -> CheckRequest:
    """Without the files that only other releases name, which would be taken for further values."""
    if len(request.inputs) < 2 or len((release := read_release(request)).resources) < 2:
        return request
    own = _with_own_files(_for_each_release(request))[release.resources.index(release.resource)]
    return replace(request, inputs=own.inputs)


def counterpart(release: Release, other: CheckRequest) -> str | None:
    """The same release in another paste: the resource of its name, or else the one that installs under its name."""
    requests = _for_each_release(other)
    if release.resource in (each.resource for each in requests):
        return release.resource
    alike = [each for each in readable_releases(requests) if each.name == release.name and not other.release]
    return max(alike, key=lambda each: each.namespace == release.namespace).resource if alike else None


def _for_each_release(request: CheckRequest) -> list[CheckRequest]:
    names = resources_in(request)
    limits.RELEASES.enforce(len(names))
    return [replace(request, resource=name, chart_for=None) for name in names]


def readable_releases(requests: Sequence[CheckRequest]) -> Iterator[Release]:
    for request in requests:
        with suppress(Exception):  # its own check will say why, and it must stop no other
            yield read_release(request)


def _with_own_files(requests: Sequence[CheckRequest]) -> list[CheckRequest]:
    claims = {release.resource: release.claims for release in readable_releases(requests)}
    owner = owners(claim for own in claims.values() for claim in own)

    def narrowed(request: CheckRequest) -> CheckRequest:
        own = {claim.file for claim in claims.get(request.resource or "", ()) if owner[claim.file] == claim.path}
        return replace(request, inputs=tuple(f for f in request.inputs if f.name in own or f.name not in owner))

    return list(map(narrowed, requests))


def _on_other_charts(whole: CheckRequest, requests: Sequence[CheckRequest], given_chart: Callable[[], str]) -> set[str]:
    """Options are about one chart: that of the release which is asked for, else of their name, else the first."""
    if not any(getattr(whole, option) for option in CHART_OPTIONS):
        return set()
    pasted = readable_releases([replace(request, chart=None, version=None) for request in requests])
    charts = {each.resource: replace(each.chart, version="") for each in pasted if each.chart}
    if len(set(charts.values())) < 2:
        return set()
    if (asked := whole.resource or whole.chart_for) in [request.resource for request in requests]:
        meant = [charts[asked]] if asked in charts else []
    else:
        name = given_chart() or _last_step(whole.chart or "")
        meant = [chart for chart in charts.values() if _last_step(chart.chart) == name] or [*charts.values()][:1]
    return {resource for resource, chart in charts.items() if chart not in meant}


def _last_step(reference: str) -> str:
    return posixpath.basename(reference.rstrip("/"))


def _not_installed(whole: CheckRequest, requests: Sequence[CheckRequest]) -> set[str]:
    """The releases that the installed side lacks, so that each is a first install."""
    if not whole.upgrade_from_values:
        return set()
    old = replace(whole, inputs=whole.upgrade_from_values, resource=None)
    new = [each.resource for each in readable_releases(requests) if not counterpart(each, old)]
    return set() if len(new) == len(requests) else set(new)  # plain values name no release, and stand for each
