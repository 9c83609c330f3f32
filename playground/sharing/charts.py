"""Resolves `link:ID` to a link's frozen chart."""

from dataclasses import dataclass

from playground.charts.archive import unpack
from playground.charts.chart import Chart
from playground.charts.locations import InGit
from playground.charts.reference import ChartReference, ChartSource, Selection, Selector
from playground.common.caches import Cache
from playground.common.errors import BadRequest
from playground.sharing.frozen import MAIN, FrozenChart, thaw
from playground.sharing.models import Archive, Link
from playground.sharing.references import LINK

_described: Cache[dict[str, FrozenChart]] = Cache(1000)
_unpacked: Cache[Chart] = Cache(8)


@dataclass(frozen=True)
class LinkedCharts:
    """Any other reference, and any other version of a link's chart, is left to `others`."""

    others: ChartSource

    def resolve(self, reference: ChartReference) -> Chart:
        if not (frozen := _frozen(reference)):
            return self.others.resolve(reference)
        if frozen.origin and reference.version not in ("", frozen.version):
            return self.others.resolve(ChartReference(frozen.origin, version=reference.version))
        name = frozen.origin or reference.chart
        return _unpacked.get((frozen.digest, name), lambda: Chart(unpack(archive_of(frozen)), name))

    def download(self, url: str) -> bytes:
        return self.others.download(url)

    def file_at(self, url: str) -> Selection:
        return self.others.file_at(url)

    def files_in(self, location: InGit, select: Selector) -> Selection:
        return self.others.files_in(location, select)

    def versions(self, reference: ChartReference) -> list[str]:
        if not (frozen := _frozen(reference)):
            return self.others.versions(reference)
        return self.others.versions(ChartReference(frozen.origin)) if frozen.origin else [frozen.version]


def archive_of(chart: FrozenChart) -> bytes:
    return bytes(Archive.objects.get(digest=chart.digest).data)


def _frozen(reference: ChartReference) -> FrozenChart | None:
    if not (match := LINK.fullmatch(reference.chart.strip())):
        return None
    links = Link.objects.filter(id=match[1])
    charts = _described.get(match[1], lambda: thaw(links.get().frozen).charts) if links.exists() else {}
    if chart := charts.get(match[2] or MAIN):
        return chart
    raise BadRequest("That link has been deleted, or was shared without its chart. Give a chart.")
