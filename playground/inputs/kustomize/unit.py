"""One deployment among the given files: what deploys it, what it is built from, and what comes out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from playground.inputs.draft import Draft
from playground.inputs.gitops.post_build import Substitution, read_post_build
from playground.inputs.kustomize.build import Build, Output
from playground.inputs.kustomize.entries import Absent, Entry, as_document
from playground.inputs.kustomize.failures import build_problems
from playground.inputs.kustomize.files import Manifest
from playground.inputs.kustomize.helm_charts import label_of
from playground.inputs.kustomize.layout import Deployment
from playground.inputs.kustomize.scanning import Scan
from playground.inputs.kustomize.staging import Staging
from playground.inputs.release import Problem
from playground.inputs.values import placeholders, values_file
from playground.inputs.values.placeholders import NO_PLACEHOLDER, Filler
from playground.inputs.values.tree_source import Document
from playground.report import Place

if TYPE_CHECKING:
    from playground.inputs.kustomize.repository import Repository


@dataclass(frozen=True, eq=False)
class Unit:
    """A deployment, with the Flux Kustomization that deploys its own."""

    repository: "Repository"
    deployment: Deployment
    parent: "Unit | None"
    pasted: tuple[str, ...] | None = None  # the files that are taken to lie at its path

    @property
    def label(self) -> str:
        flux = self.deployment.flux
        return f"Kustomization/{flux.string('metadata', 'name') if flux else self.deployment.folder}"

    @property
    def place(self) -> Place:
        files = self.repository.files
        return (self.deployment.flux or files.kustomization(files.kustomizations[self.deployment.folder])).place

    @cached_property
    def paths(self) -> set[str]:
        return {each.path for each in self.staging.resources.values()}

    @cached_property
    def consumed(self) -> set[str]:
        """The names of the files that are kustomize's input, but for Namespaces that come out as they are written."""
        files, kept = (
            self.repository.files,
            {each.origin for each in self.build.of_kind("Namespace") if each.is_as_written},
        )
        built = (path for path in self.paths if not kept.issuperset(files.manifests(path)))
        others = (path for path in self.repository.layout.named if path in files and path not in self.paths)
        return {files.file(path).name for path in (*built, *others)}

    @cached_property
    def copies_data(self) -> bool:
        return any(each.get("replacements") or each.get("vars") for each in self.staging.kustomizations.values())

    def releases(self) -> list[tuple[str, Place, Output | Entry | None]]:
        """If it cannot be built, or may hide a release, it stands for its releases itself."""
        charts = [(label_of(each), each.place, each) for each in self.staging.charts]
        built = (each for each in self.build.of_kind("HelmRelease") if each.printed.is_helm_release)
        own = [(f"HelmRelease/{each.name}", each.place, each) for each in built]
        is_unknown = not (charts or own) and (self.build.error or self.lacks_resources)
        return [(self.label, self.place, None)] if is_unknown else [*charts, *own]

    @property
    def lacks_resources(self) -> bool:
        return any(each.reference.role in ("resource", "component") for each in self.staging.absent)

    @property
    def flux(self) -> Document | None:
        """As its own deployment leaves it."""
        return self._flux[0]

    @property
    def notes(self) -> Iterator[Draft]:
        yield from (self._flux[1], self._substitution[1])

    @property
    def absent(self) -> Iterator[Absent]:
        """Above it, only what may have changed the Flux Kustomization counts."""
        yield from self.staging.absent
        if self.parent:
            yield from (each for each in self.parent.absent if each.reference.role not in ("resource", "data"))

    @cached_property
    def staging(self) -> Staging:
        files, folder, flux = self.repository.files, self.deployment.folder, self.flux
        if (
            flux
            and self.parent
            and (own := self.deployment.flux)
            and flux.string("spec", "path") != own.string("spec", "path")
        ):
            folder = files.folder_named(flux.string("spec", "path"), self.place.file) or flux.string("spec", "path")
        scanned = self.pasted or (None if folder in files.kustomizations else tuple(self._scan_of(folder).resources))
        whole = Staging(files, folder, flux, scanned)
        return whole.again(is_lenient=True) if whole.charts or whole.is_partial else whole

    @property
    def scans(self) -> Iterator[tuple[Manifest, Scan]]:
        """Of its own folder and of those above: Flux applies nothing from a folder that it cannot read."""
        for unit in (self, *self._ancestors()):
            if unit.deployment.flux and unit.staging.scanned is not None and not unit.pasted:
                yield unit.deployment.flux, unit._scan_of(unit.staging.folder)

    def _scan_of(self, folder: str) -> Scan:
        return self.repository.layout.scan(replace(self.deployment, folder=folder))

    @cached_property
    def build(self) -> Build:
        return Build(self.repository.request, self.staging, self._substitution[0])

    @cached_property
    def problems(self) -> list[Problem]:
        return build_problems(self.repository.request, self.staging) if self.build.error else []

    def from_elsewhere(self, draft: Draft, kind: str, name: str, namespace: str) -> Document | None:
        """An object that another Kustomization deploys, or that was pasted."""
        providers = (self.repository.unit(each) for each in self.repository.providers if each != self.deployment)
        for other in (*self._ancestors(), *providers):
            if other.build.error and other.provides(kind, name):
                return None
            for output in (each for each in other.build.named(kind, name) if not each.absent):
                draft.absorb(output.notes)
                return output.document
        found = self.repository.loose(kind, name)
        best = max(found, key=lambda each: each.string("metadata", "namespace") == namespace, default=None)
        return values_file.read_document(draft, best.excerpt) if best else None

    def provides(self, kind: str, name: str) -> bool:
        layout = self.repository.layout
        return any(self.deployment in layout.deployers.get(path, ()) for path in layout.providers.get((kind, name), ()))

    def _ancestors(self) -> Iterator["Unit"]:
        if self.parent:
            yield self.parent
            yield from self.parent._ancestors()

    @cached_property
    def _flux(self) -> tuple[Document | None, Draft]:
        notes, own = Draft(self.repository.request), self.deployment.flux
        if not own:
            return None, notes
        if self.parent and (output := self.parent._output_of(own)):
            for each in (*self.parent.notes, output.notes):
                notes.absorb(each)
            return output.document, notes
        if self.parent:
            reason = self.parent.build.error or "it leaves this one out"
            message = f"What {self.parent.label} does to {self.label} was not applied: {reason}"
            notes.leave_out("read", message, self.parent.place)
        return values_file.read_document(notes, own.excerpt, pattern=placeholders.IN_FLUX) or as_document(own), notes

    def _output_of(self, child: Manifest) -> Output | None:
        return self._children.get(child)

    @cached_property
    def _children(self) -> dict[Manifest | None, Output]:
        return {each.origin: each for each in self.build.of_kind("Kustomization")}

    @cached_property
    def _substitution(self) -> tuple[Substitution | Filler, Draft]:
        notes, flux = Draft(self.repository.request), self.flux
        # A Kustomization that we do not see may well give this one a `postBuild`.
        none = NO_PLACEHOLDER if self.parent else placeholders.IN_FLUX
        if not flux or flux.get("spec", "postBuild") is None:
            return none, notes
        namespace = flux.string("metadata", "namespace")

        def find(kind: str, name: str) -> Document | None:
            return self.from_elsewhere(notes, kind, name, namespace)

        own = read_post_build(notes, flux, find, self.repository.uses)
        is_always = flux.string("spec", "postBuild", "substituteStrategy") == "Always"
        return own if own.variables or is_always or not own.is_complete else none, notes
