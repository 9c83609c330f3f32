"""Bug reports that are added together, and the chart that staff give for those that lack one."""

import base64
from contextlib import suppress
from dataclasses import dataclass, replace

import msgspec
from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from playground.charts import semver
from playground.charts.chart import Chart
from playground.charts.reference import ChartReference, ChartSource
from playground.common.errors import BadRequest, PlaygroundError
from playground.request import CheckRequest, File
from playground.web.pasted import PastedChart, pasted_chart
from playground.web.store import DatabaseStore

FILE_NAME = "report.md"
KEPT_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Batch:
    reports: tuple[str, ...]
    chart: str
    version: str
    publish_chart: bool

    def request_for(self, report: str, charts: ChartSource) -> CheckRequest:
        """The batch's chart and version fill only what the report leaves open."""
        request = CheckRequest((File(FILE_NAME, report),))
        own = pasted_chart(request)
        if self.chart and not self._supplies_chart(own, charts):
            return request
        version = own.version or self.version
        chart = _fetched(ChartReference(self.chart, version=version), charts) if self.chart else None
        # An archive is one version, whichever is asked for.
        if chart and semver.is_exact(own.version) and not semver.choose([chart.version], own.version):
            raise BadRequest(f"The report is about {own.version}, but the chart given here is only {chart.version}.")
        return replace(request, chart=self.chart or None, version=version or None)

    def _supplies_chart(self, own: PastedChart, charts: ChartSource) -> bool:
        """For a report that names none, or names this one but no place where it can be had."""
        if not own.reference:
            return True
        given = _fetched(ChartReference(self.chart), charts)
        return bool(given and own.is_named(given.name)) and not (own.has_url and _fetched(own.reference, charts))


def keep(import_id: int, batch: Batch) -> None:
    """Its reports still hold their secrets, so it is encrypted, expires, and goes where no backup reads."""
    DatabaseStore().put(_key(import_id), _cipher().encrypt(msgspec.json.encode(batch)), KEPT_SECONDS)


def kept(import_id: int) -> Batch:
    try:
        return msgspec.json.decode(_cipher().decrypt(DatabaseStore().get(_key(import_id)) or b""), type=Batch)
    except InvalidToken:
        raise BadRequest("The other reports are no longer kept. Add them again.") from None


def forget(import_id: int) -> None:
    DatabaseStore().delete(_key(import_id))


def _key(import_id: int) -> str:
    return f"import:{import_id}"


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac("triage.batches", "", algorithm="sha256").digest()))


def _fetched(reference: ChartReference, charts: ChartSource) -> Chart | None:
    with suppress(PlaygroundError):
        return charts.resolve(reference)
    return None
