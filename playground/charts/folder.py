"""A chart's folder, on disk or in git, read as Helm reads it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol, Self

from playground.charts import helmignore
from playground.charts.archive import BLOCK, Budget, Files, unpack_subcharts
from playground.common.errors import BadRequest

DEPENDENCY_FILES = ("Chart.yaml", "requirements.yaml")


class Entry(Protocol):
    """The part of `Path` that a git tree has too."""

    @property
    def name(self) -> str: ...
    def __truediv__(self, path: str, /) -> Self: ...
    def iterdir(self) -> Iterator[Self]: ...
    def is_dir(self) -> bool: ...
    def is_file(self) -> bool: ...
    def stat(self) -> os.stat_result: ...
    def read_bytes(self) -> bytes: ...


def read_folder(path: Path | str) -> Files:
    """With .helmignore applied, links followed, packed subcharts unpacked and missing file:// dependencies added."""
    try:
        return read_tree(Path(path))
    except OSError as error:
        raise BadRequest(f"Could not read {error.filename}: {error.strerror}.") from error


def read_tree(root: Entry) -> Files:
    files = _own_files(root)
    if not any(b"file://" in files.get(name, b"") for name in DEPENDENCY_FILES):
        return files
    from playground.charts.dependencies import BESIDE, add_missing  # brings in YAML, which most uploads never need

    return add_missing(
        files, lambda needed: _own_files(root / needed.repository.removeprefix(BESIDE)) if needed.is_beside else None
    )


def _own_files(root: Entry) -> Files:
    if not (root / "Chart.yaml").is_file():
        raise BadRequest(f"{root} is not a chart's folder: it has no Chart.yaml.")
    ignore_file, budget, files = root / helmignore.FILE_NAME, Budget(), {}
    rules = helmignore.parse(ignore_file.read_bytes() if ignore_file.is_file() else b"")
    for name, file in _walk(root, rules, budget):
        budget.spend(file.stat().st_size, files=1)
        files[name] = file.read_bytes()
    if "Chart.yaml" not in files:
        raise BadRequest(f"The {helmignore.FILE_NAME} of {root} hides its Chart.yaml. In Helm, `!x` ignores all but x.")
    return unpack_subcharts(files, budget)


def _walk(root: Entry, rules: list[helmignore.Rule], budget: Budget) -> Iterator[tuple[str, Entry]]:
    folders = [("", root)]
    while folders:
        prefix, folder = folders.pop()
        for entry in folder.iterdir():
            name, is_folder = prefix + entry.name, entry.is_dir()
            budget.spend(BLOCK + len(name))  # links can make a few folders look like millions
            if any(rule.ignores(name, is_folder) for rule in rules):
                continue
            if is_folder:
                folders.append((f"{name}/", entry))
            elif entry.is_file():
                yield name, entry
            else:
                raise BadRequest(f"Helm cannot load {name[:300]}: it is a broken link or not a regular file.")
