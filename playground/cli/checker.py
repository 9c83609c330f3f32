"""What `check` asks of this process or of a server."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from playground.explore_results import MissingFile, Rendered
from playground.report import Report, Setup
from playground.repository.plan import FolderRequest, Plan
from playground.request import CheckRequest, File

T = TypeVar("T")


class Checker(Protocol):
    def check(self, request: CheckRequest) -> Report: ...

    def chart_folder(self, setup: Setup) -> Path | None: ...

    def missing_files(self, request: CheckRequest) -> list[MissingFile]: ...

    def rendered(self, request: CheckRequest) -> Rendered: ...

    def plain_values(self, request: CheckRequest) -> str: ...

    def plan(self, request: FolderRequest) -> Plan: ...

    def check_among(self, request: CheckRequest, neighbours: Sequence[CheckRequest], with_diff: bool) -> Report:
        """One release of a plan, with no fix that harms a neighbour."""
        ...

    def definitions(self, request: CheckRequest, kinds: tuple[str, ...]) -> list[tuple[str, File]]:
        """The CRDs for these kinds that a release of a plan installs."""
        ...

    def lanes(self, requests: Sequence[CheckRequest]) -> Sequence["Lane"]:
        """As many as are worth their start for these."""
        ...

    def rest(self) -> None:
        """Lets go of what this lane has kept for its next release."""
        ...


class Lane(Protocol):
    """Does one thing at a time."""

    def is_ready(self) -> bool:
        """Waits until it is. False if it never will be."""
        ...

    def run(self, work: Callable[[Checker], T]) -> T: ...


@dataclass(frozen=True)
class Direct:
    """A lane that is only its caller's thread."""

    checker: Checker

    def is_ready(self) -> bool:
        return True

    def run(self, work: Callable[[Checker], T]) -> T:
        return work(self.checker)
