"""What is asked about a folder, and the checks that it amounts to, as plain data."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from playground.common.errors import BadRequest
from playground.report import Place
from playground.request import CheckRequest, File


@dataclass(frozen=True)
class Base:
    """An earlier revision of the folder, by how it differs."""

    name: str
    added: tuple[str, ...] = ()  # paths that it lacks
    changed: tuple[str, ...] = ()  # paths that had other content, or have been deleted since
    contents: dict[str, bytes] = field(default_factory=dict)  # of changed files, as far as they were wanted


@dataclass(frozen=True)
class FolderRequest:
    """It lists every file, but holds only those that an earlier plan wanted. Paths start at the root."""

    paths: tuple[str, ...] = ()
    contents: dict[str, bytes] = field(default_factory=dict)
    folders: tuple[str, ...] = ("",)  # whose releases are checked
    files: tuple[str, ...] | None = None  # one more input, in the order given
    chart_path: str | None = None  # where the options' chart lies, if in the folder
    remotes: tuple[str, ...] = ()  # the names of the git repositories that it is a clone of
    base: Base | None = None
    options: CheckRequest = field(default_factory=CheckRequest)
    outlined: tuple[str, ...] = ()  # whose contents only name their objects, until the plan wants them whole


@dataclass(frozen=True)
class IndexedRequest:
    """A check whose files are positions in a list, since hundreds of releases may share them."""

    options: CheckRequest = field(default_factory=CheckRequest)
    inputs: tuple[int, ...] = ()
    cluster: tuple[int, ...] = ()
    upgrade_from_values: tuple[int, ...] | None = None

    def with_files(self, files: Sequence[File]) -> CheckRequest:
        def picked(positions: tuple[int, ...]) -> tuple[File, ...]:
            if not all(0 <= each < len(files) for each in positions):
                raise BadRequest("A request refers to a file that is not in the list.")
            return tuple(files[each] for each in positions)

        installed = None if self.upgrade_from_values is None else picked(self.upgrade_from_values)
        return replace(
            self.options, inputs=picked(self.inputs), cluster=picked(self.cluster), upgrade_from_values=installed
        )


class FileIndex:
    def __init__(self) -> None:
        self._positions: dict[File, int] = {}

    @property
    def files(self) -> tuple[File, ...]:
        return tuple(self._positions)

    def add(self, request: CheckRequest) -> IndexedRequest:
        old = request.upgrade_from_values
        return IndexedRequest(
            replace(request, inputs=(), cluster=(), upgrade_from_values=None),
            self._of(request.inputs),
            self._of(request.cluster),
            None if old is None else self._of(old),
        )

    def _of(self, files: Iterable[File]) -> tuple[int, ...]:
        return tuple(self._positions.setdefault(file, len(self._positions)) for file in files)


@dataclass(frozen=True)
class PlannedRelease:
    name: str
    request: IndexedRequest = field(default_factory=IndexedRequest)
    chart: str = ""  # equal for releases of one chart
    chart_path: str | None = None  # where it lies, if in the folder
    fingerprint: str = ""  # of what it deploys, wherever that is written
    obstacle: str = ""  # why it cannot be checked
    place: Place | None = None  # of the obstacle
    is_removed: bool = False  # only the base has it
    is_defaults: bool = False  # a chart with no values, which nothing says anyone deploys


@dataclass(frozen=True)
class Plan:
    """While any file is `wanted`, the rest is empty: send those too, and ask again."""

    wanted: tuple[str, ...] = ()
    releases: tuple[PlannedRelease, ...] = ()
    files: tuple[File, ...] = ()
    definitions: tuple[tuple[str, File], ...] = ()  # the folder's own CRDs, each with the kind that it defines


@dataclass(frozen=True)
class ReleaseCheck:
    """One release, and the others that its fixes must not harm."""

    files: tuple[File, ...]
    check: IndexedRequest
    neighbours: tuple[IndexedRequest, ...] = ()
    diff: bool = True  # against the chart's defaults; an upgrade always has its own

    @classmethod
    def of(cls, request: CheckRequest, neighbours: Iterable[CheckRequest], diff: bool) -> "ReleaseCheck":
        index = FileIndex()
        own, others = index.add(request), tuple(map(index.add, neighbours))
        return cls(index.files, own, others, diff)

    @property
    def requests(self) -> list[CheckRequest]:
        """Its own is the first."""
        return [each.with_files(self.files) for each in (self.check, *self.neighbours)]


@dataclass(frozen=True)
class DefinitionsQuestion:
    check: CheckRequest
    kinds: tuple[str, ...]
