"""Reads a folder at one revision into its releases, each with a request that checks it alone."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from playground import error_boundary
from playground.charts.reference import ChartSource
from playground.inputs.kustomize.entry_points import needed_with
from playground.inputs.kustomize.fields import FILE_NAMES
from playground.inputs.kustomize.remote_bases import remote_bases_of
from playground.inputs.release import Release
from playground.inputs.several import for_each_release, readable_releases, release_requests
from playground.repository import layout, own_charts
from playground.repository.entries import Entry, chart_entries, entries_in, whole_files
from playground.repository.named_files import Referents, with_named_files
from playground.repository.objects import Written, objects_in
from playground.repository.own_cluster import OwnCluster
from playground.repository.plan import FolderRequest
from playground.repository.tree import Tree, path_of
from playground.request import CheckRequest, File, RemoteBase

NOTHING_DEPLOYED = re.compile("nothing to check|(?i:no Helm release)")
FLUX_KUSTOMIZATION = "kustomize.toolkit.fluxcd.io/v"


@dataclass(frozen=True)
class Found:
    entry: Entry
    request: CheckRequest
    release: Release | None = None  # None if it cannot be read, which its check will explain
    chart_path: str | None = None
    obstacle: str = ""

    @property
    def name(self) -> str:
        resource = self.request.resource
        if resource and (self.entry.is_given or self.entry.label == "."):
            return resource
        return ": ".join(filter(None, (self.entry.label, resource)))


class Revision:
    def __init__(self, tree: Tree, request: FolderRequest, charts: ChartSource) -> None:
        self.tree, self._request, self._charts = tree, request, charts
        self._remote: dict[str, RemoteBase] = {}  # by URL, so that not even a failure is waited for twice
        searched = layout.files_to_search(tree.paths, request.folders)
        for path in (path for path in searched if path not in tree.outlined):
            tree.read(path)
        self._searched = whole_files(tree, searched)

    @cached_property
    def entries(self) -> list[Entry]:
        """Those with a file in the folders that were asked for."""
        found, given = self._in_folders(), self._request.files
        for entry in (each for each in found if each.is_built):
            self._remote_bases(File(path, self.tree.text(path)) for path in entry.paths)
        if self._remote:  # only now is it known which of them hold a release, and what that refers to
            found = self._in_folders()
        if given is not None and (not given or given[0] in self.tree.paths):
            paths = tuple(path for path in given if path in self.tree.paths)
            found.append(Entry(next(iter(paths), self._request.chart_path or "."), paths, is_given=True))
        return found

    @cached_property
    def cluster(self) -> OwnCluster:
        return OwnCluster(self._objects)

    def paths_of(self, entry: Entry) -> list[str]:
        """Without the files that only a reading shows it to name."""
        return [*entry.paths, *(each.path for each in self._referred_by(entry))]

    def needed_with(self, entry: Entry, paths: Collection[str]) -> set[str]:
        """Of a built entry's files, those of the deployments that need one of these."""
        return needed_with({path: self.tree.text(path) for path in entry.paths}, paths, self._remote.values())

    def releases(self, entries: Iterable[Entry]) -> list[Found]:
        """A file that another input reads whole, as one helmfile does the next, is no input of its own."""
        found = [each for entry in entries for each in self._read(entry)]
        further = {(each.entry, file) for each in found if not each.entry.is_built for file in each.request.inputs}
        named = {
            path: entry
            for entry, file in further
            if (path := path_of(file.name)) not in entry.paths and file.text.strip() == self.tree.text(path).strip()
        }

        def is_part(entry: Entry) -> bool:
            whole = named.get(entry.label)
            return bool(whole and whole.label not in named and not entry.is_given and entry.chart_path is None)

        return [each for each in found if not is_part(each.entry) and self._is_asked_for(each)]

    def charts(self, deployed: Sequence[Found]) -> list[Found]:
        """A chart that a release deploys is checked with that release's values, and not with its defaults."""
        used = {self._request.chart_path, *(each.chart_path for each in deployed)}
        folders = (
            each for each in layout.chart_folders(self.tree.paths) if layout.is_under(each, self._request.folders)
        )
        return self.releases(
            entry
            for folder in folders
            for entry in chart_entries(self.tree, folder, folder not in used or not deployed)
        )

    def _in_folders(self) -> list[Entry]:
        found = entries_in(self.tree, self._searched, self._remote.values())
        return [each for each in found if any(layout.is_under(path, self._request.folders) for path in each.paths)]

    def _remote_bases(self, files: Iterable[File]) -> tuple[RemoteBase, ...]:
        found = remote_bases_of(files, self._charts, self._remote.values())
        self._remote |= {each.url: each for each in found}
        return found

    @cached_property
    def _objects(self) -> list[Written]:
        return list(objects_in(self.tree, (path for path in self._searched if path.lower().endswith(("yaml", "yml")))))

    @cached_property
    def _referents(self) -> Referents:
        return Referents(self.tree, self._objects)

    def _referred_by(self, entry: Entry) -> list[Written]:
        return [] if entry.is_built or entry.is_given else self._referents.of(entry.paths)

    def _read(self, entry: Entry) -> Iterator[Found]:
        request = replace(self._request.options, resource=None, chart=None, version=None, chart_for=None)
        request = replace(request, upgrade_from=None, upgrade_from_version=None)
        try:
            request = replace(request, inputs=tuple(map(self.tree.file, entry.paths)))
            if not self.tree.wanted.isdisjoint(entry.paths):
                return
            request = self._referents.added(request, self._referred_by(entry))
            request = replace(request, remote_bases=self._remote_bases(request.inputs))
            read = [(each, _readable(each)) for each in for_each_release(request) or [request]]
            # Most inputs name no files, and with hundreds of releases in one, every further reading counts.
            if any(not each or each.claims or any(gap.file for gap in each.gaps) for _, each in read):
                read = [(each, _readable(each)) for each in release_requests(self._completed(request))]
        except Exception as crash:  # one broken input stops no other
            yield Found(entry, request, obstacle=str(error_boundary.explained(crash)))
            return
        yield from filter(None, (self._found(entry, *pair) for pair in read))

    def _completed(self, request: CheckRequest) -> CheckRequest:
        """A file that it names may name a remote base, whose release may need a further file."""
        while True:
            request = with_named_files(request, self.tree)
            bases = self._remote_bases(request.inputs)
            if [each.url for each in bases] == [each.url for each in request.remote_bases]:
                return request
            request = replace(request, remote_bases=bases)

    def _found(self, entry: Entry, request: CheckRequest, release: Release | None) -> Found | None:
        if not release:
            return Found(entry, request)
        if entry.chart_path is not None:
            return Found(entry, request, release, entry.chart_path)
        path = own_charts.path_in(self.tree, release, next(iter(entry.paths), ""), self._request.remotes)
        is_plain_manifests = path is not None and not self.tree.is_chart(path)
        if not entry.is_given and (is_plain_manifests or _deploys_no_chart(release)):
            return None
        request = replace(_without_absent_files(request, release), resource=release.resource or None)
        if entry.paths and not entry.is_given:
            own = self.cluster.for_release(
                self._request.options.namespace or release.namespace, entry.paths, release.cluster
            )
            for file in own:  # a policy's parameter may have come as an outline
                self.tree.read(path_of(file.name))
            request = replace(request, cluster=(*own, *request.cluster))
        return Found(entry, request, release, None if is_plain_manifests else path)

    def _is_asked_for(self, found: Found) -> bool:
        """All that an overlay deploys is, and of what a wider input deploys, what is written in the folders."""
        entry, release = found.entry, found.release
        if entry.is_given or entry.chart_path is not None or not release or "" in self._request.folders:
            return True
        overlay = [path for path in entry.paths if posixpath.basename(path) in FILE_NAMES][:1]
        places = [
            release.place,
            *(each.place for each in release.settings),
            *(each.places[0] for each in release.problems if each.places),
        ]
        overlay += [path for path in entry.paths if FLUX_KUSTOMIZATION in self.tree.text(path)]
        paths = {entry.paths[0], *overlay, *(path_of(place.file) for place in places if place)}
        return any(layout.is_under(path, self._request.folders) for path in paths)


def _readable(request: CheckRequest) -> Release | None:
    return next(readable_releases([request]), None)


def _deploys_no_chart(release: Release) -> bool:
    """Such as Terraform that only configures the Helm provider."""
    errors = {problem.kind for problem in release.problems if problem.severity == "error"}
    is_empty = release.refusal and NOTHING_DEPLOYED.search(release.refusal.message)
    return not release.resources and (errors == {"missing-input"} or bool(is_empty))


def _without_absent_files(request: CheckRequest, release: Release) -> CheckRequest:
    """An optional values file that the repository lacks is known to add nothing, unless its path is a guess."""
    optional = [gap for gap in release.gaps if gap.file and gap.step == "judged"]
    stand_ins = [each for each in release.assumptions if each.stand_in]
    guesses = {each.value for each in stand_ins if each.stand_in not in request.stand_ins} - {"", "{}"}
    absent = {
        each.stand_in: "{}"
        for each in stand_ins
        if any(f"`{each.stand_in}`" in gap.message for gap in optional)
        if not release.wanted_files and not any(guess in each.stand_in for guess in ("$", *guesses))
    }
    return replace(request, stand_ins=absent | request.stand_ins) if absent else request
