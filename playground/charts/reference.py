"""How a chart is asked for, and who answers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from playground.charts.chart import Chart
from playground.charts.locations import InGit

if TYPE_CHECKING:
    from playground.charts.gittree import GitPath

# Given a commit's top folder and the path that was asked for. Its answer is kept, so it may depend on nothing else.
Selector = Callable[["GitPath", str], Iterable[tuple[str, bytes]]]

FRESH_SECONDS = 60  # how long "the newest", a constraint or a branch keeps its meaning


@dataclass(frozen=True)
class ChartReference:
    """As a user or a deployer wrote it, not yet interpreted."""

    chart: str  # anything that `--chart` takes; a bare name, or a git repository's folder, beside `repository`
    repository: str = ""  # https://, oci://, or git+https://
    version: str = ""  # a version, a constraint or a git revision; empty means the newest
    # With this, `version` is a range over a registry's or git repository's tags, `v` and all, as Flux and Argo CD read
    # it. It is the regular expression that they must match, so empty admits any.
    tag_filter: str | None = None


@dataclass(frozen=True)
class SearchResult:
    name: str
    reference: str  # for ChartReference.chart
    repository: str  # its name on Artifact Hub
    version: str
    description: str
    official: bool
    stars: int


@dataclass(frozen=True)
class Selection:
    files: dict[str, bytes]  # by path; the one file at an address has none
    private: bool  # fetched with credentials


class ChartSource(Protocol):
    """Every method raises BadRequest or Unavailable."""

    def resolve(self, reference: ChartReference) -> Chart: ...

    def versions(self, reference: ChartReference) -> list[str]:
        """Newest first."""
        ...

    def download(self, url: str) -> bytes:
        """A public file that is no chart, such as a schema."""
        ...

    def file_at(self, url: str) -> Selection:
        """A file that the user names, and that may change or need credentials."""
        ...

    def files_in(self, location: InGit, select: Selector) -> Selection:
        """Some files of a branch, a tag or a commit."""
        ...
