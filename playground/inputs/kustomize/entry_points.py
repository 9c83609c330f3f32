"""Finds what a folder deploys through kustomize, and the few files that each such deployment needs."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice

from playground.inputs.editing.excerpt import shared
from playground.inputs.gitops import feature_gates
from playground.inputs.kustomize.fields import Reference
from playground.inputs.kustomize.files import Files, Manifest
from playground.inputs.kustomize.layout import Deployment, Layout, entry_of

# What a HelmRelease or a Flux Kustomization can refer to.
REFERRED = ("HelmRepository", "OCIRepository", "GitRepository", "HelmChart", "ConfigMap", "Secret")
MOST_ANCESTRIES = 50


def entry_points(files: Mapping[str, str]) -> list[tuple[str, ...]]:
    """For each deployment that holds a Helm release, the names of its entry file and of all others that it needs.

    Flux Kustomizations that share a file are one entry. One that several clusters deploy is an entry for each.
    """
    layout = Layout(Files(files))
    by_entry: dict[str, list[Deployment]] = {}
    for deployment in filter(layout.holds_release, (*layout.by_flux, *layout.roots)):
        by_entry.setdefault(entry_of(layout.files, deployment), []).append(deployment)
    needs, found = _Needs(layout), []
    for entry, deployments in sorted(by_entry.items()):
        flux = deployments[0].flux
        for ancestors in islice(layout.ancestries(flux), MOST_ANCESTRIES) if flux else [()]:
            paths = dict.fromkeys((entry, *needs.of(deployments, ancestors)))
            found.append(tuple(layout.files.file(path).name for path in paths))
    return list({frozenset(names): names for names in found}.values())


class _Needs:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.files = layout, layout.files
        self.gates = [path for path in self.files if feature_gates.mentions_one(self.files.file(path).text)]
        self.objects: dict[tuple[str, str], list[Manifest]] = {}
        for each in layout.objects:
            if each.kind in REFERRED:
                self.objects.setdefault((each.kind, each.string("metadata", "name")), []).append(each)

    def of(self, deployments: Sequence[Deployment], ancestors: Sequence[Deployment]) -> list[str]:
        reaches = [self.layout.reach(each) for each in deployments]
        references = [each for reach in reaches for each in reach.references]
        paths = [path for reach in reaches for path in (*reach.kustomizations, *reach.routes)]
        paths += [path for each in references if each.role != "data" for path in self._named(each)]
        paths += self._ancestry(ancestors, entry_of(self.files, deployments[0]))
        paths = list(dict.fromkeys([entry_of(self.files, deployments[0]), *paths]))
        wanted = {key for path in paths for each in self.files.manifests(path) for key in each.referred}
        paths += [each.path for each in references if each.role == "data" and self._is_used(each, wanted)]
        gates = [max(self.gates, key=partial(self._fit, paths[0], ancestors))] if self.gates else []
        return paths + self._from_elsewhere(wanted, paths, ancestors) + gates

    def _fit(self, entry: str, ancestors: Sequence[Deployment], path: str) -> tuple[bool, int]:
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

    def _ancestry(self, ancestors: Sequence[Deployment], child: str) -> Iterator[str]:
        """Only what can change the child: the kustomizations on the way to it, their components and their patches."""
        for ancestor in reversed(ancestors):
            waiting = list(self.layout.reach(ancestor).routes[child])
            waiting += self.layout.components(ancestor)
            for kustomization in waiting:
                yield kustomization
                for each in self.layout.modifiers(kustomization):
                    yield from self._named(each)
                    component = self.files.kustomizations.get(each.path) if each.role == "component" else None
                    waiting += [component] if component and component not in waiting else []
            yield (child := entry_of(self.files, ancestor))

    def _is_used(self, data: Reference, wanted: set[tuple[str, str]]) -> bool:
        """Dashboards and scripts are no concern of a release, unless a replacement may copy from them."""
        if data.path not in self.files:
            return False
        generator = self.files.kustomization(data.owner).string(*data.field[:2], "name")
        return "files" not in data.field or any(generator in name for kind, name in wanted if kind in REFERRED[-2:])

    def _from_elsewhere(
        self, wanted: set[tuple[str, str]], paths: Sequence[str], ancestors: Sequence[Deployment]
    ) -> list[str]:
        own, found, waiting = set(paths), [], sorted(wanted)
        for key in waiting:
            if (candidates := self.objects.get(key)) and not any(each.path in own for each in candidates):
                found.append((best := max(candidates, key=lambda each: self._fit(paths[0], ancestors, each.path))).path)
                waiting += [each for each in best.referred if each not in waiting] if best.kind == "HelmChart" else []
        return found
