"""A chart as an immutable set of files."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from playground.common import yamltree
from playground.report import CHART_PREFIX
from playground.request import File


@dataclass(frozen=True, eq=False)
class Chart:
    """`files` are named from the chart's folder, with .helmignore applied and packed subcharts unpacked."""

    files: Mapping[str, bytes]
    reference: str = ""  # one that can be sent again; empty for a scratch chart
    private: bool = False  # uploaded, local, or fetched with credentials
    revision: str = ""  # in hexadecimal: the commit, or the digest of the OCI manifest, that it came from

    @property
    def short_revision(self) -> str:
        """A chart from elsewhere has the digest of its files for one."""
        return (self.revision or self.digest)[:12]

    @cached_property
    def digest(self) -> str:
        """Of the files, not of an archive, so that the same chart packed twice is one chart."""
        digest = hashlib.sha256()
        for name, content in sorted(self.files.items()):
            digest.update(f"{name}\0{len(content)}\0".encode(errors="surrogateescape"))
            digest.update(content)
        return digest.hexdigest()

    @cached_property
    def name(self) -> str:
        return self._metadata_text("name")

    @cached_property
    def version(self) -> str:
        return self._metadata_text("version")

    def file(self, path: str) -> File:
        return File(CHART_PREFIX + path, self.files.get(path, b"").decode(errors="replace"))

    def yaml(self, path: str) -> yamltree.Node:
        """A null where the file is missing or broken: saying so is Helm's job."""
        if path not in self._parsed:
            try:
                self._parsed[path] = yamltree.parse(self.file(path).text)
            except yamltree.YamlError:
                self._parsed[path] = yamltree.parse("")
        node: yamltree.Node = self._parsed[path]
        return node

    def with_files(self, *files: File) -> "Chart":
        changed = {file.name.removeprefix(CHART_PREFIX): file.text.encode() for file in files}
        return replace(self, files={**self.files, **changed}) if changed else self

    @cached_property
    def _parsed(self) -> dict[str, Any]:
        return {}

    def _metadata_text(self, key: str) -> str:
        node = self.yaml("Chart.yaml").find((key,))
        return node.text if node else ""
