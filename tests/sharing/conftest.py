import pytest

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
