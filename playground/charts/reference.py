"""How a chart is asked for, and who answers."""

from dataclasses import dataclass
from typing import Protocol

from playground.charts.chart import Chart


@dataclass(frozen=True)
class ChartReference:
    """As a user or a deployer wrote it, not yet interpreted."""

    chart: str  # anything that `--chart` takes; a bare name, or a git repository's folder, beside `repository`
    repository: str = ""  # https://, oci://, or git+https://
    version: str = ""  # a version, a constraint or a git revision; empty means the newest


class ChartSource(Protocol):
    """Both methods raise BadRequest or Unavailable."""

    def resolve(self, reference: ChartReference) -> Chart: ...

    def versions(self, reference: ChartReference) -> list[str]:
        """Newest first."""
        ...
