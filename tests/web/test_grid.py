from dataclasses import replace

import pytest

from playground.cluster import Clusters
from playground.request import CheckRequest, File
from playground.web import grid


@pytest.mark.parametrize("chart", [None, "/no/such/chart"])
def test_a_grid_without_its_chart_asks_for_no_further_api_server(engine, clusters_folder, chart):
    asked = set()

    class Watched(Clusters):
        def warm(self, wanted_version):
            asked.add(wanted_version)
            super().warm(wanted_version)

    services = replace(engine.services, clusters=Watched(clusters_folder))
    request = CheckRequest((File("values.yaml", "replicas: 2\n"),), chart)

    cells = list(grid.cells(grid.Grid(("helm3", "flux"), ("1.34", "1.22", "1.29")), request, services))

    assert [cell.kube_version for cell in cells] == ["1.34", "1.34", "1.22", "1.22", "1.29", "1.29"]
    assert {(cell.verdict, cell.rule) for cell in cells} == {("unchecked", "bad-request")}
    assert asked == {"1.34"}
