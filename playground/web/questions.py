"""What can be asked about a check besides its report."""

from dataclasses import dataclass

from pydantic import ConfigDict, with_config

from playground.request import CheckRequest, File
from playground.tracing_results import Side


@with_config(ConfigDict(extra="forbid"))  # it holds for the check inside too
@dataclass(frozen=True)
class AboutCheck:
    check: CheckRequest


@dataclass(frozen=True)
class AboutOutput(AboutCheck):
    notes: bool = True  # they take another render


@dataclass(frozen=True)
class AboutRenderedLine(AboutCheck):
    object: str
    line: int
    side: Side = "after"


@dataclass(frozen=True)
class AboutChartFile(AboutCheck):
    name: str


@dataclass(frozen=True)
class AboutChartEdits(AboutCheck):
    originals: tuple[File, ...] | None = None


@dataclass(frozen=True)
class AboutInputLine(AboutCheck):
    file: str
    line: int
