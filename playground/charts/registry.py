"""Charts in OCI registries."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import chain
from urllib.parse import urlencode

import msgspec

from playground.charts import addresses, network, semver, tags, urls
from playground.charts.chart import Chart
from playground.charts.downloads import Downloads, Freshness, verified
from playground.charts.failures import NotFound, Unreachable, unknown_version
from playground.charts.locations import OCI_DIGEST, OCI_TAG, InRegistry
from playground.common import limits
from playground.common.errors import BadRequest

MANIFEST_TYPES = "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json"
CHART_LAYERS = ("application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip")
CHART_ARTIFACT = "application/vnd.cncf.helm.config.v1+json"
MOST_INDEX_ENTRIES = 8
CHALLENGE_FIELD = re.compile(r'\b(realm|service|scope)=(?:"([^"]*)"|([^\s,]*))', re.IGNORECASE)
NEXT_PAGE = re.compile(r'<([^<>]+)>\s*;\s*rel="?next')
WILDCARD = re.compile(r"(?:^|\.)[xX](?:\.|$)")
LEAST_PAGE_BYTES = 64 * limits.KIB  # what a page of tags counts as, so that endless pages end


class _Layer(msgspec.Struct, rename="camel"):
    media_type: str = ""
    digest: str = ""


class _Platform(msgspec.Struct):
    os: str = "unknown"


class _Entry(msgspec.Struct, rename="camel"):
    digest: str = ""
    artifact_type: str = ""
    platform: _Platform | None = None

    @property
    def is_for_machine(self) -> bool:
        return self.platform is not None and self.platform.os != "unknown"


class _Manifest(msgspec.Struct):
    layers: list[_Layer] = []
    manifests: list[_Entry] = []  # of an image index


class _Tags(msgspec.Struct):
    tags: list[str] | None = None


class _Token(msgspec.Struct):
    token: str = ""
    access_token: str = ""


def fetch(downloads: Downloads, location: InRegistry) -> Chart:
    client = _Client(downloads, location)
    tag = _tag(client, location.version)
    try:
        digest, revision = client.digests(tag)
    except NotFound:
        raise unknown_version(location.reference, location.version, client.versions(Freshness.RECHECK)) from None
    request = partial(client.request, f"blobs/{digest}")
    chart = Chart(client.downloads.archive(digest, request, location.reference))
    pin = "" if tag == chart.version.replace("+", "_") else f"@{tag}" if ":" in tag else f":{tag}"
    return Chart(chart.files, location.reference + pin, client.downloads.private, revision)


def tag_in_range(downloads: Downloads, location: InRegistry, wanted: str, tag_filter: str) -> str:
    for freshness in Freshness.NEWEST, Freshness.RECHECK:
        available = _Client(downloads, location).versions(freshness)
        if chosen := tags.newest_in_range(available, wanted, tag_filter):
            return chosen.replace("+", "_")
    raise unknown_version(location.reference, f"{wanted} ({tag_filter})" if tag_filter else wanted, available)


def versions(downloads: Downloads, location: InRegistry) -> list[str]:
    return _Client(downloads, location).versions(Freshness.NEWEST)


def _tag(client: "_Client", wanted: str) -> str:
    """Like Helm, takes `1.2` as a literal tag, and sees only strict X.Y.Z tags when it has to choose."""
    tag = wanted.replace("+", "_")
    if OCI_DIGEST.fullmatch(tag) or (OCI_TAG.fullmatch(tag) and not WILDCARD.search(tag.partition("-")[0])):
        return tag
    for freshness in Freshness.NEWEST, Freshness.RECHECK:
        available = client.versions(freshness)
        if chosen := semver.choose(list(filter(semver.STRICT.fullmatch, available)), wanted):
            return chosen.replace("+", "_")
    raise unknown_version(client.location.reference, wanted, available)


class _Client:
    """Speaks to one repository of a registry, and gets a token when it is asked for one."""

    def __init__(self, downloads: Downloads, location: InRegistry) -> None:
        self.location = location
        self.downloads = downloads.at(f"https://{location.host}/{location.path}")
        self._authorization: dict[str, str] = {}

    def digests(self, tag: str) -> tuple[str, str]:
        """That of the chart's archive, and in hexadecimal that of the manifest or index which the tag names."""

        def condensed(response: network.Response) -> bytes:
            manifest, revision = self._manifest(response, tag)
            for each in chain([manifest], self._listed_in(manifest)):
                for layer in each.layers:
                    if layer.media_type in CHART_LAYERS and OCI_DIGEST.fullmatch(layer.digest):
                        return f"{layer.digest} {revision}".encode()
            raise BadRequest(f"{self.location.reference}:{tag} is not a Helm chart. It may be a container image.")

        changing = Freshness.EXACT if semver.is_exact(tag.replace("_", "+")) else Freshness.NEWEST
        layer, _, revision = (
            self.downloads.document(
                f"manifest {self.location.reference} {tag}",
                Freshness.PINNED if ":" in tag else changing,  # a digest can never mean another chart
                lambda conditions: self.request(f"manifests/{tag}", {**conditions, "Accept": MANIFEST_TYPES}),
                condensed,
            )
            .decode()
            .partition(" ")
        )
        return layer, revision

    def _manifest(self, response: network.Response, tag: str) -> tuple[_Manifest, str]:
        body = response.read()
        if OCI_DIGEST.fullmatch(tag):
            verified(body, tag, f"The manifest of {self.location.reference}")
        manifest = network.Response(response.url, response.status, {}, iter([body])).json(_Manifest)
        return manifest, hashlib.sha256(body).hexdigest()

    def _listed_in(self, index: _Manifest) -> Iterator[_Manifest]:
        """An index may hold images and signatures beside the chart."""
        entries = [each for each in index.manifests if OCI_DIGEST.fullmatch(each.digest)]
        entries.sort(key=lambda each: (each.artifact_type != CHART_ARTIFACT, each.is_for_machine))
        for entry in entries[:MOST_INDEX_ENTRIES]:
            with self.request(f"manifests/{entry.digest}", {"Accept": MANIFEST_TYPES}) as response:
                manifest = self._manifest(response, entry.digest)[0]
            yield manifest

    def versions(self, freshness: Freshness) -> list[str]:
        name = f"tags {self.location.reference}"
        return self.downloads.document(name, freshness, partial(self.request, "tags/list"), self._tags).decode().split()

    @contextmanager
    def request(self, link: str, headers: Mapping[str, str]) -> Iterator[network.Response]:
        url, access = urls.join(self._base, link), self.downloads.access
        if urls.origin(url) != urls.origin(self._base):
            raise BadRequest(f"{self.location.host} continues its list of tags on another host.")
        with network.request(url, access, {**headers, **self._authorization}) as response:
            if response.status != 401 or urls.origin(response.url) != urls.origin(url):
                yield response
                return
        self._authorization = self._answer(response.headers.get("www-authenticate", ""))
        with network.request(url, access, {**headers, **self._authorization}) as response:
            yield response

    @cached_property
    def _base(self) -> str:
        """As for Docker, only a registry on this machine may do without TLS."""
        root = f"https://{self.location.host}/v2/"
        if addresses.is_loopback(urls.origin(root).host):
            try:
                with network.request(root, self.downloads.access, {}):
                    pass
            except Unreachable:
                root = root.replace("https", "http", 1)
        return f"{root}{self.location.path}/"

    def _tags(self, first: network.Response) -> bytes:
        found, page, size = first.json(_Tags).tags or [], first, 0
        while link := NEXT_PAGE.search(page.headers.get("link", "")):
            with self.request(urls.join(page.url, link[1]), {}) as page:
                more = page.json(_Tags).tags or []
            size += max(LEAST_PAGE_BYTES, sum(len(tag) + 64 for tag in more))
            limits.INDEX_BYTES.enforce(size)
            found += more
        return " ".join(semver.newest_first(tag.replace("_", "+") for tag in found)).encode()

    def _answer(self, challenge: str) -> dict[str, str]:
        credential = self.downloads.credential
        if not challenge.lower().startswith("bearer"):
            return {"Authorization": credential.header} if credential else {}
        fields = {name.lower(): quoted or bare for name, quoted, bare in CHALLENGE_FIELD.findall(challenge)}
        realm = fields.pop("realm", "")
        query = urlencode({**fields, "scope": f"repository:{self.location.path}:pull"})
        # A realm on another host gets only credentials of its own, and only for a registry that has some too.
        if credential and urls.origin(realm) != urls.origin(self._base):
            credential = self.downloads.access.credential_for(realm)
        headers = {"Authorization": credential.header} if credential else {}
        with network.request(f"{realm}{'&' if '?' in realm else '?'}{query}", self.downloads.access, headers) as answer:
            token = answer.json(_Token)
        return {"Authorization": f"Bearer {token.access_token or token.token}"}
