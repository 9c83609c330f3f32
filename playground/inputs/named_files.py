"""Which of the given files a path in the paste stands for. A paste seldom keeps its folders, so it goes by likeness."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass

from playground.inputs.editing.excerpt import shared

Fit = tuple[bool, bool, int]


@dataclass(frozen=True)
class Claim:
    """A path that was taken to mean a given file."""

    file: str
    path: str  # from where the files' own names start
    fit: Fit


def claim_for(path: str, folder: str, files: Iterable[str]) -> Claim | None:
    """The file that lies at the path from `folder`, else the one whose name ends most like it."""
    whole = joined(folder, path)

    def fit(name: str) -> Fit:
        return _plain(name) == whole, _plain(name) == _plain(path), likeness(name, path)

    best = max(files, key=lambda name: (fit(name), -len(_steps(name))), default=None)
    return Claim(best, whole, fit(best)) if best and any(fit(best)) else None


def owners(claims: Iterable[Claim]) -> dict[str, str]:
    """For each file, the one path that it is: the best fit, or the first of equals."""
    return {claim.file: claim.path for claim in sorted(claims, key=lambda claim: claim.fit, reverse=True)[::-1]}


def joined(folder: str, path: str) -> str:
    return _plain(posixpath.join(folder, path))


def folder_of(name: str) -> str:
    return posixpath.dirname(_plain(name))


def likeness(left: str, right: str) -> int:
    """How many steps two paths have in common at their ends."""
    return shared(_steps(left), _steps(right))


def _plain(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def _steps(path: str) -> list[str]:
    return _plain(path).split("/")[::-1]
