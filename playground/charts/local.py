"""Charts on the user's own machine."""

from contextlib import suppress
from pathlib import Path

from playground.charts.archive import unpack
from playground.charts.chart import Chart
from playground.charts.folder import read_folder
from playground.common import limits
from playground.common.errors import BadRequest


def holds_chart(path: Path) -> bool:
    with suppress(OSError):
        return (path / "Chart.yaml").is_file() or (bool(path.suffix) and path.is_file())
    return False


def read(written: str) -> Chart:
    path = Path(written)
    with suppress(RuntimeError):  # no such user
        path = path.expanduser()
    path = (path.parent if path.name == "Chart.yaml" else path).absolute()
    try:
        if path.is_dir():
            return Chart(read_folder(path), str(path), private=True)
        limits.ARCHIVE_BYTES.enforce(path.stat().st_size)
        return Chart(unpack(path.read_bytes()), str(path), private=True)
    except OSError as error:
        raise BadRequest(f"Could not read the chart at {path}: {error.strerror}.") from error
