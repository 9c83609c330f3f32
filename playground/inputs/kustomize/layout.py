"""What is deployed from the given files, and from which of them. It goes by names alone, and runs nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from playground.common.values import value_at
from playground.inputs.kustomize.fields import GENERATORS, Reference, items, joined, references
from playground.inputs.kustomize.files import Files, Key, Manifest, folder_of, is_remote, text_at
from playground.inputs.kustomize.scanning import Scan, scan

REFERRED = ("HelmRepository", "OCIRepository", "GitRepository", "HelmChart", "ConfigMap", "Secret")


@dataclass(frozen=True)
class Deployment:
    """What one run of kustomize builds."""

    folder: str
    flux: Manifest | None = None  # the Kustomization that names the folder


@dataclass
class Reach:
    """All that a deployment's kustomizations name."""

    kustomizations: dict[str, tuple[str, ...]] = field(default_factory=dict)  # each with those that lead to it
    references: list[Reference] = field(default_factory=list)
    routes: dict[str, tuple[str, ...]] = field(default_factory=dict)  # to each file of resources, by kustomizations

    def route_to(self, path: str) -> tuple[str, ...]:
        return self.routes[path] if path in self.routes else (*self.kustomizations[path], path)


class Layout:
    def __init__(self, files: Files) -> None:
        self.files = files
        self._reaches: dict[Deployment, Reach] = {}
        self._scans: dict[Deployment, Scan] = {}
        self.references = {path: files.references(path) for path in files.kustomizations.values()}
        self._modifiers = {
            path: [each for each in own if each.role in ("component", "patch", "plugin", "configuration")]
            for path, own in self.references.items()
        }
        self.named = {each.path: each.role for own in self.references.values() for each in own}

    def modifiers(self, kustomization: str) -> list[Reference]:
        """What it names that can change a resource."""
        return self._modifiers[kustomization]

    def components(self, deployment: Deployment) -> list[str]:
        """The kustomizations of those that Flux adds."""
        if not (flux := deployment.flux):
            return []
        named = references(flux.path, deployment.folder, {"components": value_at(flux.data, ("spec", "components"))})
        return [self.files.kustomizations[each.path] for each in named if each.path in self.files.kustomizations]

    @cached_property
    def objects(self) -> list[Manifest]:
        """A patch looks like an object, and is none."""
        paths = (path for path in self.files if self.named.get(path, "resource") == "resource")
        return [each for path in paths for each in self.files.manifests(path) if each.kind]

    @cached_property
    def flux_kustomizations(self) -> list[Manifest]:
        """Without the one by which Flux installs its own manifests."""
        own = (each for each in self.objects if each.is_flux_kustomization)
        return [each for each in own if _source(each) != ("OCIRepository", "flux-manifests")]

    @cached_property
    def by_flux(self) -> list[Deployment]:
        """Any repository has a root, so that path counts only for a source that other paths show to be this one."""
        folders = {each: self.files.folder_named(path_of(each), each.path) for each in self.flux_kustomizations}
        own = {_source(each) for each, folder in folders.items() if folder and path_of(each) != "."}
        is_here = (each for each in folders if path_of(each) != "." or _source(each) in own or not own)
        return [Deployment(folder, each) for each in is_here if (folder := folders[each])]

    @cached_property
    def roots(self) -> list[Deployment]:
        """The kustomizations that nothing includes, and one of each circle."""
        reached, found = {path for each in self.by_flux for path in self.reach(each).kustomizations}, []
        for folder in sorted(self.files.kustomizations, key=self.named.__contains__):
            path = self.files.kustomizations[folder]
            if path not in reached and not is_remote(path) and self.files.kustomization(path).kind != "Component":
                found.append(Deployment(folder))
                reached.update(self.reach(found[-1]).kustomizations)
        return found

    def reach(self, deployment: Deployment) -> Reach:
        if deployment not in self._reaches:
            self._reaches[deployment] = reach = Reach()
            is_scanned = deployment.folder not in self.files.kustomizations
            for path in self.scan(deployment).resources if is_scanned else [deployment.folder]:
                self._follow(path, (), reach)
            for path in self.components(deployment):
                self._follow(folder_of(path), (), reach)
        return self._reaches[deployment]

    def scan(self, deployment: Deployment) -> Scan:
        """Empty where the folder has a kustomization."""
        if deployment not in self._scans:
            flux, folder = deployment.flux, deployment.folder
            is_scanned = flux and folder not in self.files.kustomizations
            found = scan(self.files, folder, path_of(flux), self._ignored_by(flux)) if flux and is_scanned else Scan()
            self._scans[deployment] = found
        return self._scans[deployment]

    def _ignored_by(self, flux: Manifest) -> str:
        kind, name = _source(flux)
        sources = (each for path in self.providers.get((kind, name), ()) for each in self.files.manifests(path))
        own = (each for each in sources if (each.kind, each.string("metadata", "name")) == (kind, name))
        return next(filter(None, (each.string("spec", "ignore") for each in own)), "")

    def resources(self, deployment: Deployment) -> Iterator[Manifest]:
        return (each for path in self.reach(deployment).routes for each in self.files.manifests(path))

    def holds_release(self, deployment: Deployment) -> bool:
        """Or may, behind a kustomization that cannot be read."""
        own = map(self.files.kustomization, self.reach(deployment).kustomizations)
        if any(each.is_broken or items(each.data, "helmCharts") for each in own):
            return True
        return any(each.is_helm_release for each in self.resources(deployment))

    def lacks_remote(self, deployment: Deployment) -> bool:
        """Whether a release may lie behind an address that was not fetched."""
        own = (each for each in self.reach(deployment).references if each.role in ("resource", "component"))
        return any(each.is_remote and not each.path for each in own)

    def ancestries(self, child: Manifest, below: tuple[Manifest, ...] = ()) -> Iterator[tuple[Deployment, ...]]:
        """Each chain of Flux Kustomizations that deploys this one, and so may patch it; the outermost first."""
        below = (*below, child)
        parents = [each for each in self.deployers.get(child.path, ()) if each.flux and each.flux not in below]
        for parent in parents:
            yield from ((*above, parent) for above in self.ancestries(parent.flux, below)) if parent.flux else ()
        if not parents:
            yield ()

    @cached_property
    def deployers(self) -> dict[str, list[Deployment]]:
        """By each file of resources, and each kustomization."""
        found: dict[str, list[Deployment]] = {}
        for deployment in (*self.by_flux, *self.roots):
            for path in (*(reach := self.reach(deployment)).routes, *reach.kustomizations):
                found.setdefault(path, []).append(deployment)
        return found

    @cached_property
    def providers(self) -> dict[Key, list[str]]:
        """For all that Flux can refer to: the files that hold it, and the kustomizations that generate it."""
        found: dict[Key, list[str]] = {}
        for each in (each for each in self.objects if each.kind in REFERRED):
            found.setdefault((each.kind, each.string("metadata", "name")), []).append(each.path)
        for path in self.references:
            for name, kind in GENERATORS.items():
                for generator in items(self.files.kustomization(path).data, name):
                    found.setdefault((kind, text_at(generator, "name")), []).append(path)
        return found

    def _follow(self, path: str, route: tuple[str, ...], reach: Reach) -> None:
        if path in self.files:
            reach.routes.setdefault(path, route)
        elif (kustomization := self.files.kustomizations.get(path)) and kustomization not in reach.kustomizations:
            reach.kustomizations[kustomization] = route
            reach.references += self.references[kustomization]
            for reference in self.references[kustomization]:
                if reference.role in ("resource", "component"):
                    self._follow(reference.path, (*route, kustomization), reach)


def path_of(flux: Manifest) -> str:
    return joined(flux.string("spec", "path").lstrip("/") or ".")


def entry_of(files: Files, deployment: Deployment) -> str:
    return deployment.flux.path if deployment.flux else files.kustomizations[deployment.folder]


def _source(flux: Manifest) -> tuple[str, ...]:
    return tuple(text_at(flux.data, "spec", "sourceRef", name) for name in ("kind", "name"))
