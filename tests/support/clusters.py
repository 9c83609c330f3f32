import pytest

from playground.cluster import Clusters, Supervisor


@pytest.fixture(scope="session")
def clusters_folder(tmp_path_factory):
    """A folder with a running supervisor."""
    folder = tmp_path_factory.mktemp("clusters")
    with Supervisor(folder, is_brief=True):
        yield folder


@pytest.fixture(scope="session")
def clusters(clusters_folder):
    return Clusters(clusters_folder)
