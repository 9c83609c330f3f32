"""The values files that a manifest lists. Each is pasted, or shipped in the chart, or else has a stand-in."""

import posixpath
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from playground.common.values import KeyPath
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt, normalised
from playground.inputs.named_files import joined, likeness
from playground.inputs.values import placeholders, values_file
from playground.inputs.values.tree_source import Document
from playground.report import CHART_PREFIX

DEFAULTS = "values.yaml"
OTHER_SOURCE = re.compile(r"^\$[\w-]+/")
NO_PLACEHOLDER = re.compile(r"(?!)")  # nothing fills in a chart's files


@dataclass(frozen=True)
class ListedFiles:
    draft: Draft
    document: Document
    path: KeyPath
    chart_folder: str  # in its repository
    from_root: bool  # names start at the repository's root, not at the chart

    @cached_property
    def names(self) -> list[str]:
        return [self.document.string(*self.path, index) for index in range(self.document.count(*self.path))]

    @property
    def replace_defaults(self) -> bool:
        """For Flux, whose list takes the place of the chart's values.yaml. A stand-in could not do that."""
        kept = any(self._in_chart(name) == DEFAULTS and not self._pasted(name) for name in self.names)
        return bool(self.names) and not kept and all(self._pasted(name) or self._shipped(name) for name in self.names)

    def read(self, are_optional: bool) -> None:
        for index, name in enumerate(self.names):
            if file := self._pasted(name):
                self.draft.take(self._in_repository(name))
                self._add(file, OTHER_SOURCE.sub("", name), placeholders.PLACEHOLDER)
            elif index or self._in_chart(name) != DEFAULTS:  # which Helm starts from anyway
                self._read_unpasted(index, name, are_optional)

    def _read_unpasted(self, index: int, name: str, is_optional: bool) -> None:
        self.draft.wanted_files += filter(None, [self._in_chart(name)])
        for file in (shipped := self._shipped(name)):
            self._add(file, file.file.name, NO_PLACEHOLDER)
        if not shipped:
            is_in_git = "://" not in name and (self.chart_folder or OTHER_SOURCE.match(name))
            path, on_disk = (*self.path, index), self._in_repository(name) if is_in_git else ""
            name, node = OTHER_SOURCE.sub("", name), self.document.written.nearest(path)[2]
            text = self.draft.missing(name, self.document.place(*path), on_disk=on_disk, is_optional=is_optional)
            values_file.add_computed(self.draft, text, self.document.excerpt.cut(node.start, node.end), name)

    def _add(self, file: Excerpt, name: str, pattern: re.Pattern[str]) -> None:
        if self.draft.syntax == "argocd":
            values_file.add_helm_file(self.draft, file, name, pattern)
        else:
            values_file.add_values(self.draft, file, name, str, pattern=pattern)

    def _pasted(self, name: str) -> Excerpt | None:
        """Not the manifest itself, nor a file that another of the names fits better."""
        path = self._in_repository(name)
        if not self.draft.find(path) and self.draft.nameless and self._in_chart(name) != DEFAULTS:
            self.draft.files[path] = self.draft.nameless.pop(0)
        file = self.draft.find(path)
        if not file or (not self.draft.is_report and file.file is self.document.excerpt.file):
            return None
        fits_better = (likeness(file.file.name, other) > likeness(file.file.name, name) for other in self.names)
        return None if any(fits_better) else file

    def _shipped(self, name: str) -> list[Excerpt]:
        pattern = self._in_chart(name)
        return [normalised(file) for file in self.draft.shipped if fits(file.name.removeprefix(CHART_PREFIX), pattern)]

    def _in_repository(self, name: str) -> str:
        is_from_root = self.from_root or name.startswith(("/", "$"))
        return joined("" if is_from_root else self.chart_folder, OTHER_SOURCE.sub("", name).lstrip("/"))

    def _in_chart(self, name: str) -> str:
        """Empty if the file lies outside the chart."""
        if name.startswith("$") or "://" in name:
            return ""
        folder = posixpath.normpath(f"/root/{self.chart_folder}") + "/"
        path = posixpath.normpath(("/root/" if self.from_root or name.startswith("/") else folder) + name)
        return path.removeprefix(folder) if path.startswith(folder) else ""


def fits(path: str, pattern: str) -> bool:
    """A `*` stays within one folder."""
    return bool(pattern) and (path == pattern or PurePosixPath("/", path).match(f"/{pattern}"))
