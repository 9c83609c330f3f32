import pytest

from tests.cluster.samples import HELM3, documents


@pytest.fixture
def judge(clusters):
    return lambda *texts, by=HELM3, on="1.34": clusters.get(on).judge(documents(*texts), by)
