"""The deployments among a request's files, each built once for all of its releases."""

import posixpath
import re
from collections import Counter
from dataclasses import replace
from functools import cached_property

from playground.common.caches import Cache
from playground.common.limits import MIB
from playground.inputs.draft import FittedRequest
from playground.inputs.gitops import installation
from playground.inputs.kustomize import source_ignore
from playground.inputs.kustomize.build import Output
from playground.inputs.kustomize.entries import Entry
from playground.inputs.kustomize.files import Files, Manifest, is_remote
from playground.inputs.kustomize.layout import Deployment, Layout, entry_of
from playground.inputs.kustomize.unit import Unit
from playground.report import Place
from playground.request import CheckRequest

BYTES_PER_CHARACTER = 120  # rough: each text is parsed as it is written, and again as it is built
_repositories: Cache["Repository"] = Cache(192 * MIB, weigh=lambda each: BYTES_PER_CHARACTER * each.size)


def repository_of(request: CheckRequest) -> "Repository":
    guesses = request.guesses if isinstance(request, FittedRequest) else {}
    key = request.inputs, request.remote_bases, *(tuple(each.items()) for each in (request.stand_ins, guesses))
    return _repositories.get(key, lambda: Repository(request))


class Repository:
    def __init__(self, request: CheckRequest) -> None:
        self.request = request
        self.files = Files({file.name: file.text for file in request.inputs}, request.remote_bases)
        self._texts = [self.files.file(path).text for path in self.files]
        self.size: int = sum(map(len, self._texts))
        self.layout = Layout(self.files)
        self._units: dict[Deployment, Unit] = {}

    @cached_property
    def units(self) -> list[Unit]:
        """Those that hold a release, or may among the files that were not given."""
        layout, found = self.layout, []
        for deployment in (*layout.by_flux, *layout.roots):
            entry = entry_of(self.files, deployment)
            only_serves = (self.is_about_flux(entry) or deployment in self.providers) and not layout.holds_release(
                deployment
            )
            if entry not in self._above and not only_serves:
                found.append(self.unit(self._with_pasted_flux(deployment)))
        if self._pasted and not any(layout.holds_release(each.deployment) for each in found):
            return [self._pasted]
        return [each for each in found if layout.holds_release(each.deployment) or each.lacks_resources]

    @cached_property
    def releases(self) -> list[tuple[str, Place, Unit, Output | Entry | None]]:
        return [(label, place, unit, release) for unit in self.units for label, place, release in unit.releases()]

    @cached_property
    def providers(self) -> list[Deployment]:
        """Kustomizations that are given, perhaps in part, for a source or a ConfigMap which they make."""
        layout = self.layout
        wanted = {key for path in self.files for each in self.files.manifests(path) for key in each.referred}
        paths = (path for key in sorted(wanted) for path in layout.providers.get(key, ()))
        found = dict.fromkeys(each for path in paths for each in layout.deployers.get(path, ()))
        return [each for each in found if not each.flux and entry_of(self.files, each) != self._first]

    @cached_property
    def unopened(self) -> list[Manifest]:
        """The Flux Kustomizations whose folders were not given, or perhaps only in part."""
        taken = {each.deployment.flux for each in self.units}
        return [each for each in self.layout.flux_kustomizations if each not in taken and each.path not in self._above]

    @cached_property
    def strays(self) -> list[Manifest]:
        """Releases that nothing deploys, and that came in no file which is there for another reason."""
        deployed = {path for each in self.units for path in each.paths}
        deployed.update(path for each in self.layout.by_flux for path in self.layout.scan(each).ignored)
        return [
            each
            for each in self.layout.objects
            if not is_remote(each.path)
            if each.is_helm_release and each.path not in deployed and not self._has_other_use(each.path)
        ]

    @cached_property
    def named_files(self) -> set[str]:
        """The names of the inputs that are kustomize's, and so no values for Helm."""
        own = {*self.layout.named, *self.files.kustomizations.values(), *(each.path for each in self.layout.objects)}
        scans = map(self.layout.scan, self.layout.by_flux)
        own.update(path for each in scans for path in (*each.foreign, *each.ignored))
        own.update(path for path in self.files if posixpath.basename(path) == source_ignore.FILE_NAME)
        own.update(filter(self.is_about_flux, self.files))  # such as the values of the Flux Operator's own release
        return {self.files.file(path).name for path in own if path in self.files}

    def unit(self, deployment: Deployment, ancestors: tuple[Deployment, ...] | None = None) -> Unit:
        if deployment not in self._units:
            if ancestors is None:
                ancestors = next(self.layout.ancestries(deployment.flux)) if deployment.flux else ()
            parent = self.unit(ancestors[-1], ancestors[:-1]) if ancestors else None
            self._units[deployment] = Unit(self, deployment, parent)
        return self._units[deployment]

    def loose(self, kind: str, name: str) -> list[Manifest]:
        return self._by_name.get((kind, name), [])

    def uses(self, variable: str) -> int:
        return self._uses[variable]

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(name for text in self._texts for name in re.findall(r"\$\{#?(\w+)", text))

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], list[Manifest]]:
        found: dict[tuple[str, str], list[Manifest]] = {}
        for each in self.layout.objects:
            found.setdefault((each.kind, each.string("metadata", "name")), []).append(each)
        return found

    @cached_property
    def _first(self) -> str:
        return next(iter(self.files))

    @cached_property
    def _above(self) -> set[str]:
        """The files that deploy the first. They are given for what they do to it, and only in part."""
        own = [each for each in self.layout.flux_kustomizations if each.path == self._first]
        chains = (next(self.layout.ancestries(each)) for each in own)
        return {entry_of(self.files, each) for chain in chains for each in chain} - {self._first}

    @cached_property
    def _homeless(self) -> list[Manifest]:
        """Flux Kustomizations whose path leads to none of the files, as when they are pasted without their folders."""
        placed = {each.flux for each in self.layout.by_flux}
        reached = {path for each in self.layout.roots for path in self.layout.reach(each).routes}
        return [each for each in self.layout.flux_kustomizations if each not in placed and each.path not in reached]

    def _with_pasted_flux(self, deployment: Deployment) -> Deployment:
        own = [each for each in self._homeless if each.path == self._first or not self._has_source(each.path)]
        is_only = (
            not deployment.flux and len(own) == len(self.layout.roots) == len(self.layout.flux_kustomizations) == 1
        )
        return replace(deployment, flux=own[0]) if is_only else deployment

    @cached_property
    def _pasted(self) -> Unit | None:
        """Releases that are pasted beside the Flux Kustomization which seems to deploy them."""
        releases = [each for each in self.layout.objects if each.is_helm_release]
        names = {each.string("metadata", "name") for each in releases}
        own = [each for each in self._homeless if len(self._homeless) == 1 or each.string("metadata", "name") in names]
        if not releases or len(own) != 1:
            return None
        needed = (each for each in self.layout.objects if each.is_helm_release or each.kind == "ConfigMap")
        return Unit(self, Deployment(".", own[0]), None, tuple(dict.fromkeys(each.path for each in needed)))

    def is_about_flux(self, path: str) -> bool:
        return path != self._first and bool(installation.facts_in(self.files.file(path)))

    def _has_source(self, path: str) -> bool:
        return any(each.kind.endswith(("Repository", "HelmChart")) for each in self.files.manifests(path))

    def _has_other_use(self, path: str) -> bool:
        is_mixed = any(each.kind != "HelmRelease" for each in self.files.manifests(path))
        return (is_mixed and path != self._first) or self.is_about_flux(path)
