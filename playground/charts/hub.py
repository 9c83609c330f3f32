"""Finding a chart's repository through Artifact Hub."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from urllib.parse import quote, urlencode

import msgspec

from playground.charts import semver, spelling
from playground.charts.access import HUB_VARIABLE
from playground.charts.downloads import Downloads, Freshness
from playground.charts.failures import NotFound, Unreachable, listed
from playground.charts.locations import InRegistry, InRepository, OnHub, in_registry
from playground.charts.reference import SearchResult
from playground.common.caches import Cache
from playground.common.errors import BadRequest

HELM_KIND, LARGEST_PAGE, LONGEST_QUERY = 0, 60, 200
ADVICE = "Give the repository's URL and the chart's name, such as https://charts.example/stable/redis."


class _Repository(msgspec.Struct):
    name: str
    url: str
    official: bool | None = None


class _Package(msgspec.Struct):
    name: str
    repository: _Repository
    version: str = ""
    description: str = ""
    official: bool | None = None
    stars: int = 0
    content_url: str = ""

    @property
    def location(self) -> InRepository | InRegistry:
        """An OCI repository's URL already ends with the chart's name."""
        url = self.repository.url.rstrip("/")
        return in_registry(url) if url.startswith("oci://") else InRepository(url, self.name)

    @property
    def is_official(self) -> bool:
        return bool(self.official or self.repository.official)


class _Page(msgspec.Struct):
    packages: list[_Package] = []


_searches: Cache[list[_Package]] = Cache(500)


def search(downloads: Downloads, text: str) -> list[SearchResult]:
    return [
        SearchResult(p.name, p.location.reference, p.repository.name, p.version, p.description, p.is_official, p.stars)
        for p in _search(downloads, text)
    ]


def find(downloads: Downloads, wanted: OnHub) -> InRepository | InRegistry:
    try:
        package = _listed(downloads, wanted) if wanted.repository else _only_match(downloads, wanted.name)
        version = _tag(downloads, package, wanted.version) or wanted.version
    except Unreachable as error:
        raise Unreachable(f"{wanted.name!r} could not be looked up on Artifact Hub. {error} {ADVICE}") from error
    return replace(package.location, version=version)


def _tag(downloads: Downloads, package: _Package, version: str) -> str:
    """Artifact Hub shows the tag v1.2.0 as the version 1.2.0. Only `content_url` has it as the registry does."""
    if not isinstance(package.location, InRegistry) or (version and not semver.is_exact(version)):
        return ""
    freshness = Freshness.EXACT if version else Freshness.NEWEST
    with suppress(NotFound):
        url = _package(
            downloads, freshness, package.repository.name, package.name, version.removeprefix("v")
        ).content_url
        return in_registry(url).version if url.startswith("oci://") else ""
    return ""


def _package(downloads: Downloads, freshness: Freshness, *steps: str) -> _Package:
    url = "/".join([f"{_api(downloads)}/helm", *(quote(step, safe="") for step in steps if step)])
    package = downloads.document(
        f"package {url}",
        freshness,
        partial(downloads.request, url),
        lambda response: msgspec.msgpack.encode(response.json(_Package)),
    )
    return msgspec.msgpack.decode(package, type=_Package)


def _listed(downloads: Downloads, wanted: OnHub) -> _Package:
    try:
        return _package(downloads, Freshness.PINNED, wanted.repository, wanted.name)
    except NotFound:
        problem = f"{wanted.repository}/{wanted.name} is in no well-known repository, and not on Artifact Hub."
        raise NotFound(f"{problem} {_choices(_search(downloads, wanted.name))}") from None


def _only_match(downloads: Downloads, name: str) -> _Package:
    found = _search(downloads, name)
    named = [package for package in found if package.name.lower() == name]
    best = [package for package in named if package.is_official] or named
    if len(best) == 1:
        return best[0]
    if named:
        raise BadRequest(f"Several charts are named {name!r}. {_choices(named)}")
    raise NotFound(f"Artifact Hub has no chart named {name!r}. {_choices(found)}")


def _choices(packages: list[_Package]) -> str:
    return f"Did you mean {listed([package.location.reference for package in packages])}?" if packages else ADVICE


def _search(downloads: Downloads, text: str) -> list[_Package]:
    words = " ".join(spelling.clean(text[:LONGEST_QUERY]).lower().split())
    if not words:
        return []
    query = urlencode({"ts_query_web": words, "kind": HELM_KIND, "facets": "false", "limit": LARGEST_PAGE})
    url = f"{_api(downloads)}/search?{query}"

    def ask() -> list[_Package]:
        with downloads.request(url, {}) as response:
            return response.json(_Page).packages

    return _searches.get((downloads.access, url), ask)


def _api(downloads: Downloads) -> str:
    if not downloads.access.artifact_hub:
        raise BadRequest(f"Charts cannot be looked up by name here, as {HUB_VARIABLE} is empty. {ADVICE}")
    return f"{downloads.access.artifact_hub}/api/v1/packages"
