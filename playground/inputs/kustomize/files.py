"""The given files as a folder tree. Nothing is ever read from the disk, so no path can lead outside."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from playground.common import yamltree
from playground.common.caches import Cache
from playground.common.errors import LimitExceeded
from playground.common.limits import MIB
from playground.common.values import value_at
from playground.inputs.editing.excerpt import Excerpt, normalised
from playground.inputs.kustomize import fields
from playground.inputs.kustomize.fields import joined
from playground.inputs.recognise import unwrapped
from playground.inputs.values.values_file import CONTENT, document_spans
from playground.report import Place
from playground.request import File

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
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._files = {joined(name): File(name, text) for name, text in texts.items()}
        self._read: dict[str, tuple[Excerpt, list[Manifest]]] = {}
        self._children: dict[str, set[str]] = {}
        for path in self._files:
            while (folder := folder_of(path)) != path:
                self._children.setdefault(folder, set()).add(path)
                path = folder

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
        found = [path for path in self if fields.is_kustomization(path, self.excerpt(path).text)]
        found.sort(key=lambda path: posixpath.basename(path) in fields.FILE_NAMES)
        return {folder_of(path): path for path in found}

    def kustomization(self, path: str) -> Manifest:
        """It may be pasted among other documents."""
        own = (each for each in self.manifests(path) if each.kind in ("", "Kustomization", "Component"))
        return next((each for each in own if not each.is_flux_kustomization), Manifest(path, 0, self.excerpt(path)))

    def scan(self, folder: str) -> Iterator[str]:
        """What Flux deploys from a folder that has no kustomization: all manifests, and each folder that has one."""
        for path in sorted(self._children.get(folder, ())):
            if path in self.kustomizations:
                yield path
            elif self.is_folder(path):
                is_skipped = posixpath.basename(path).startswith(".") or joined(path, "Chart.yaml") in self
                yield from () if is_skipped else self.scan(path)
            elif path.endswith((".yaml", ".yml")) and self.holds_objects(path):
                yield path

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

    def _parts(self, path: str) -> tuple[Excerpt, list[Manifest]]:
        if path not in self._read:
            self._read[path] = _split.get(file := self._files[path], partial(_parts_of, path, file))
        return self._read[path]


def folder_of(path: str) -> str:
    """`.`, `..` and `/` are their own."""
    return path if posixpath.basename(path) in (".", "..") else posixpath.dirname(path) or "."


def _parts_of(path: str, file: File) -> tuple[Excerpt, list[Manifest]]:
    whole = unwrapped(normalised(file))
    return whole, manifests_in(path, whole)


def manifests_in(path: str, whole: Excerpt) -> list[Manifest]:
    spans = [span for span in document_spans(whole.text) if CONTENT.search(whole.text, *span)]
    return [Manifest(path, index, whole.cut(*span)) for index, span in enumerate(spans)]
