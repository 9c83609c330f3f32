"""Lays a deployment's files out for kustomize, with markers that tell which patches and generators made each object.

The user's resources and patches are handed over as they are. Before each patch goes one of ours, of the same type and
with the same target, which only adds an annotation.
"""

import copy
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from playground.common.values import KeyPath, with_value
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.kustomize import fields
from playground.inputs.kustomize.entries import Absent, Entry, Patch, as_document, entries_at
from playground.inputs.kustomize.fields import GENERATORS, Reference, items, joined
from playground.inputs.kustomize.files import Files, Manifest, manifests_in, text_at
from playground.inputs.kustomize.markers import marking, target_of
from playground.inputs.values.tree_source import Document
from playground.request import File
from playground.tools import kustomize

# Those that Flux takes from its own Kustomization, by their names there.
FROM_FLUX = {"targetNamespace": "namespace", "namePrefix": "namePrefix", "nameSuffix": "nameSuffix"}
PATCH_LISTS = ("patchesStrategicMerge", "patches", "patchesJson6902")  # in the order in which they are applied
# Loading Kubernetes' schema takes most of a run, and only tells how a patch merges the lists of its own kinds.
NO_SCHEMA = File("no-schema.json", '{"definitions": {}}')
WITHOUT_MERGED_LISTS = re.compile(r"HelmRelease|Kustomization|HelmChart|(?:Helm|OCI|Git)Repository|ConfigMap|Secret")
HELM_OUTPUT = "helm-output"


@dataclass
class Staging:
    files: Files
    folder: str
    flux: Document | None = None
    scanned: tuple[str, ...] | None = None  # stands for the folder's kustomization
    is_lenient: bool = False  # some objects are left out, so a patch may find nothing
    most_patches: int | None = None
    chart: Entry | None = None  # the one of `helmCharts` whose output is to take part

    staged: dict[str, str] = field(default_factory=dict)
    resources: dict[str, Manifest] = field(default_factory=dict)  # by staged name
    markers: list[Entry] = field(default_factory=list)  # generators and patches, in the order of their effect
    charts: list[Entry] = field(default_factory=list)
    kustomizations: dict[str, Document] = field(default_factory=dict)  # by folder
    absent: list[Absent] = field(default_factory=list)

    needs_schema: bool = False
    _open: list[str] = field(default_factory=list)  # the folders that are being staged

    def __post_init__(self) -> None:
        self._stage_folder(self.folder)

    def again(self, **changes: Any) -> "Staging":
        own = {name: getattr(self, name) for name in ("flux", "scanned", "is_lenient", "most_patches", "chart")}
        return Staging(self.files, self.folder, **own | changes)

    def build(self) -> tuple[str, str]:
        output, error = kustomize.build(self.staged, self.name_of(self.folder))
        return output, error.replace(f"{self._top}/", "") if self._top else error

    @property
    def is_partial(self) -> bool:
        """Whether the build goes without something that could make it fail."""
        return any(each.reference.role != "data" or "files" not in each.reference.field for each in self.absent)

    @property
    def patches(self) -> list[Patch]:
        return [each for each in self.markers if isinstance(each, Patch)]

    def name_of(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self._top, path.lstrip("/")))

    @cached_property
    def _top(self) -> str:
        """Room for the names that start with `..`."""
        return "/".join("_" * max((path.split("/").count("..") for path in self.files), default=0))

    def _stage_folder(self, folder: str) -> None:
        if folder in self.kustomizations:
            return
        is_root = not self.kustomizations
        if is_root and self.scanned is not None:
            document = as_document(Manifest("", 0, Excerpt(File("", ""))))
            data: Any = {"resources": [], "namespace": "" if self.scanned else "_placeholder"}
            self.kustomizations[folder] = document
            data["resources"] = [name for path in self.scanned for name in self._resource(folder, path)]
        else:
            own = self.files.kustomization(self.files.kustomizations[folder])
            self.kustomizations[folder] = document = as_document(own)
            data = copy.deepcopy(own.data or {})
            if own.is_broken:
                self._write(joined(folder, kustomize.FILE_NAME), document.text)  # for kustomize to refuse
                return
        self._open.append(folder)
        self._stage_fields(folder, document, data, self.flux if is_root else None)
        self._open.pop()
        data |= {"buildMetadata": ["originAnnotations"]} if is_root else {}
        self.needs_schema |= any(name in data for name in ("openapi", "crds", "transformers"))
        if is_root and not self.needs_schema and not self.chart:
            data["openapi"] = {"path": NO_SCHEMA.name}
            self._write(joined(folder, NO_SCHEMA.name), NO_SCHEMA.text)
        self._write(joined(folder, kustomize.FILE_NAME), kustomize.kustomization(**data))

    def _stage_fields(self, folder: str, document: Document, data: dict[str, Any], flux: Document | None) -> None:
        named = {each.field: each for each in self.files.references_in(folder, folder, document.actual.value)}

        def rewrite(name: str, stage: Callable[[Entry, dict[KeyPath, Reference]], Iterable[Any]]) -> None:
            if isinstance(document.get(name), list):
                data[name] = [item for entry in entries_at(document, (name,), folder) for item in stage(entry, named)]

        for name in ("resources", "bases"):
            rewrite(name, self._stage_resource)
        for name in GENERATORS:
            rewrite(name, self._stage_generator)
        self._take_charts(folder, document, data)
        rewrite("components", self._stage_resource)
        if flux:
            self._add_from_flux(folder, data, flux)
        for name in PATCH_LISTS:
            rewrite(name, self._stage_patch)
            for entry in entries_at(flux, ("spec", name), folder) if flux and name == "patches" else ():
                data[name] = [*items(data, name), *self._stage_patch(entry, {})]
        if self.is_lenient and (merging := items(data, "patchesStrategicMerge")):  # these take no target
            data["patches"], data["patchesStrategicMerge"] = [*merging, *items(data, "patches")], []
        for name in ("generators", "transformers", "validators"):
            rewrite(name, self._stage_plugin)
        for name in ("configurations", "crds", "replacements"):
            rewrite(name, self._stage_configuration)
        if (openapi := named.get(("openapi", "path"))) and not self._copy(openapi, document):
            del data["openapi"]
        for each in self.files.references_in(folder, folder, data):
            if each.is_remote and each.path:  # a generator's file or a configuration, which stays as it is written
                text = text_at(data, *each.field).replace(each.written, self._relative(each.path, folder))
                data |= with_value(data, each.field, text)

    def _add_from_flux(self, folder: str, data: dict[str, Any], flux: Document) -> None:
        data |= {name: flux.string("spec", own) for own, name in FROM_FLUX.items() if flux.string("spec", own)}
        if images := items(flux.get("spec"), "images"):
            data["images"] = [*items(data, "images"), *images]
        for reference in fields.references(folder, folder, {"components": flux.get("spec", "components")}):
            if reference.path in self.files.kustomizations or not flux.get("spec", "ignoreMissingComponents"):
                entry = Entry(flux, ("spec", *reference.field), folder)
                data["components"] = [
                    *items(data, "components"),
                    *self._stage_resource(entry, {entry.field: reference}),
                ]

    def _take_charts(self, folder: str, document: Document, data: dict[str, Any]) -> None:
        """We render them ourselves, to know which line made what."""
        if not isinstance(data.get("helmCharts"), list) or self.flux:  # which refuses them
            return
        del data["helmCharts"]
        for entry in entries_at(document, ("helmCharts",), folder):
            self.charts.append(replace(entry, route=tuple(self._open)))
            if self.chart and (self.chart.folder, self.chart.field) == (folder, entry.field):
                data["resources"] = [*items(data, "resources"), HELM_OUTPUT]
        data.setdefault("resources", [])

    def _stage_resource(self, entry: Entry, named: dict[KeyPath, Reference]) -> list[Any]:
        if not (reference := named.get(entry.field)):
            return [entry.owner.get(*entry.field)]
        if reference.path in self.files or reference.path in self.files.kustomizations:
            return self._resource(entry.folder, reference.path)
        self.absent.append(Absent(reference, entry.place))
        return []

    def _resource(self, folder: str, path: str) -> list[str]:
        """Each document gets a file of its own, which kustomize then names as an object's origin."""
        if path not in self.files:
            self._stage_folder(path)
            return [self._relative(path, folder)]
        manifests, names = self.files.manifests(path), []
        for manifest in manifests:
            name = path if len(manifests) == 1 else f"{path}.{manifest.index + 1}"
            if posixpath.basename(name) in fields.FILE_NAMES:  # a Flux Kustomization may well have that name
                name += ".1"
            self.resources[self.name_of(name)] = manifest
            self._write(name, manifest.excerpt.text)
            names.append(self._relative(name, folder))
        return names

    def _stage_generator(self, entry: Entry, named: dict[KeyPath, Reference]) -> list[Any]:
        generator = copy.deepcopy(entry.owner.get(*entry.field))
        if not isinstance(generator, dict):
            return [generator]
        for reference in (each for path, each in named.items() if path[:2] == entry.field):
            if not self._copy(reference, entry.owner):
                if not reference.path or ".." in self.name_of(reference.path).split("/"):
                    return []
                self._write(reference.path, "")
        options = generator["options"] = generator.get("options") or {}
        if isinstance(options, dict) and isinstance(options.get("annotations") or {}, dict):
            options["annotations"] = {**(options.get("annotations") or {}), self._mark(entry): "x"}
        return [generator]

    def _stage_patch(self, entry: Entry, named: dict[KeyPath, Reference]) -> Iterator[Any]:
        item, is_listed_bare = entry.owner.get(*entry.field), entry.field[0] == "patchesStrategicMerge"
        if not isinstance(item, str if is_listed_bare else dict):
            yield item
            return
        inline = entry.field if is_listed_bare else (*entry.field, "patch")
        reference = named.get(entry.field) or named.get((*entry.field, "path"))
        if reference and reference.path not in self.files:
            self.absent.append(Absent(reference, entry.place))
            return
        real = self.files.excerpt(reference.path) if reference else Excerpt(File("", entry.owner.string(*inline)))
        traced = real if reference else entry.owner.text_at(inline)
        written = manifests_in(entry.place.file, traced) if traced else []
        rest = (
            {} if isinstance(item, str) else {key: value for key, value in item.items() if key not in ("path", "patch")}
        )
        is_inherited = entry.owner is self.flux and entry.place.file != entry.owner.place("kind").file
        manifests = manifests_in("", real)
        for manifest in manifests:
            if self.most_patches is not None and len(self.patches) >= self.most_patches:
                return
            own = written[manifest.index] if len(written) == len(manifests) else None
            marker = self._mark(Patch(entry.owner, entry.field, entry.folder, (), own, is_inherited))
            options = rest | ({"target": target_of(manifest)} if self.is_lenient and "target" not in rest else {})
            kind = text_at(options, "target", "kind") if "target" in options else manifest.string("kind")
            self.needs_schema |= isinstance(manifest.data, dict) and not WITHOUT_MERGED_LISTS.fullmatch(kind)
            for text in (marking(manifest, marker), manifest.excerpt.text):
                marks_only = text is not manifest.excerpt.text
                kept = {key: value for key, value in options.items() if not (marks_only and key == "options")}
                yield text if is_listed_bare and not self.is_lenient else kept | {"patch": text}

    def _stage_plugin(self, entry: Entry, named: dict[KeyPath, Reference]) -> list[Any]:
        """Only kustomize's own can run here, and only those that name no further file."""
        reference, item = named.get(entry.field), entry.owner.get(*entry.field)
        if reference and reference.path not in self.files:
            self.absent.append(Absent(reference, entry.place, reference.path in self.files.kustomizations))
            return []
        text = self.files.excerpt(reference.path) if reference else Excerpt(File("", str(item)))
        if all(_runs_here(each) for each in manifests_in("", text)):
            return [text.text]
        unnamed = Reference(entry.folder, entry.field, "plugin", "the plugin", "")
        self.absent.append(Absent(reference or unnamed, entry.place, is_plugin=True))
        return []

    def _stage_configuration(self, entry: Entry, named: dict[KeyPath, Reference]) -> list[Any]:
        reference = named.get(entry.field) or named.get((*entry.field, "path"))
        return [entry.owner.get(*entry.field)] if not reference or self._copy(reference, entry.owner) else []

    def _copy(self, reference: Reference, owner: Document) -> bool:
        """A pasted kustomization may have the very name that it gives to its values."""
        is_given = reference.path in self.files and reference.path not in self.files.kustomizations.values()
        if is_given:
            self._write(reference.path, self.files.file(reference.path).text)
        else:
            self.absent.append(Absent(reference, owner.place(*reference.field)))
        return is_given

    def _mark(self, entry: Entry) -> str:
        self.markers.append(entry)
        return f"{kustomize.MARKER}{len(self.markers) - 1}"

    def _write(self, path: str, text: str) -> None:
        self.staged[self.name_of(path)] = text

    def _relative(self, path: str, folder: str) -> str:
        return "./" + posixpath.relpath(f"/{self.name_of(path)}", f"/{self.name_of(folder)}")


def _runs_here(plugin: Manifest) -> bool:
    keys = set(plugin.data) if isinstance(plugin.data, dict) else set()
    names_file = bool(keys & {"path", "paths", "files", "envs"}) or plugin.kind.startswith("HelmChart")
    return plugin.api_version == "builtin" and not names_file
