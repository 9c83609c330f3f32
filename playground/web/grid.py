"""Where does it work? The verdict for each deployer on each Kubernetes version."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from playground import error_boundary
from playground.evaluate import Services
from playground.report import Report
from playground.request import CheckRequest, DeployerName
from playground.verdict import Verdict
from playground.web.offers import offers


@dataclass(frozen=True)
class Cell:
    deployer: DeployerName
    kube_version: str
    verdict: Verdict
    rule: str = ""  # of the finding that decided the verdict
    message: str = ""


@dataclass(frozen=True)
class Grid:
    deployers: tuple[DeployerName, ...]
    kube_versions: tuple[str, ...]
    cells: tuple[Cell, ...] = ()


def empty() -> Grid:
    return Grid(offers().deployers, offers().grid_kube_versions)


def cells(grid: Grid, request: CheckRequest, services: Services) -> Iterator[Cell]:
    """One Kubernetes version at a time, so that each API server is started once and the grid holds only one."""
    without_chart: dict[DeployerName, Report] = {}  # no other version would change these, so none is started
    for kube_version in grid.kube_versions:
        for deployer in grid.deployers:
            # Each deployer brings its own Helm.
            here = replace(request, deployer=deployer, kube_version=kube_version, helm_version=None)
            report = without_chart.get(deployer) or error_boundary.check(here, services)
            if not any(each.setup.digest for each in report.releases or [report]):
                without_chart[deployer] = report
            yield _cell(deployer, kube_version, report)


def _cell(deployer: DeployerName, kube_version: str, report: Report) -> Cell:
    finding = report.deciding
    if not finding:
        return Cell(deployer, kube_version, report.verdict)
    where = f"{', '.join(finding.releases)}: " if 0 < len(finding.releases) < len(report.releases) else ""
    return Cell(deployer, kube_version, report.verdict, finding.rule, where + finding.message)
