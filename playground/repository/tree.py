"""The files of a folder at one revision. Nothing here touches a disk, so no path can lead outside them."""

import os
import posixpath
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from playground.common.encodings import encoding_of
from playground.common.errors import BadRequest
from playground.report import CHART_PREFIX, RENDERED_PREFIX
from playground.repository import layout
from playground.request import File


def input_name(path: str) -> str:
    """A report has names of its own that start so."""
    return f"./{path}" if path.startswith((CHART_PREFIX, RENDERED_PREFIX)) else path


def path_of(name: str) -> str:
    return name.removeprefix("./")


class Tree:
    """A file that is listed and was not sent reads as empty, or as its outline, and is noted as wanted."""

    def __init__(self, paths: Iterable[str], contents: Mapping[str, bytes], outlined: Iterable[str] = ()) -> None:
        self.paths, self.outlined = frozenset(paths), frozenset(outlined)
        self.wanted: set[str] = set()
        self._contents = contents
        self._files: dict[str, File] = {}

    def read(self, path: str) -> bytes:
        if path not in self._contents or path in self.outlined:
            self.wanted.add(path)
        return self._contents.get(path, b"")

    def text(self, path: str) -> str:
        """For searching: what cannot be decoded is passed over, and a file that was not sent is not asked for."""
        content = self._contents.get(path, b"")
        return content.decode(encoding_of(content), "replace")

    def file(self, path: str) -> File:
        if path not in self._files:
            content = self.read(path)
            try:
                self._files[path] = File(input_name(path), content.decode(encoding_of(content)))
            except UnicodeDecodeError as error:
                raise BadRequest(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
        return self._files[path]

    def is_chart(self, path: str) -> bool:
        return posixpath.join(path, "Chart.yaml") in self.paths or (path.endswith(".tgz") and path in self.paths)

    def files_in(self, folder: str) -> list[str]:
        paths = (posixpath.join(folder, name) for name in sorted(self.children.get(folder, ())))
        return [path for path in paths if path in self.paths]

    @cached_property
    def children(self) -> dict[str, set[str]]:
        """The names in each folder."""
        found: dict[str, set[str]] = {}
        for path in self.paths:
            while path:
                path, _, name = path.rpartition("/")
                found.setdefault(path, set()).add(name)
        return found


@dataclass(frozen=True)
class TreePath:
    """What reading a chart's folder needs of a `Path`."""

    tree: Tree
    path: str

    def __str__(self) -> str:
        return self.path or "."

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    def __truediv__(self, path: str) -> "TreePath":
        if (whole := layout.inside(self.path, path)) is None:
            raise BadRequest(f"{path} lies outside the folder that was given.")
        return TreePath(self.tree, whole)

    def iterdir(self) -> Iterator["TreePath"]:
        return (self / name for name in sorted(self.tree.children.get(self.path, ())))

    def is_dir(self) -> bool:
        return self.path in self.tree.children

    def is_file(self) -> bool:
        return self.path in self.tree.paths

    def stat(self) -> os.stat_result:
        return os.stat_result((0,) * 6 + (len(self.read_bytes()), 0, 0, 0))

    def read_bytes(self) -> bytes:
        return self.tree.read(self.path)
