"""Charts over HTTP: from a repository with an index, or from an archive's URL."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from rapidfuzz import fuzz, process

from playground.charts import index, locations, network, registry, semver, urls
from playground.charts.archive import Files, unpack
from playground.charts.chart import Chart
from playground.charts.downloads import Downloads, Freshness
from playground.charts.failures import DigestMismatch, NotFound, listed, unknown_version
from playground.charts.locations import InRepository
from playground.common import limits
from playground.common.errors import BadRequest, PlaygroundError

NEAR_NAME_SCORE = 60


def fetch(downloads: Downloads, location: InRepository) -> Chart:
    if location.successor:
        with suppress(NotFound):
            if semver.is_exact(location.version):
                return fetch(downloads, replace(location, successor=""))
        with suppress(NotFound):
            return fetch(downloads, InRepository(location.successor, location.name, location.version))
    downloads = downloads.at(location.url)
    with suppress(NotFound, DigestMismatch):  # the remembered index may be behind
        return _fetch(downloads, location, Freshness.EXACT if semver.is_exact(location.version) else Freshness.NEWEST)
    return _fetch(downloads, location, Freshness.RECHECK)


def versions(downloads: Downloads, location: InRepository) -> list[str]:
    charts = _index(downloads.at(location.url), location.url, Freshness.NEWEST)
    own = list(charts.entries(_known_name(charts, location)))
    later = versions(downloads, InRepository(location.successor, location.name)) if location.successor else []
    return list(dict.fromkeys([*later, *own]))


def fetch_archive(downloads: Downloads, url: str) -> Chart:
    downloads = downloads.at(url)
    return Chart(_undigested(downloads, url, Freshness.NEWEST), url, downloads.private)


def interpret(downloads: Downloads, address: locations.WebAddress) -> InRepository | locations.AtArchiveUrl:
    """A URL alone is most often a repository and a name, but may be a repository, or an archive with an odd name."""
    path, mark, query = address.url.partition("?")
    parent, _, name = path.rpartition("/")
    whole = InRepository(address.url, "", address.version)
    likely = InRepository(parent + mark + query, name, address.version) if "://" in parent else whole
    with suppress(NotFound):
        _known_name(_index(downloads.at(likely.url), likely.url, Freshness.PINNED), likely)
        return likely
    with suppress(PlaygroundError):
        _index(downloads.at(whole.url), whole.url, Freshness.PINNED)
        return whole
    with suppress(PlaygroundError):
        fetch_archive(downloads, address.url)
        return locations.AtArchiveUrl(address.url)
    return likely  # fetching it takes a fresh look, and says what is wrong


def _fetch(downloads: Downloads, location: InRepository, freshness: Freshness) -> Chart:
    charts = _index(downloads, location.url, freshness)
    name = _known_name(charts, location)
    entries = charts.entries(name)
    version = semver.choose(list(entries), location.version)
    if version is None:
        raise unknown_version(f"{name} in {urls.shown(location.url)}", location.version, list(entries))
    chart = _download(downloads, location.url, entries[version])
    pinned = InRepository(location.url, name, "" if chart.version == version else version)
    return replace(chart, reference=pinned.reference, private=chart.private or downloads.private)


def _download(downloads: Downloads, repository: str, entry: index.Entry) -> Chart:
    if entry.url.startswith("oci://"):
        location = locations.in_registry(entry.url)
        return registry.fetch(downloads, replace(location, version=location.version or entry.version))
    url = urls.below(repository, entry.url)
    if not downloads.private or urls.origin(url) != urls.origin(repository):
        downloads = downloads.at(url)
    if not entry.digest:
        return Chart(_undigested(downloads, url, Freshness.EXACT), private=downloads.private)
    files = downloads.archive(entry.digest, partial(downloads.request, url), urls.shown(url))
    return Chart(files, private=downloads.private)


def _undigested(downloads: Downloads, url: str, freshness: Freshness) -> Files:
    def valid_archive(response: network.Response) -> bytes:
        unpack(data := response.read())
        return data

    return unpack(downloads.document(f"archive {url}", freshness, partial(downloads.request, url), valid_archive))


def _index(downloads: Downloads, repository: str, freshness: Freshness) -> index.Index:
    url = urls.below(repository, "index.yaml")
    condensed = downloads.document(
        f"index {url}",
        freshness,
        lambda conditions: downloads.request(url, {**conditions, **network.COMPRESSED}),
        lambda response: index.condense(response.chunks(limits.INDEX_BYTES), urls.shown(url)),
    )
    return index.Index(condensed)


def _known_name(charts: index.Index, location: InRepository) -> str:
    names, wanted, where = charts.names, location.name, urls.shown(location.url)
    matching = [wanted] if wanted in names else [name for name in names if not wanted or name.lower() == wanted.lower()]
    if len(matching) == 1:
        return matching[0]
    has = f"It has {listed(names)}." if names else "It is empty."
    if not wanted:
        raise BadRequest(f"{where} is a repository: add the name of a chart. {has}")
    near = [name for name, *_ in process.extract(wanted, names, scorer=fuzz.WRatio, score_cutoff=NEAR_NAME_SCORE)]
    raise NotFound(f"There is no chart {wanted!r} in {where}. " + (f"Did you mean {listed(near)}?" if near else has))
