"""The user's own git, asked only with commands that write nothing."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from playground.common.errors import BadRequest, Unavailable

REGULAR_FILE = "100"  # how its mode starts; the others are links, submodules and what is absent


@dataclass(frozen=True)
class Git:
    root: Path

    @classmethod
    def around(cls, folder: Path) -> "Git | None":
        marks = (each / ".git" for each in (folder, *folder.parents))
        return next((cls(mark.parent) for mark in marks if mark.is_file() or (mark / "HEAD").is_file()), None)

    def files(self) -> list[str]:
        """Those that are tracked, and the others that it does not ignore."""
        return self._names("ls-files", "-z", "--cached", "--others", "--exclude-standard")

    def remotes(self) -> list[str]:
        return [line.split()[1] for line in os.fsdecode(self._run("remote", "-v")).splitlines() if line.split()[1:]]

    def differences(self, revision: str) -> dict[str, str]:
        """The revision's blob for each path that may differ in the work tree; empty where it has no such file."""
        try:
            commit = self._run("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
        except Unavailable as error:
            advice = "In a shallow clone, fetch it first."
            raise BadRequest(f"The repository has no revision {revision!r}. {advice}") from error
        found = dict.fromkeys(self._names("ls-files", "-z", "--others", "--exclude-standard"), "")
        fields = self._names("diff-index", "-z", "--no-renames", "--ignore-submodules", commit, "--")
        for change, path in zip(fields[::2], fields[1::2], strict=True):
            mode, _, blob, *_ = change.removeprefix(":").split()
            found[path] = blob if mode.startswith(REGULAR_FILE) else ""
        return found

    def contents(self, blobs: Sequence[str]) -> list[bytes]:
        output = self._run("cat-file", "--batch", given="".join(f"{blob}\n" for blob in blobs).encode())
        found, start = [], 0
        for blob in blobs:
            header = output[start : output.index(b"\n", start)]
            if not (size := header.split()[-1]).isdigit():
                raise Unavailable(f"The repository lacks the object {blob}. Fetch the revision first.")
            start += len(header) + 1
            found.append(output[start : start + int(size)])
            start += int(size) + 1
        return found

    def _names(self, *arguments: str) -> list[str]:
        return [name.rstrip("/") for name in os.fsdecode(self._run(*arguments)).split("\0") if name]

    def _run(self, *arguments: str, given: bytes = b"") -> bytes:
        command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
        try:
            done = subprocess.run(command, cwd=self.root, input=given, capture_output=True, check=False)
        except OSError as error:
            raise Unavailable(f"{self.root} is a git repository, and git cannot be run: {error.strerror}.") from error
        if done.returncode:
            raise Unavailable(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout
