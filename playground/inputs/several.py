"""Parts a request with several releases into one for each, with only its own files and the options meant for it."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from playground.combining import PARTIAL_OPTIONS, without_options
from playground.common import limits
from playground.common.caches import Cache
from playground.inputs.named_files import Claim, owners
from playground.inputs.reader import read_release, resources_in
from playground.inputs.release import Release
from playground.request import CheckRequest

UPGRADE_OPTIONS = ("upgrade_from", "upgrade_from_version", "upgrade_from_values")
CHART_OPTIONS = tuple(option for option in PARTIAL_OPTIONS if option != "upgrade_from_values")

Claims = tuple[dict[str, tuple[Claim, ...]], dict[str, str]]  # those of each release, and the path that each file is
# Finding them reads every release of the paste, and each of those asks.
_claims: Cache[Claims] = Cache(16)


def release_requests(request: CheckRequest, given_chart: Callable[[], str] = str) -> list[CheckRequest]:
    """One for each release of the paste, whichever `resource` asks for. `given_chart` names the options' chart."""
    requests = for_each_release(request)
    if len(requests) < 2:
        return [request]
    on_other_charts, new = _on_other_charts(request, requests, given_chart), _not_installed(request, requests)
    if len(request.inputs) > 1:
        claims = _claims_in(request)
        requests = [_narrowed(each, each.resource or "", claims) for each in requests]
    requests = [without_options(each, CHART_OPTIONS) if each.resource in on_other_charts else each for each in requests]
    return [without_options(each, UPGRADE_OPTIONS) if each.resource in new else each for each in requests]


def with_own_files(request: CheckRequest) -> CheckRequest:
    """Without the files that only other releases name, which would be taken for further values."""
    if len(request.inputs) < 2 or len((release := read_release(request)).resources) < 2:
        return request
    return _narrowed(request, release.resource, _claims_in(request))


def counterpart(release: Release, other: CheckRequest) -> str | None:
    """The same release in another paste: the resource of its name, or else the one that installs under its name."""
    requests = for_each_release(other)
    if release.resource in (each.resource for each in requests):
        return release.resource
    alike = [each for each in readable_releases(requests) if each.name == release.name and not other.release]
    return max(alike, key=lambda each: each.namespace == release.namespace).resource if alike else None


def for_each_release(request: CheckRequest) -> list[CheckRequest]:
    names = resources_in(request)
    limits.RELEASES.enforce(len(names))
    return [replace(request, resource=name, chart_for=None) for name in names]


def readable_releases(requests: Sequence[CheckRequest]) -> Iterator[Release]:
    for request in requests:
        with suppress(Exception):  # its own check will say why, and it must stop no other
            yield read_release(request)


def _claims_in(request: CheckRequest) -> Claims:
    def read() -> Claims:
        claims = {release.resource: release.claims for release in readable_releases(for_each_release(request))}
        return claims, owners(claim for own in claims.values() for claim in own)

    options = (
        request.deployer,
        request.release,
        request.namespace,
        request.remote_bases,
        tuple(request.stand_ins.items()),
    )
    return _claims.get((request.inputs, options), read)


def _narrowed(request: CheckRequest, resource: str, known: Claims) -> CheckRequest:
    claims, owner = known
    own = {claim.file for claim in claims.get(resource, ()) if owner[claim.file] == claim.path}
    return replace(request, inputs=tuple(f for f in request.inputs if f.name in own or f.name not in owner))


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
        name = given_chart() or last_step(whole.chart or "")
        meant = [chart for chart in charts.values() if last_step(chart.chart) == name] or [*charts.values()][:1]
    return {resource for resource, chart in charts.items() if chart not in meant}


def last_step(reference: str) -> str:
    return posixpath.basename(reference.rstrip("/"))


def _not_installed(whole: CheckRequest, requests: Sequence[CheckRequest]) -> set[str]:
    """The releases that the installed side lacks, so that each is a first install."""
    if not whole.upgrade_from_values:
        return set()
    old = replace(whole, inputs=whole.upgrade_from_values, resource=None)
    new = [each.resource for each in readable_releases(requests) if not counterpart(each, old)]
    return set() if len(new) == len(requests) else set(new)  # plain values name no release, and stand for each
