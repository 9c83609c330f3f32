"""The chart source: any reference, to a chart."""

import secrets
from dataclasses import dataclass
from pathlib import Path

from playground.charts.access import Access
from playground.charts.archive import unpack
from playground.charts.chart import Chart
from playground.charts.folder import read_folder
from playground.charts.reference import ChartReference
from playground.charts.store import Store
from playground.errors import BadRequest

UPLOAD_SECONDS = 28 * 60


@dataclass(frozen=True)
class Charts:
    store: Store
    access: Access

    def resolve(self, reference: ChartReference) -> Chart:
        if reference.chart.startswith("upload:") and (data := self.store.get(reference.chart)):
            return Chart(unpack(data), reference.chart, private=True)
        path = Path(reference.chart)
        if not self.access.local_paths or not path.exists():
            raise BadRequest(f"There is no chart at {reference.chart}.")
        files = read_folder(path) if path.is_dir() else unpack(path.read_bytes())
        return Chart(files, str(path.absolute()), private=True)

    def versions(self, reference: ChartReference) -> list[str]:
        return [self.resolve(reference).version]

    def upload(self, data: bytes) -> str:
        unpack(data)
        reference = f"upload:{secrets.token_hex(16)}"
        self.store.put(reference, data, UPLOAD_SECONDS)
        return reference
