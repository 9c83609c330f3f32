"""GET /metrics, for Prometheus. It exists only for whoever has the operator's token."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

from django.conf import settings
from django.db import Error
from django.db.models import Sum
from django.http import Http404, HttpRequest, HttpResponse
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, generate_latest
from prometheus_client.core import GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from playground.common.errors import Unavailable
from playground.sharing.models import Usage
from playground.web import connections
from playground.web.jobs import presence, tally
from playground.web.models import Blob


def metrics(request: HttpRequest) -> HttpResponse:
    given, wanted = request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"
    if not settings.METRICS_TOKEN or not secrets.compare_digest(given.encode(), wanted.encode()):
        raise Http404
    return HttpResponse(generate_latest(REGISTRY) + generate_latest(Installation()), CONTENT_TYPE_LATEST)


class Installation(Collector):
    """What all processes share. The figures of a part that is down are left out."""

    def collect(self) -> Iterator[Metric]:
        up = {"redis": 0, "database": 0}
        with suppress(Unavailable), connections.reaching_redis():
            yield from (*_queues(), _jobs())
            up["redis"] = 1
        with suppress(Error):
            yield _stored()
            up["database"] = 1
        yield _gauge("playground_up", "Whether it answers.", "part", up)


def _queues() -> Iterator[Metric]:
    workers = presence.workers()
    waiting = {lane: connections.blocking().zcard(f"waiting:{lane}") for lane in workers}
    yield _gauge("playground_workers", "Worker processes that are alive.", "lane", workers)
    yield _gauge("playground_waiting_jobs", "Jobs that no worker has taken.", "lane", waiting)


def _jobs() -> Metric:
    family = HistogramMetricFamily("playground_job_seconds", "Time in a worker.", labels=["kind", "outcome"])
    for labels, (counts, seconds) in tally.read().items():
        family.add_metric(
            labels, list(zip(map(floatToGoString, tally.BOUNDS), accumulate(counts), strict=True)), seconds
        )
    return family


def _stored() -> Metric:
    tables = {"cache": Blob.objects, "links": Usage.objects}
    sizes = {name: rows.aggregate(total=Sum("size", default=0))["total"] for name, rows in tables.items()}
    return _gauge("playground_stored_bytes", "Bytes in the database.", "what", sizes)


def _gauge(name: str, meaning: str, label: str, values: dict[str, int]) -> Metric:
    family = GaugeMetricFamily(name, meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
