"""The given files as a folder tree. Nothing is ever read from the disk, so no path can lead outside."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from playground.common import yamltree
from playground.common.caches import Cache
from playground.common.errors import LimitExceeded
from playground.common.limits import MIB
from playground.common.values import value_at
from playground.inputs.editing.excerpt import Excerpt, normalised
from playground.inputs.kustomize import fields
from playground.inputs.kustomize.addresses import Address
from playground.inputs.kustomize.fields import Reference, joined
from playground.inputs.recognise import unwrapped
from playground.inputs.values.values_file import CONTENT, document_spans
from playground.report import REMOTE_PREFIX, Place
from playground.request import File, RemoteBase

KIND = re.compile(r"""(?m)(?:^kind|\A[-\s]*\{(?s:.*?)\bkind"?) *:\s*["']?(\w+)""")
REFERRING_FIELD = re.compile(r"\b(?:sourceRef|chartRef|valuesFrom|substituteFrom)\b")
API_VERSION = re.compile(r"""(?m)(?:^apiVersion|\A[-\s]*\{(?s:.*?)\bapiVersion"?) *:\s*["']?([\w./-]+)""")
Key = tuple[str, str]  # an object's kind and name


@dataclass(frozen=True, eq=False)
class Manifest:
    """One YAML document of a file, parsed only if more than its kind is asked for."""

    path: str
    index: int
    excerpt: Excerpt

    @cached_property
    def kind(self) -> str:
        return match[1] if (match := KIND.search(self.excerpt.text)) else ""

    @cached_property
    def api_version(self) -> str:
        return match[1] if (match := API_VERSION.search(self.excerpt.text)) else ""

    @cached_property
    def root(self) -> yamltree.Node:
        """A null where the text is broken."""
        try:
            return yamltree.parse(self.excerpt.text)
        except (yamltree.YamlError, LimitExceeded):
            return yamltree.parse("")

    @property
    def data(self) -> Any:
        return self.root.value

    @property
    def is_broken(self) -> bool:
        return not isinstance(self.data, dict) and bool(CONTENT.search(self.excerpt.text))

    @cached_property
    def place(self) -> Place:
        content = CONTENT.search(self.excerpt.text)
        return self.excerpt.place(content.start() if content else 0, len(self.excerpt.text))

    def string(self, *path: str | int) -> str:
        return text_at(self.data, *path)

    @cached_property
    def referred(self) -> list[Key]:
        """Each object that it refers to as Flux does, also from inside a patch."""
        return list(_referred(self.root)) if REFERRING_FIELD.search(self.excerpt.text) else []

    @property
    def is_helm_release(self) -> bool:
        return self.kind == "HelmRelease" and self.api_version.startswith("helm.toolkit.fluxcd.io/")

    @property
    def is_flux_kustomization(self) -> bool:
        return self.kind == "Kustomization" and self.api_version.startswith("kustomize.toolkit.fluxcd.io/")


def text_at(tree: Any, *path: str | int) -> str:
    return found if isinstance(found := value_at(tree, path), str) else ""


def _referred(root: yamltree.Node) -> Iterator[Key]:
    for path, _, node in root.walk():
        if node.kind == "scalar" and REFERRING_FIELD.search(node.text) and "\n" in node.text:
            with suppress(yamltree.YamlError, LimitExceeded):
                yield from _referred(yamltree.parse(node.text))
        elif (name := text_at(node.value, "name")) and (text_at(node.value, "kind") or path[-1] == "sourceRef"):
            yield text_at(node.value, "kind") or "HelmRepository", name


_split: Cache[tuple[Excerpt, list[Manifest]]] = Cache(64 * MIB, weigh=lambda pair: 1000 + 30 * len(pair[0].text))


class Files:
    def __init__(self, texts: Mapping[str, str], remote: Iterable[RemoteBase] = ()) -> None:
        self._files = {joined(name): File(name, text) for name, text in texts.items()}
        self._read: dict[str, tuple[Excerpt, list[Manifest]]] = {}
        self._children: dict[str, set[str]] = {}
        for path in self._files:
            while (folder := folder_of(path)) != path:
                self._children.setdefault(folder, set()).add(path)
                path = folder
        self._remote = {each.url: each for each in remote}
        self._roots: dict[str, str] = {}  # by URL
        self._repositories: dict[str, Address] = {}  # by root
        if self._remote:
            self._add_remote()

    def __contains__(self, path: str) -> bool:
        return path in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def file(self, path: str) -> File:
        return self._files[path]

    def excerpt(self, path: str) -> Excerpt:
        return self._parts(path)[0]

    def manifests(self, path: str) -> list[Manifest]:
        return self._parts(path)[1]

    def manifests_of(self, path: str, kinds: tuple[str, ...]) -> list[Manifest]:
        return [each for each in self.manifests(path) if each.kind in kinds]

    def is_folder(self, path: str) -> bool:
        return path in self._children

    @cached_property
    def kustomizations(self) -> dict[str, str]:
        """By folder. A pasted one may have any name, but counts only where none has the right name."""
        found = self._kustomizations_among(self)
        found.sort(key=lambda path: posixpath.basename(path) in fields.FILE_NAMES)
        return {folder_of(path): path for path in found}

    def kustomization(self, path: str) -> Manifest:
        """It may be pasted among other documents."""
        own = (each for each in self.manifests(path) if each.kind in ("", "Kustomization", "Component"))
        return next((each for each in own if not each.is_flux_kustomization), Manifest(path, 0, self.excerpt(path)))

    def references(self, kustomization: str) -> list[Reference]:
        return self.references_in(kustomization, folder_of(kustomization), self.kustomization(kustomization).data)

    def references_in(self, owner: str, folder: str, data: Any) -> list[Reference]:
        """With the paths of what was fetched."""
        return [self._placed(each, folder) for each in fields.references(owner, folder, data)]

    def remote(self) -> tuple[File, ...]:
        return tuple(file for path, file in self._files.items() if is_remote(path))

    def repository_of(self, folder: str) -> tuple[str, Address] | None:
        """The root and the address of the remote base that holds it."""
        roots = (root for root in self._repositories if f"{folder}/".startswith(f"{root}/"))
        return (root, self._repositories[root]) if (root := max(roots, key=len, default="")) else None

    def children(self, folder: str) -> list[str]:
        return sorted(self._children.get(folder, ()))

    def holds_objects(self, path: str) -> bool:
        return any(each.kind and each.api_version for each in self.manifests(path))

    def folder_named(self, path: str, named_in: str) -> str | None:
        """A path from the repository's root, which may lie above the given files, or be any folder among them."""
        steps, starts = joined(path.lstrip("/") or ".").split("/"), [folder_of(named_in)]
        if ".." in steps:
            return None
        while (above := folder_of(starts[0])) != starts[0]:
            starts.insert(0, above)
        tops = [top for top in self._tops if top not in starts]
        whole = (joined(start, *steps) for start in (*starts, *tops))
        partial_paths = (joined(top, *steps[cut:]) for cut in range(1, len(steps)) for top in self._tops)
        return next((each for paths in (whole, partial_paths) for each in paths if self.is_folder(each)), None)

    @cached_property
    def _tops(self) -> list[str]:
        """The folders whose own names are unknown."""
        return sorted(folder for folder in self._children if folder_of(folder) == folder)

    def _add_remote(self) -> None:
        """Only those that the files lead to: the other side of an upgrade has its own. No folder lists them."""
        waiting = self._kustomizations_among(self._files)
        for path in waiting:
            for address in (Address.of(each.written) for each in self.references(path) if each.is_remote):
                if (base := self._remote.get(address.url)) and base.files and base.url not in self._roots:
                    root = address.root(base.is_git)
                    while not base.is_git and joined(root, base.files[0].name) in self:  # only their queries differ
                        root += "+"
                    self._roots[base.url] = root
                    own = {joined(root, each.name): each.text for each in base.files if fields.is_plain(each.name)}
                    self._files |= {name: File(name, text) for name, text in own.items()}
                    self._repositories |= {root: address} if base.is_git else {}
                    waiting += self._kustomizations_among(own) if base.is_git else ()

    def _kustomizations_among(self, paths: Iterable[str]) -> list[str]:
        named = (path for path in paths if not is_remote(path) or posixpath.basename(path) in fields.FILE_NAMES)
        return [path for path in named if fields.is_kustomization(path, self.excerpt(path).text)]

    def _placed(self, reference: Reference, folder: str) -> Reference:
        if reference.is_remote:
            address = Address.of(reference.written)
            base, location = self._remote.get(address.url), address.in_git
            if not base or base.url not in self._roots:
                return replace(reference, obstacle=base.error if base else "")
            inside = location.path if base.is_git and location else base.files[0].name
            return replace(reference, path=joined(self._roots[base.url], inside))
        if not reference.path or not (repository := self.repository_of(folder)):
            return reference
        # Whatever its options, kustomize keeps a remote base's files to its folder, and its bases to the repository.
        bound, name = (folder, "folder") if reference.path in self else (repository[0], "repository")
        if f"{reference.path}/".startswith(f"{bound}/"):
            return reference
        return replace(reference, path="", obstacle=f"kustomize lets no remote base name it from outside its {name}.")

    def _parts(self, path: str) -> tuple[Excerpt, list[Manifest]]:
        if path not in self._read:
            self._read[path] = _split.get(file := self._files[path], partial(_parts_of, path, file))
        return self._read[path]


def is_remote(path: str) -> bool:
    return path.startswith(REMOTE_PREFIX)


def folder_of(path: str) -> str:
    """`.`, `..` and `/` are their own."""
    return path if posixpath.basename(path) in (".", "..") else posixpath.dirname(path) or "."


def _parts_of(path: str, file: File) -> tuple[Excerpt, list[Manifest]]:
    whole = unwrapped(normalised(file))
    return whole, manifests_in(path, whole)


def manifests_in(path: str, whole: Excerpt) -> list[Manifest]:
    spans = [span for span in document_spans(whole.text) if CONTENT.search(whole.text, *span)]
    return [Manifest(path, index, whole.cut(*span)) for index, span in enumerate(spans)]
