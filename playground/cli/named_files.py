"""Reads the files that an input names, as far as they lie in its folder or its git repository."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from playground.cli.options import STDIN, read_file
from playground.common.errors import PlaygroundError
from playground.explore_results import MissingFile
from playground.report import CHART_PREFIX, RENDERED_PREFIX
from playground.request import CheckRequest, File

KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")
SOURCE_IGNORE = ".sourceignore"
Ask = Callable[[CheckRequest], list[MissingFile]]
Warn = Callable[[str], None]


def with_named_files(request: CheckRequest, missing_files: Ask, warn: Warn) -> CheckRequest:
    def completed(files: tuple[File, ...], resource: str | None) -> tuple[File, ...]:
        """Round by round, since a file may name the next, or the releases that do."""
        given, tried = {file.name for file in files} - {STDIN}, {Path(file.name).resolve() for file in files}
        reading = CheckRequest(resource=resource, stand_ins=request.stand_ins, deployer=request.deployer)
        with suppress(PlaygroundError):  # the check will say why
            while True:
                missing = [each for each in missing_files(replace(reading, inputs=files)) if each.named_in in given]
                found = {path: Path(each.named_in).is_absolute() for each in missing for path in _locate(each)}
                paths = [path for path in found if path not in tried]
                lists = [
                    file
                    for file in dict.fromkeys(_listing(each) for each in missing if each.lists)
                    if file not in files
                ]
                if not paths and not lists:
                    break
                tried.update(paths)
                files += (*lists, *(file for path in paths for file in _read(path, found[path], warn)))
        return files

    old = request.upgrade_from_values
    return replace(
        request, inputs=completed(request.inputs, request.resource), upgrade_from_values=old and completed(old, None)
    )


def _locate(file: MissingFile) -> list[Path]:
    """With every link followed, so that none leads outside."""
    folder, root = _folder_and_root(file)
    starts = {"folder": [folder], "shell": [folder, Path.cwd(), root], "repository": [root]}[file.start]
    for start in () if file.lists else starts:
        with suppress(OSError, ValueError, RuntimeError):  # no path at all, or a circle of links
            if found := list((_scanned if file.is_scanned else _files_at)(start / file.path, root)):
                return found
    return []


def _folder_and_root(file: MissingFile) -> tuple[Path, Path]:
    folder = Path(file.named_in).absolute().parent.resolve()
    return folder, next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)


def _listing(file: MissingFile) -> File:
    from playground.inputs.listings import listing  # slow to import, and a check on a server seldom needs it

    return listing(file, _files_around(file))


def _files_around(file: MissingFile) -> Iterator[str]:
    """All those of its repository, named from where its path starts. No link to a folder is followed."""
    folder, root = _folder_and_root(file)
    for parent, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name != ".git"]
        yield from (
            os.path.relpath(Path(parent, name), root if file.start == "repository" else folder) for name in names
        )


def _files_at(path: Path, root: Path) -> Iterator[Path]:
    """A folder stands for its kustomization or, as in Flux, for its manifests."""
    path = path.resolve()
    if not path.is_relative_to(root) or ".git" in path.relative_to(root).parts:
        return
    if path.is_file():
        yield path
    elif own := [path / name for name in KUSTOMIZATIONS if (path / name).is_file()]:
        yield from _files_at(own[0], root)
    elif path.is_dir() and not (path / "Chart.yaml").exists():
        for child in sorted(each for each in path.iterdir() if not each.name.startswith(".")):
            if (child.is_dir() and not child.is_symlink()) or (child.is_file() and _is_manifest(child, root)):
                yield from _files_at(child, root)


def _scanned(folder: Path, root: Path) -> Iterator[Path]:
    """The rest of what Flux meets in a folder: YAML that is no manifest, and the rules that may hide it."""
    if not (folder := folder.resolve()).is_relative_to(root):
        return
    paths = [each / SOURCE_IGNORE for each in folder.parents]
    for parent, folders, names in os.walk(folder):
        is_chart, has_kustomization = "Chart.yaml" in names, not {*names}.isdisjoint(KUSTOMIZATIONS)
        folders[:] = [] if is_chart or has_kustomization else sorted({*folders} - {".git"})
        own = ["Chart.yaml"] if is_chart else [] if has_kustomization else sorted(names)
        paths += [Path(parent, name) for name in own if name.endswith((".yaml", ".yml", SOURCE_IGNORE))]
    yield from (path for path in paths if path.is_file() and path.resolve().is_relative_to(root))


def _is_manifest(path: Path, root: Path) -> bool:
    is_yaml = path.suffix in (".yaml", ".yml") and path.resolve().is_relative_to(root)
    return is_yaml and all(re.search(key, path.read_bytes()) for key in (rb"(?m)^kind:", rb"apiVersion:"))


def _read(path: Path, is_absolute: bool, warn: Warn) -> Iterator[File]:
    name = str(path) if is_absolute else os.path.relpath(path)
    try:
        # A report has names of its own that start so.
        yield read_file(f"./{name}" if name.startswith((CHART_PREFIX, RENDERED_PREFIX)) or name == STDIN else name)
    except PlaygroundError as error:
        warn(f"{name} is left out. {error}")
