"""What the page can ask about a check besides its report, as plain data."""

from dataclasses import dataclass
from typing import Any, Literal

from playground.report import Place
from playground.request import CheckRequest, File

# What a path starts from: the folder of the input that names it, wherever a shell runs, or its repository's root.
Start = Literal["folder", "shell", "repository"]
Listed = Literal["files", "directories"]
INCOMPLETE = "# Incomplete: "  # starts a plain values file that lacks something


@dataclass(frozen=True)
class Manifest:
    object: str  # as in the report's diff
    template: str
    text: str  # the diff's `after` numbers, and a `rendered/` place's lines, count its lines


@dataclass(frozen=True)
class Rendered:
    manifests: tuple[Manifest, ...]
    notes: str


@dataclass(frozen=True)
class ValueSource:
    layer: str  # "chart defaults", a file's name, "--set"
    value: Any
    location: Place | None


@dataclass(frozen=True)
class MergedValue:
    path: tuple[str | int, ...]
    value: Any
    type: str  # as a template sees it: string, float64, int64, bool, null, map or list
    winner: ValueSource
    overridden: tuple[ValueSource, ...] = ()
    deleted: bool = False  # by the user's null, so that templates see no such key


@dataclass(frozen=True)
class ChartKey:
    path: tuple[str, ...]
    default: str  # as JSON; empty for a map with keys of its own
    description: str


@dataclass(frozen=True)
class ChartContents:
    keys: tuple[ChartKey, ...]
    files: tuple[File, ...]  # templates, values and Chart.yaml, named chart/...
    other_files: tuple[str, ...] = ()  # the names of the rest, and of those that are too large to send unasked
    name: str = ""
    version: str = ""


@dataclass(frozen=True)
class MissingFile:
    """A file that an input names, and that was not given."""

    path: str
    named_in: str
    start: Start
    lists: Listed | None = None  # the path is a pattern, and `inputs.listings.listing` makes the file
    is_scanned: bool = False  # a folder in which Flux reads all YAML, unless a .sourceignore hides it


@dataclass(frozen=True)
class RuleGuide:
    rule: str
    title: str  # one sentence; like `markdown`, it may hold `code`
    markdown: str
    example: CheckRequest  # its chart is whole in `chart_files`
