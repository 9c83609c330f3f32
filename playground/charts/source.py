"""The chart source: any reference, to a chart."""

import time
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from playground.charts import confirmation, dependencies, local, spelling, uploads
from playground.charts.access import Access
from playground.charts.chart import Chart
from playground.charts.locations import AtArchiveUrl, InGit, InRegistry, Location, OnDisk, Uploaded
from playground.charts.reference import FRESH_SECONDS, ChartReference, SearchResult, Selection, Selector
from playground.charts.store import Store
from playground.common import limits
from playground.common.caches import Cache
from playground.common.errors import BadRequest

if TYPE_CHECKING:
    from playground.charts.gittree import GitPath
    from playground.charts.remote import Remote

__all__ = ["Charts", "SearchResult"]

FILE_OVERHEAD_BYTES = 200
Confirmations = dict[str, confirmation.Confirmation]


@dataclass
class _Recent:
    """Holds its chart weakly, so that the size of `_charts` alone bounds the memory used."""

    answer: tuple[float, weakref.ref[Chart]] | None = None

    def chart(self) -> Chart | None:
        answer = self.answer
        return answer[1]() if answer and time.time() < answer[0] else None


def _weight(fetched: Chart | Selection) -> int:
    return sum(FILE_OVERHEAD_BYTES + len(content) for content in fetched.files.values())


_recent: Cache[_Recent] = Cache(5000)
_charts: Cache[Chart] = Cache(256 * limits.MIB, _weight)
_selections: Cache[Selection] = Cache(32 * limits.MIB, _weight)


@dataclass(frozen=True)
class Charts:
    """Cheap to make: the memory caches belong to the process."""

    store: Store
    access: Access
    not_before: float = 0  # a repository is asked again about whatever it confirmed before this time

    def resolve(self, reference: ChartReference) -> Chart:
        location, version = self._locate(reference), spelling.clean(reference.version)
        if isinstance(location, OnDisk):  # read every time, since the user or --fix may have edited it
            return self._load(location, version)
        recent = _recent.get((self.access, self.not_before, location, version, reference.tag_filter), _Recent)
        if chart := recent.chart():
            return chart
        chart = self._load(location, version, reference.tag_filter)
        confirmed = confirmation.of(chart)
        asked = confirmed.time if confirmed and not confirmed.is_overdue else time.time()
        until = uploads.expiry(location.reference) if isinstance(location, Uploaded) else asked + FRESH_SECONDS
        recent.answer = until, weakref.ref(chart)
        return chart

    def versions(self, reference: ChartReference) -> list[str]:
        location = self._locate(reference)
        if isinstance(location, OnDisk | Uploaded):
            return [self._read(location).version]
        return self._remote({}).versions(location)

    def download(self, url: str) -> bytes:
        return self._remote({}).download(url)

    def file_at(self, url: str) -> Selection:
        return self._remote({}).file_at(url)

    def files_in(self, location: InGit, select: Selector) -> Selection:
        key = self.access, self.not_before, location, select, time.time() // FRESH_SECONDS
        return _selections.get(key, lambda: self._remote({}).files_in(location, select))

    def search(self, text: str) -> list[SearchResult]:
        """Artifact Hub's charts for these words, best first."""
        return self._remote({}).search(text)

    def git_tree(self, location: InGit) -> "tuple[GitPath, InGit]":
        """All the files of one commit, and the location pinned to it."""
        return self._remote({}).git_tree(location)

    def upload(self, data: bytes) -> str:
        return uploads.add(self.store, data)

    def _remote(self, seen: Confirmations) -> "Remote":
        from playground.charts.downloads import Downloads
        from playground.charts.remote import Remote  # slow to import, and a local chart needs none of it

        return Remote(Downloads(self.store, self.access, not_before=self.not_before, confirmations=seen))

    def _locate(self, reference: ChartReference) -> Location:
        """`charts/app` could be a repository and a name. As in Helm, a chart on the disk comes first."""
        if self.access.local_paths and "://" not in reference.repository + reference.chart:
            path = Path(spelling.clean(reference.repository), spelling.clean(reference.chart))
            if reference.chart and local.holds_chart(path):
                return OnDisk(str(path))
        return spelling.locate(reference.chart, reference.repository)

    def _load(self, location: Location, version: str, tag_filter: str | None = None) -> Chart:
        """One object for one chart, so that what was computed from it is kept."""
        seen: Confirmations = {}
        if tag_filter is not None and isinstance(location, InRegistry | InGit):
            version = self._remote(seen).tag_in_range(location, version, tag_filter)
        if isinstance(location, OnDisk | Uploaded):
            chart = self._completed(self._read(location), seen)
        elif isinstance(location, AtArchiveUrl):
            chart = self._remote(seen).fetch(location)
        elif isinstance(location, InGit):
            seen[location.url] = confirmation.Confirmation(time.time())  # its branches and tags are listed every time
            chart = self._completed(self._remote(seen).fetch_version(location, version), seen)
        else:
            chart = self._remote(seen).fetch_version(location, version)
        kept = _charts.get((chart.digest, chart.reference, chart.private, chart.revision), lambda: chart)
        if seen:
            confirmation.note(kept, min(seen.values(), key=lambda each: (not each.is_overdue, each.time)))
        return kept

    def _read(self, location: OnDisk | Uploaded) -> Chart:
        if isinstance(location, Uploaded):
            return Chart(uploads.read(self.store, location.reference), location.reference, private=True)
        if not self.access.local_paths:
            raise BadRequest(
                f"{location.path[:200]!r} looks like a path on your machine, which this server cannot read. "
                "Upload the chart, or give its repository's URL and its name."
            )
        return local.read(location.path)

    def _completed(self, chart: Chart, seen: Confirmations) -> Chart:
        fetched: list[Chart] = []

        def fetch(needed: dependencies.Dependency) -> Mapping[str, bytes]:
            if needed.is_beside:
                raise BadRequest("An archive cannot reach a file:// folder. Run `helm dependency build`, then pack it.")
            fetched.append(self._remote(seen).fetch_dependency(needed))
            return fetched[-1].files

        files = dependencies.add_missing(chart.files, fetch)
        return replace(chart, files=files, private=chart.private or any(subchart.private for subchart in fetched))
