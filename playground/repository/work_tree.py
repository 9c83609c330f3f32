"""A folder on the user's disk, and its files at a git revision. Nothing is ever written, not even git's index."""

import os
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from playground.common import limits
from playground.common.errors import BadRequest
from playground.repository import layout
from playground.repository.plan import Base
from playground.tools.git import Git

LOCK_FILES = ("Chart.lock", "requirements.lock")


class WorkTree:
    """Its root is that of the git repository around the given paths, or else the folder that holds them."""

    def __init__(self, given: Sequence[Path]) -> None:
        self._given = [path.resolve() for path in given]
        folders = [path if path.is_dir() else path.parent for path in self._given]
        self._git = Git.around(folders[0])
        self.root = self._git.root if self._git else Path(os.path.commonpath(folders))
        if outside := [path for path in given if self.path_of(path) is None]:
            raise BadRequest(f"{outside[0]} is not in {self.root}. Check one repository at a time.")
        self.as_read: dict[str, bytes] = {}
        self._blobs: dict[str, str] = {}  # of the base's changed files

    def path_of(self, path: Path) -> str | None:
        whole = path.resolve()
        return "/".join(whole.relative_to(self.root).parts) if whole.is_relative_to(self.root) else None

    def shown(self, path: str) -> str:
        """From the current folder."""
        return os.path.relpath(self.root / path)

    @property
    def remotes(self) -> list[str]:
        return self._git.remotes() if self._git else []

    @cached_property
    def files(self) -> dict[str, str]:
        """For each path, the one that it links to, or itself. What git ignores counts only if it was asked for."""
        listed = self._git.files() if self._git else []
        given = [each for each in map(self.path_of, self._given) if each is not None]
        listed += [each for each in given if not any(layout.is_under(path, [each]) for path in listed)]
        # Most repositories ignore the subcharts that `helm dependency build` fetches.
        listed += [posixpath.join(folder, "charts") for folder in layout.chart_folders(listed)]
        found: dict[str, str] = {}
        for path, real in (pair for each in listed for pair in self._walk(each, ())):
            found[path] = real
            limits.FOLDER_FILES.enforce(len(found))
        return dict(sorted(found.items()))

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        try:
            contents = {path: self.as_read.get(path) or (self.root / self.files[path]).read_bytes() for path in paths}
        except OSError as error:
            raise BadRequest(f"{error.filename} cannot be read: {error.strerror}.") from error
        self.as_read |= contents
        return contents

    def base(self, revision: str) -> Base:
        if not self._git:
            raise BadRequest(f"--base needs a git repository, and {self.root} is in none.")
        differing = self._git.differences(revision)
        differing |= {path: differing[real] for path, real in self.files.items() if real in differing}
        self._blobs = {path: blob for path, blob in differing.items() if blob and layout.is_usable(path)}
        added = [path for path, blob in differing.items() if not blob and path in self.files]
        return Base(revision, (*added, *self._outdated_subcharts()), tuple(self._blobs))

    def read_base(self, paths: Iterable[str]) -> dict[str, bytes]:
        blobs = {path: self._blobs[path] for path in paths}
        return dict(zip(blobs, self._git.contents([*blobs.values()]), strict=True)) if self._git and blobs else {}

    def _outdated_subcharts(self) -> list[str]:
        """Fetched for other dependencies than the base has, which are then fetched anew."""
        assert self._git
        declared = (path for path in self._blobs if posixpath.basename(path) in LOCK_FILES)
        folders = [posixpath.join(posixpath.dirname(path), "charts") for path in declared]
        archives = {path for path in self.files if path.endswith(".tgz") and layout.is_under(path, folders)}
        return sorted(archives - {*self._git.files()}) if archives else []

    def _walk(self, path: str, above: tuple[Path, ...]) -> Iterator[tuple[str, str]]:
        """A link is followed as long as it stays inside the root."""
        with suppress(OSError, RuntimeError):  # gone, or a circle of links
            whole = (self.root / path).resolve()
            real = self.path_of(whole) if whole != self.root / path else path
            if real is None or layout.is_skipped(real) or whole in above or (path and not layout.is_usable(path)):
                return
            if whole.is_file():
                yield path, real
            elif whole.is_dir():
                for child in sorted(whole.iterdir()):
                    yield from self._walk(posixpath.join(path, child.name), (*above, whole))
