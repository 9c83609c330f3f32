"""Sends each location on the network to the module that knows it."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from playground.charts import hub, registry, repository, selections, spelling
from playground.charts.chart import Chart
from playground.charts.dependencies import Dependency
from playground.charts.downloads import Downloads, Freshness
from playground.charts.locations import AtArchiveUrl, InGit, InRegistry, InRepository, OnHub, Versioned, WebAddress
from playground.charts.network import Response
from playground.charts.reference import SearchResult, Selection, Selector
from playground.common.errors import BadRequest

if TYPE_CHECKING:
    from playground.charts.gittree import GitPath


class Remote:
    def __init__(self, downloads: Downloads) -> None:
        self._downloads = downloads

    def fetch(self, location: AtArchiveUrl | Versioned) -> Chart:
        match self._settled(location):
            case AtArchiveUrl(url):
                return repository.fetch_archive(self._downloads, url)
            case InRepository() as settled:
                return repository.fetch(self._downloads, settled)
            case InRegistry() as settled:
                return registry.fetch(self._downloads, settled)
            case InGit() as settled:
                from playground.charts import git  # dulwich is slow to import

                return git.fetch(self._downloads, settled)

    def fetch_version(self, location: Versioned, version: str) -> Chart:
        """A tag or revision in the reference stands, unless `version` asks for another chart than it holds."""
        if location.version or not version or (isinstance(location, InGit) and location.page):
            chart = self.fetch(location)
            if version in ("", chart.version, location.version):
                return chart
        return self.fetch(replace(location, version=version))

    def tag_in_range(self, location: InRegistry | InGit, wanted: str, tag_filter: str) -> str:
        if isinstance(location, InRegistry):
            return registry.tag_in_range(self._downloads, location, wanted, tag_filter)
        from playground.charts import git

        return git.tag_in_range(self._downloads, location, wanted)

    def fetch_dependency(self, needed: Dependency) -> Chart:
        """Whatever a chart writes as a repository, it is never read as a path or an upload."""
        name, where, version = map(spelling.clean, (needed.name, needed.repository, needed.version))
        if where.startswith(("@", "alias:")):
            return self.fetch(spelling.named_in(where.removeprefix("@").removeprefix("alias:"), name, version))
        if not spelling.SCHEME.match(where):
            raise BadRequest(f"Its repository, {where[:200]!r}, is not a URL.")
        location = spelling.in_repository(where, name)
        return self.fetch(location if isinstance(location, InGit) else replace(location, version=version))

    def versions(self, location: AtArchiveUrl | Versioned) -> list[str]:
        match self._settled(location):
            case AtArchiveUrl(url):
                return [repository.fetch_archive(self._downloads, url).version]
            case InRepository() as settled:
                return repository.versions(self._downloads, settled)
            case InRegistry() as settled:
                return registry.versions(self._downloads, settled)
            case InGit() as settled:
                from playground.charts import git

                return git.versions(self._downloads, settled)

    def download(self, url: str) -> bytes:
        """With no credentials, since a stranger's chart may be what names the URL."""
        request = partial(self._downloads.request, url)
        return self._downloads.document(f"file {url}", Freshness.PINNED, request, Response.read)

    def file_at(self, url: str) -> Selection:
        return selections.from_address(self._downloads, url)

    def files_in(self, location: InGit, select: Selector) -> Selection:
        return selections.from_git(self._downloads, location, select)

    def git_tree(self, location: InGit) -> "tuple[GitPath, InGit]":
        from playground.charts import git

        return git.tree(self._downloads, location)

    def search(self, text: str) -> list[SearchResult]:
        return hub.search(self._downloads, text)

    def _settled(self, location: AtArchiveUrl | Versioned) -> AtArchiveUrl | InRepository | InRegistry | InGit:
        if isinstance(location, OnHub):
            return hub.find(self._downloads, location)
        if isinstance(location, WebAddress):
            return repository.interpret(self._downloads, location)
        return location
