import pytest

from playground.charts.access import Access
from playground.charts.source import Charts
from playground.charts.store import DiskStore
from playground.evaluate import Services
from tests.support.repositories import ChartRepository
from tests.support.repros import shop


@pytest.fixture(scope="package")
def repository():
    with ChartRepository() as served:
        served.add(shop())
        yield served


@pytest.fixture
def chart(repository):
    return f"{repository.url}/shop"


@pytest.fixture(scope="package")
def services(clusters, tmp_path_factory):
    """The engine in this process, for local charts and those on loopback."""
    access = Access(local_paths=True, allowed_hosts=frozenset({"127.0.0.1"}), artifact_hub="")
    return Services(Charts(DiskStore(tmp_path_factory.mktemp("charts")), access), clusters)
