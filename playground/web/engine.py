"""The engine's services, as a server provides them."""

import functools
from pathlib import Path

from django.conf import settings
from django.utils.module_loading import import_string

from playground.charts.access import Access
from playground.charts.source import Charts
from playground.cluster import Clusters
from playground.evaluate import Services
from playground.web.store import DatabaseStore

_clusters: Clusters


def use_clusters(folder: Path) -> None:
    """Called once by each worker process. The web process has no API servers, and renders nothing."""
    global _clusters
    _clusters = Clusters(folder)


@functools.cache
def charts(signed_in: bool) -> Charts:
    return Charts(DatabaseStore(), Access.from_environment(signed_in=signed_in))


@functools.cache
def services(signed_in: bool) -> Services:
    return Services(import_string(settings.CHART_SOURCE)(charts(signed_in)), _clusters)
