"""Checks on a server. It imports little, so that it starts quickly."""

import http.client
import re
import time
import urllib.error
import urllib.request
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import msgspec

from playground.charts import local
from playground.charts.archive import pack
from playground.charts.chart import Chart
from playground.cli.checker import Direct, Lane
from playground.combining import combined, only_one_checked
from playground.common import limits
from playground.common.errors import BadRequest, PlaygroundError, Unavailable
from playground.explore_results import MissingFile, Rendered
from playground.failure import failed
from playground.report import Place, Report, Setup
from playground.repository.plan import DefinitionsQuestion, FolderRequest, Plan, ReleaseCheck
from playground.request import CheckRequest, File

Answer = TypeVar("Answer")
REQUESTS_AT_ONCE, MOST_WAITING_SECONDS = 4, 120
# Spares most checks a request.
NAMES_A_FILE = re.compile(
    r"file\w*\s*\(|\s-f|--values|--set-file|values?_?[Ff]iles?|kustomiz|helmfile|^[ -]*(?:hosts|[\w.]*helm\w*):"
    r"|^ *(?:generators|releases|bases|components|patches\w*|helmCharts):|^resources:\s*[\[#-]",
    re.MULTILINE,
)
CHART_HOME = re.compile(r"""chartHome: *["']?([\w./-]+)""")  # where a kustomization has its charts


class _Problem(msgspec.Struct):
    detail: str
    location: Place | None = None
    retry_after: int | None = None


class _Busy(Unavailable):
    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


class _Uploaded(msgspec.Struct):
    reference: str


class Remote:
    def __init__(self, url: str) -> None:
        if not url.lower().startswith(("http://", "https://")):
            raise BadRequest(f"--server takes a URL that starts with http:// or https://, not {url!r}.")
        self.url = url.rstrip("/")
        self._uploads: dict[bytes, str] = {}
        self._folders: dict[str, Path] = {}  # by the reference of their upload

    def check(self, request: CheckRequest) -> Report:
        """A request has room for one upload, so releases with different local charts are checked one by one."""
        if not (requests := _with_different_local_charts(request)):
            return self._check(request)
        return combined(request, [(each, self._contained(each)) for each in requests])

    def _check(self, request: CheckRequest) -> Report:
        return self.post("checks?wait=fixes", self.uploaded(request), Report)

    def _contained(self, request: CheckRequest) -> Report:
        try:
            report = self._check(request)
        except PlaygroundError as error:
            return failed(error)
        return replace(report, assumptions=tuple(a for a in report.assumptions if a != only_one_checked(report.setup)))

    def chart_folder(self, setup: Setup) -> Path | None:
        return self._folders.get(setup.chart)

    def missing_files(self, request: CheckRequest) -> list[MissingFile]:
        if not any(NAMES_A_FILE.search(f"{file.name}\n{file.text}") for file in request.inputs):
            return []
        return self.post("explore/missing-files", {"check": request}, list[MissingFile])

    def rendered(self, request: CheckRequest) -> Rendered:
        return self.post("explore/rendered", {"check": self.uploaded(request)}, Rendered)

    def plain_values(self, request: CheckRequest) -> str:
        return self.post("explore/plain-values", {"check": self.uploaded(request)}, str)

    def plan(self, request: FolderRequest) -> Plan:
        return self._post_patiently("folders/plan", replace(request, options=self.uploaded(request.options)), Plan)

    def check_among(self, request: CheckRequest, neighbours: Sequence[CheckRequest], with_diff: bool) -> Report:
        return self._post_patiently("folders/release", ReleaseCheck.of(request, neighbours, with_diff), Report)

    def definitions(self, request: CheckRequest, kinds: tuple[str, ...]) -> list[tuple[str, File]]:
        return self._post_patiently("folders/definitions", DefinitionsQuestion(request, kinds), list[tuple[str, File]])

    def lanes(self, requests: Sequence[CheckRequest]) -> list[Lane]:
        return [Direct(_Planned(self.url))] * min(len(requests), REQUESTS_AT_ONCE)

    def rest(self) -> None:
        """The server keeps nothing."""

    def _post_patiently(self, path: str, body: object, answer: type[Answer]) -> Answer:
        """A large folder has more releases than one client may check in a minute."""
        deadline = time.monotonic() + MOST_WAITING_SECONDS
        while True:
            try:
                return self.post(path, body, answer)
            except _Busy as busy:
                if time.monotonic() + busy.seconds > deadline:
                    raise
                time.sleep(busy.seconds)

    def uploaded(self, request: CheckRequest) -> CheckRequest:
        """The request with its local charts uploaded, and named by their references."""
        chart = _local(request.chart or _chart_in_paste(request))
        old_chart = _local(request.upgrade_from or _chart_in_old_paste(request))
        return replace(
            request,
            chart=self._upload(chart) if chart else request.chart,
            upgrade_from=self._upload(old_chart) if old_chart else request.upgrade_from,
            add_ons=tuple(self._upload(own) if (own := _local(entry)) else entry for entry in request.add_ons),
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
        if problem.retry_after:
            return _Busy(problem.detail, problem.retry_after)
        return (BadRequest if error.code in (400, 422) else Unavailable)(problem.detail, problem.location)

    def _upload(self, chart: Chart) -> str:
        archive = pack(chart.files)
        limits.ARCHIVE_BYTES.enforce(len(archive))
        if archive not in self._uploads:
            self._uploads[archive] = self.post("charts", archive, _Uploaded).reference
        if Path(chart.reference).is_dir():
            self._folders[self._uploads[archive]] = Path(chart.reference)
        return self._uploads[archive]


class _Planned(Remote):
    """For the releases of a plan, whose charts the server has."""

    def rendered(self, request: CheckRequest) -> Rendered:
        return self._post_patiently("explore/rendered", {"check": request, "notes": False}, Rendered)


def _local(chart: str | None) -> Chart | None:
    """Even an archive is read, so that a file which is no chart never leaves this machine."""
    return local.read(chart) if chart and _is_local(chart) else None


def _is_local(chart: str) -> bool:
    return chart.startswith((".", "/", "~")) or local.holds_chart(Path(chart))


def _paths_in(request: CheckRequest) -> set[Path]:
    """The words that may be a local chart's path. Without one, the readers are not loaded, which takes long."""
    words = {word for file in request.inputs for word in re.findall(r"[\w.~/+-]+", file.text)}
    folders = {Path(), *(Path(file.name).parent for file in request.inputs)}
    homes = {"charts", *(home for file in request.inputs for home in CHART_HOME.findall(file.text))}
    folders |= {folder / home for folder in folders for home in homes if (folder / home).is_dir()}
    paths = (folder / name for folder in folders for word in words for name in {word, word.lstrip("/")})
    return {*(Path(word) for word in words if word.startswith("~/")), *filter(local.holds_chart, paths)}


def _with_different_local_charts(request: CheckRequest) -> list[CheckRequest]:
    """A request for each release, if they cannot go to the server as one."""
    named = {path.resolve() for path in _paths_in(request) if path.suffix == ".tgz" or not path.is_file()}
    if request.resource or not named - {Path(request.chart or "/").resolve()}:
        return []
    from playground.inputs.several import readable_releases, release_requests

    with suppress(Unavailable):  # this machine need not be able to run OpenTofu
        requests = release_requests(request, lambda: chart.name if (chart := _local(request.chart)) else "")
        charts = {each.chart.chart for each in readable_releases(requests) if each.chart}
        return requests if len(charts) > 1 and any(map(_is_local, charts)) else []
    return []


def _chart_in_paste(request: CheckRequest) -> str | None:
    if not _paths_in(request):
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
