"""Reads the files that an input names, as far as they lie in its folder or its git repository."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from playground.cli.options import STDIN, read_file
from playground.common.errors import PlaygroundError
from playground.explore_results import MissingFile
from playground.report import CHART_PREFIX, RENDERED_PREFIX
from playground.request import CheckRequest, File

Ask = Callable[[CheckRequest], list[MissingFile]]
Warn = Callable[[str], None]


def with_named_files(request: CheckRequest, missing_files: Ask, warn: Warn) -> CheckRequest:
    def completed(files: tuple[File, ...], resource: str | None) -> tuple[File, ...]:
        """Round by round, since a file may name the next, or the releases that do."""
        given, tried = {file.name for file in files} - {STDIN}, {Path(file.name).resolve() for file in files}
        reading = CheckRequest(resource=resource, stand_ins=request.stand_ins, deployer=request.deployer)
        with suppress(PlaygroundError):  # the check will say why
            while True:
                missing = (each for each in missing_files(replace(reading, inputs=files)) if each.named_in in given)
                paths = [path for path in dict.fromkeys(map(_locate, missing)) if path and path not in tried]
                if not paths:
                    break
                tried.update(paths)
                files += tuple(file for path in paths for file in _read(path, warn))
        return files

    old = request.upgrade_from_values
    return replace(
        request, inputs=completed(request.inputs, request.resource), upgrade_from_values=old and completed(old, None)
    )


def _locate(file: MissingFile) -> Path | None:
    """With every link followed, so that none leads outside."""
    folder = Path(file.named_in).absolute().parent.resolve()
    root = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
    starts = {"folder": [folder], "shell": [folder, Path.cwd(), root], "repository": [root]}[file.start]
    for start in starts:
        with suppress(OSError, ValueError, RuntimeError):  # no path at all, or a circle of links
            path = (start / file.path).resolve()
            if path.is_relative_to(root) and ".git" not in path.relative_to(root).parts and path.is_file():
                return path
    return None


def _read(path: Path, warn: Warn) -> Iterator[File]:
    name = os.path.relpath(path)
    try:
        # A report has names of its own that start so.
        yield read_file(f"./{name}" if name.startswith((CHART_PREFIX, RENDERED_PREFIX)) or name == STDIN else name)
    except PlaygroundError as error:
        warn(f"{name} is left out. {error}")
