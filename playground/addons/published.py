"""An add-on's CRDs, taken from its chart or its release."""

import hashlib
import re
from dataclasses import dataclass, replace
from typing import Any

from playground.addons.catalog import ReleaseAsset
from playground.charts.chart import Chart
from playground.charts.reference import ChartReference, ChartSource
from playground.common import limits
from playground.common.caches import Cache
from playground.common.errors import BadRequest
from playground.common.values import value_at, with_value
from playground.manifests import cluster_objects
from playground.manifests.cluster_objects import CRD, ObjectText
from playground.manifests.document import parts_of
from playground.manifests.kube_object import GroupKind, text_at
from playground.render.defaults import default_values
from playground.render.helm import Target, render
from playground.render.renderer import helm_values
from playground.render.variants import without_schemas
from playground.request import File
from playground.tools import programs

TARGET = Target("3", "add-on", "default", f"{programs.DEFAULT_KUBE_VERSION}.0", ())
# What charts call the value that makes them render their CRDs. Some refuse two at once.
SWITCHES = (("installCRDs",), ("crds", "enabled"), ("crds", "install"), ("crds", "create"), ("crd", "create"))
IS_DEFINITION = re.compile(rf"""(?m)^kind: +["']?{CRD}\b""")
IN_CRDS_FOLDER = re.compile(r"(?!.*templates/)(?:.*/)?crds/.*\.ya?ml")
VERSION = re.compile(r"""(?:/bundle-version|app\.kubernetes\.io/version): *["']?v?([\w.-]+)""")


@dataclass(frozen=True)
class Published:
    name: str  # of the chart or the repository
    version: str
    crds: dict[GroupKind, ObjectText]


_published: Cache[Published] = Cache(
    64 * limits.MIB, weigh=lambda published: sum(len(each.text) for each in published.crds.values())
)


def published(charts: ChartSource, source: ChartReference | ReleaseAsset, version: str = "") -> Published:
    """With no version, the newest."""
    if isinstance(source, ReleaseAsset):
        content = charts.download(source.url(version))
        return _published.get(hashlib.sha256(content).digest(), lambda: _of_release(source, content))
    chart = charts.resolve(replace(source, version=version or source.version))
    return _published.get(chart.digest, lambda: _of_chart(chart))


def kind_defined_by(crd: ObjectText) -> GroupKind:
    spec = value_at(crd.head.data, ("spec",))
    return text_at(spec, "group"), text_at(spec, "names", "kind")


def _of_release(source: ReleaseAsset, content: bytes) -> Published:
    crds = _definitions(source.repository, [content.decode(errors="replace")])
    version = VERSION.search(next(iter(crds.values())).outline)
    return Published(source.repository, version[1] if version else "", crds)


def _of_chart(chart: Chart) -> Published:
    defaults = default_values(chart)
    switch = next((path for path in SWITCHES if isinstance(value_at(defaults, path), bool)), None)
    values: dict[str, Any] = with_value({}, switch, True) if switch else {}
    rendered = render(without_schemas(chart), TARGET, helm_values(values))
    texts = [chart.file(name).text for name in sorted(chart.files) if IN_CRDS_FOLDER.fullmatch(name)]
    texts += [] if rendered.error else [text for _, text in rendered.files]
    why = f" Its defaults do not render: {rendered.error[:300]}" if rendered.error else ""
    return Published(chart.name, chart.version, _definitions(f"The chart {chart.name}", texts, why))


def _definitions(name: str, texts: list[str], why: str = "") -> dict[GroupKind, ObjectText]:
    """A chart may have a CRD both with its schema and without, so the longer counts."""
    parts = sorted((part for text in texts for part in parts_of(text) if IS_DEFINITION.search(part)), key=len)
    found = (each for part in parts for each in cluster_objects.in_file(File(name, part)))
    if not (crds := {kind_defined_by(each): each for each in found}):
        raise BadRequest(f"{name} has no {CRD}.{why}")
    return crds
