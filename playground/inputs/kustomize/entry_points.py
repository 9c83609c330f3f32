"""Finds what a folder deploys through kustomize, and the few files that each such deployment needs."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice

from playground.inputs.editing.excerpt import shared
from playground.inputs.gitops import installation
from playground.inputs.kustomize.fields import Reference, items
from playground.inputs.kustomize.files import Files, Key, is_remote
from playground.inputs.kustomize.layout import Deployment, Layout, Reach, entry_of
from playground.request import RemoteBase

DEPLOYING = ("HelmRelease", "Kustomization")
Fit = tuple[bool, int]
LARGEST_ABOUT_FLUX = 100_000  # characters; `flux bootstrap` writes several times that, mostly CRDs
MOST_ANCESTRIES, MOST_FOREIGN = 50, 3


def entry_points(files: Mapping[str, str], remote: Iterable[RemoteBase] = ()) -> list[tuple[str, ...]]:
    """For each deployment that may hold a Helm release, the names of its entry file and of all others that it needs.

    Flux Kustomizations that share a file are one entry. One that several clusters deploy is an entry for each.
    """
    layout = Layout(Files(files, remote))
    by_entry: dict[str, list[Deployment]] = {}
    for deployment in (*layout.by_flux, *layout.roots):
        entry = entry_of(layout.files, deployment)
        if not is_remote(entry) and (layout.holds_release(deployment) or layout.lacks_remote(deployment)):
            by_entry.setdefault(entry, []).append(deployment)
    needs, found = _Needs(layout), []
    for entry, deployments in sorted(by_entry.items()):
        flux = deployments[0].flux
        for ancestors in islice(layout.ancestries(flux), MOST_ANCESTRIES) if flux else [()]:
            paths = dict.fromkeys((entry, *needs.of(deployments, ancestors)))
            found.append(tuple(layout.files.file(path).name for path in paths if not is_remote(path)))
    return list({frozenset(names): names for names in found}.values())


def needed_with(files: Mapping[str, str], chosen: Collection[str], remote: Iterable[RemoteBase] = ()) -> set[str]:
    """The names of all the files of those deployments that need one of the chosen files."""
    layout = Layout(Files(files, remote))
    needs, found = _Needs(layout), set()
    for deployment in (*layout.by_flux, *layout.roots):
        for ancestors in islice(layout.ancestries(deployment.flux), MOST_ANCESTRIES) if deployment.flux else [()]:
            names = {layout.files.file(path).name for path in needs.of([deployment], ancestors)}
            found |= set() if names.isdisjoint(chosen) else names
    return found


class _Needs:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.files = layout, layout.files
        self.about_flux: dict[str, list[str]] = {}  # by what they tell
        for path in (path for path in self.files if len(self.files.file(path).text) < LARGEST_ABOUT_FLUX):
            for name in installation.facts_in(self.files.file(path)):
                self.about_flux.setdefault(name, []).append(path)

    def of(self, deployments: Sequence[Deployment], ancestors: Sequence[Deployment]) -> list[str]:
        entry, reaches = entry_of(self.files, deployments[0]), [self.layout.reach(each) for each in deployments]
        references = [each for reach in reaches for each in reach.references]
        paths = [entry, *(path for reach in reaches for path in (*reach.kustomizations, *reach.routes))]
        paths += [path for each in references if each.role != "data" for path in self._named(each)]
        for each in map(self.layout.scan, (*deployments, *ancestors)):
            paths += [*each.foreign[:MOST_FOREIGN], *each.rules] if each.foreign else []
        child = entry
        for ancestor in reversed(ancestors):
            paths += [*self._on_the_way(ancestor, child), child := entry_of(self.files, ancestor)]
        wanted = {key for path in set(paths) for each in self.files.manifests(path) for key in each.referred}
        paths += [each.path for each in references if each.role == "data" and self._is_used(each, wanted)]
        fit = partial(self._fit, entry, ancestors)
        paths += list(self._from_elsewhere(wanted, reaches, fit))
        is_for_flux = any(each.is_helm_release for own in deployments for each in self.layout.resources(own))
        return paths + [max(each, key=fit) for each in self.about_flux.values() if is_for_flux]

    def _fit(self, entry: str, ancestors: Sequence[Deployment], path: str) -> Fit:
        """Of several files that would do, that of the same cluster is best, and then the nearest."""
        near = (entry, *(entry_of(self.files, each) for each in ancestors))
        is_deployed_along = any(path in self.layout.reach(each).routes for each in ancestors)
        return is_deployed_along, max(shared(path.split("/"), each.split("/")) for each in near)

    def _named(self, reference: Reference) -> Iterator[str]:
        if reference.path in self.files:
            yield reference.path
        elif reference.role == "plugin" and reference.path in self.files.kustomizations:
            reach = self.layout.reach(Deployment(reference.path))
            yield from (*reach.kustomizations, *reach.routes)

    def _on_the_way(self, deployment: Deployment, path: str) -> Iterator[str]:
        """What can change a file's objects: the kustomizations that lead to it, their components and their patches."""
        waiting = [*self.layout.reach(deployment).route_to(path), *self.layout.components(deployment)]
        for kustomization in waiting:
            yield kustomization
            for each in self.layout.modifiers(kustomization):
                yield from self._named(each)
                component = self.files.kustomizations.get(each.path) if each.role == "component" else None
                waiting += [component] if component and component not in waiting else []
        if any(items(self.files.kustomization(each).data, "replacements") for each in waiting):
            yield from (path for each in waiting for path in self._to_copy_from(each))

    def _to_copy_from(self, kustomization: str) -> Iterator[str]:
        """A replacement's source is a plain object nearby, such as a Namespace or a ConfigMap."""
        for each in (each for each in self.layout.references[kustomization] if each.path in self.files):
            is_plain = each.role == "resource" and not self.files.manifests_of(each.path, DEPLOYING)
            yield from [each.path] if is_plain or (each.role == "data" and "files" not in each.field) else []

    def _is_used(self, data: Reference, wanted: Collection[Key]) -> bool:
        """Dashboards and scripts are no concern of a release, but a replacement may copy from an env file."""
        if data.path not in self.files:
            return False
        generator = self.files.kustomization(data.owner).string(*data.field[:2], "name")
        holders = (name for kind, name in wanted if kind in ("ConfigMap", "Secret"))
        return "files" not in data.field or any(generator in name for name in holders)

    def _from_elsewhere(self, wanted: set[Key], own: Sequence[Reach], fit: Callable[[str], Fit]) -> Iterator[str]:
        def rank(option: tuple[str, Deployment | None]) -> tuple[Fit, Fit]:
            path, deployment = option
            return max(fit(path), fit(entry_of(self.files, deployment) if deployment else path)), fit(path)

        waiting = sorted(wanted)
        for key in waiting:
            paths = self.layout.providers.get(key, [])
            if not paths or any(
                path in reach.routes or path in reach.kustomizations for reach in own for path in paths
            ):
                continue
            deployed = [(path, each) for path in paths for each in self.layout.deployers.get(path, ())]
            path, deployment = max([*deployed, *((path, None) for path in paths)], key=rank)
            yield path
            way = list(self._on_the_way(deployment, path)) if deployment else []
            is_generated = path in self.layout.references
            if is_generated or any(key[0] in self.files.file(each).text for each in way):  # it may be patched
                named = (each for step in way for each in self.layout.references.get(step, ()) if each.role == "data")
                yield from (*way, *(each.path for each in named if self._is_used(each, [key])))
            charts = self.files.manifests_of(path, ("HelmChart",))
            waiting += [each for chart in charts for each in chart.referred if each not in waiting]
