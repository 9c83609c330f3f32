"""The items of a kustomization's lists, each with its place."""

from dataclasses import dataclass

from playground.common.values import KeyPath
from playground.inputs.kustomize.fields import Reference
from playground.inputs.kustomize.files import Manifest
from playground.inputs.values.tree_source import Document
from playground.report import Place


@dataclass(frozen=True, eq=False)
class Entry:
    """An item of one of a kustomization's lists."""

    owner: Document
    field: KeyPath
    folder: str
    route: tuple[str, ...] = ()  # for a chart: the folders that lead to its own, and that one

    @property
    def place(self) -> Place:
        return self.owner.place(*self.field)


@dataclass(frozen=True, eq=False)
class Patch(Entry):
    manifest: Manifest | None = None  # None where its text cannot be traced to a file
    is_inherited: bool = False  # from the Flux Kustomization that deploys this one, and so its siblings too


@dataclass(frozen=True)
class Absent:
    """What a kustomization names, and the build goes without."""

    reference: Reference
    place: Place
    is_plugin: bool = False


def as_document(manifest: Manifest) -> Document:
    return Document(manifest.excerpt, manifest.root, manifest.root, manifest.excerpt.text)


def entries_at(owner: Document, path: KeyPath, folder: str) -> list[Entry]:
    return [Entry(owner, (*path, index), folder) for index in range(owner.count(*path))]
