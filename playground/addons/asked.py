"""The APIs of add-ons that a chart's templates ask `.Capabilities.APIVersions` for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from playground.addons.catalog import in_group
from playground.charts.chart import Chart
from playground.common.caches import Cache

ASKS = re.compile(rb"(?:APIVersions|apiVersions\.has)")
API = re.compile(r"""["`]((?:[a-z0-9-]+\.)+[a-z]+)/(v\d+(?:(?:alpha|beta)\d+)?)(/\w+)?["`]""")
DEFINED_GROUP = re.compile(r"""^ {1,4}group: *["']?([a-z0-9.-]+)""", re.MULTILINE)
# A chart asks for these to learn which distribution it is on, and then changes what else it renders.
DISTRIBUTIONS = re.compile(r"(?:^|\.)(?:openshift\.io|gke\.io|cloud\.google\.com|cattle\.io|eks\.amazonaws\.com)$")


@dataclass(frozen=True)
class Asked:
    apis: dict[str, tuple[str, ...]]  # by group, each as the chart writes it
    own_groups: frozenset[str]  # those for which it has a CRD among its templates


_asked: Cache[Asked] = Cache(64)


def asked_by(chart: Chart) -> Asked:
    return _asked.get(chart.digest, lambda: _read(chart))


def _read(chart: Chart) -> Asked:
    templates = [content for name, content in sorted(chart.files.items()) if "templates/" in name]
    found: dict[str, list[tuple[str, str]]] = {}
    for group, version, kind in (api for content in templates for api in _apis_in(content)):
        if not DISTRIBUTIONS.search(group):
            found.setdefault(group, []).append((version, kind))
    apis = {group: served for group, asks in found.items() if (served := _served(group, asks))}
    definitions = (content for content in templates if apis and b"kind: CustomResourceDefinition" in content)
    own = {group for content in definitions for group in DEFINED_GROUP.findall(content.decode(errors="replace"))}
    return Asked(apis, frozenset(own))


def _apis_in(content: bytes) -> Iterator[tuple[str, str, str]]:
    for ask in ASKS.finditer(content):
        start, end = content.rfind(b"{{", 0, ask.start()), content.find(b"}}", ask.end())
        if 0 <= start < end and end - start < 2000:
            yield from API.findall(content[start:end].decode(errors="replace"))


def _served(group: str, asks: list[tuple[str, str]]) -> tuple[str, ...]:
    """A chart that asks for several versions picks among them. It gets those that an add-on of today serves."""
    if add_ons := in_group(group):
        kept = [(version, kind) for version, kind in asks if any(f"{group}/{version}" in a.apis for a in add_ons)]
    else:
        newest = {kind: max((own for own, its in asks if its == kind), key=_maturity) for _, kind in asks}
        kept = [(version, kind) for version, kind in asks if version == newest[kind]]
    return tuple(dict.fromkeys(f"{group}/{version}{each}" for version, kind in kept for each in ("", kind)))


def _maturity(version: str) -> tuple[bool, bool, list[int]]:
    """Kubernetes' own order: v2, v1, v2beta1, v1beta2, v1beta1, v1alpha1."""
    return version[1:].isdecimal(), "beta" in version, list(map(int, re.findall(r"\d{1,9}", version)))
