"""Checks on a server. It imports little, so that it starts quickly."""

import http.client
import re
import urllib.error
import urllib.request
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import msgspec

from playground.charts import local
from playground.charts.archive import pack
from playground.charts.chart import Chart
from playground.common import limits
from playground.common.errors import BadRequest, PlaygroundError, Unavailable
from playground.explore_results import Rendered
from playground.report import Place, Report
from playground.request import CheckRequest

Answer = TypeVar("Answer")


class _Problem(msgspec.Struct):
    detail: str
    location: Place | None = None


class _Uploaded(msgspec.Struct):
    reference: str


class Remote:
    def __init__(self, url: str) -> None:
        if not url.lower().startswith(("http://", "https://")):
            raise BadRequest(f"--server takes a URL that starts with http:// or https://, not {url!r}.")
        self.url = url.rstrip("/")
        self.chart_folder: Path | None = None  # of the last check's chart, if it has one
        self._uploads: dict[bytes, str] = {}

    def check(self, request: CheckRequest) -> Report:
        return self.post("checks?wait=fixes", self.uploaded(request), Report)

    def rendered(self, request: CheckRequest) -> Rendered:
        return self.post("explore/rendered", {"check": self.uploaded(request)}, Rendered)

    def plain_values(self, request: CheckRequest) -> str:
        return self.post("explore/plain-values", {"check": self.uploaded(request)}, str)

    def uploaded(self, request: CheckRequest) -> CheckRequest:
        """The request with its local charts uploaded, and named by their references."""
        chart = _local(request.chart or _chart_in_paste(request))
        old_chart = _local(request.upgrade_from or _chart_in_old_paste(request))
        self.chart_folder = Path(chart.reference) if chart and Path(chart.reference).is_dir() else None
        return replace(
            request,
            chart=self._upload(chart) if chart else request.chart,
            upgrade_from=self._upload(old_chart) if old_chart else request.upgrade_from,
        )

    def post(self, path: str, body: object, answer: type[Answer]) -> Answer:
        """Bytes are sent as an archive, and anything else as JSON."""
        try:
            data = body if isinstance(body, bytes) else msgspec.json.encode(body)
        except UnicodeEncodeError as error:
            raise BadRequest("An option or a file's name is not UTF-8 text.") from error
        headers = {"Content-Type": "application/octet-stream" if data is body else "application/json"}
        try:
            request = urllib.request.Request(f"{self.url}/api/v1/{path}", data, headers)
            with urllib.request.urlopen(request, timeout=2 * limits.CHECK_SECONDS.value + 10) as response:
                return msgspec.json.decode(response.read(), type=answer)
        except urllib.error.HTTPError as error:
            raise self._refusal(error) from error
        except msgspec.DecodeError as error:
            raise Unavailable(f"{self.url} did not answer as Chart Playground does.") from error
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise Unavailable(f"{self.url} cannot be reached: {getattr(error, 'reason', error)}.") from error

    def _refusal(self, error: urllib.error.HTTPError) -> PlaygroundError:
        try:
            problem = msgspec.json.decode(error.read(), type=_Problem)
        except (msgspec.DecodeError, OSError, http.client.HTTPException):
            return Unavailable(f"{self.url} answered {error.code} {error.reason}.")
        return (BadRequest if error.code in (400, 422) else Unavailable)(problem.detail, problem.location)

    def _upload(self, chart: Chart) -> str:
        archive = pack(chart.files)
        limits.ARCHIVE_BYTES.enforce(len(archive))
        if archive not in self._uploads:
            self._uploads[archive] = self.post("charts", archive, _Uploaded).reference
        return self._uploads[archive]


def _local(chart: str | None) -> Chart | None:
    """Even an archive is read, so that a file which is no chart never leaves this machine."""
    is_path = chart and (chart.startswith((".", "/", "~")) or local.holds_chart(Path(chart)))
    return local.read(chart) if chart and is_path else None


def _chart_in_paste(request: CheckRequest) -> str | None:
    """Loading the readers takes longer than a check, so that is done only if some word is a local chart's path."""
    words = {word for file in request.inputs for word in re.findall(r"[\w.~/+-]+", file.text)}
    folders = {Path(), *(Path(file.name).parent for file in request.inputs)}
    paths = (folder / name for folder in folders for word in words for name in {word, word.lstrip("/")})
    if not any(word.startswith("~/") for word in words) and not any(map(local.holds_chart, paths)):
        return None
    from playground.inputs.reader import read_release

    reference = read_release(request).chart
    return reference.chart if reference and not reference.repository else None


def _chart_in_old_paste(request: CheckRequest) -> str | None:
    """A local chart that only the old inputs name."""
    if not request.upgrade_from_values:
        return None
    old, own = (
        _chart_in_paste(replace(request, inputs=inputs, chart=None, resource=None))
        for inputs in (request.upgrade_from_values, request.inputs)
    )
    return old if old and old != own and local.holds_chart(Path(old).expanduser()) else None
