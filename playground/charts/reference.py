"""How a chart is asked for, and who answers."""

from dataclasses import dataclass
from typing import Protocol

from playground.charts.chart import Chart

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


class ChartSource(Protocol):
    """Every method raises BadRequest or Unavailable."""

    def resolve(self, reference: ChartReference) -> Chart: ...

    def versions(self, reference: ChartReference) -> list[str]:
        """Newest first."""
        ...

    def download(self, url: str) -> bytes:
        """A public file that is no chart, such as a schema."""
        ...
