"""The deployers and versions that the operator offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from django.conf import settings

from playground.common.errors import BadRequest
from playground.request import DeployerName
from playground.tools.programs import DEFAULT_KUBE_VERSION, HELM_VERSIONS, KUBE_VERSIONS, nearest

DEPLOYERS: tuple[DeployerName, ...] = get_args(DeployerName)
USUAL_GRID = ("1.34", "1.31", "1.29", "1.25", "1.21")


@dataclass(frozen=True)
class Offers:
    """Versions are minor versions, newest first."""

    deployers: tuple[DeployerName, ...]
    kube_versions: tuple[str, ...]
    helm_versions: tuple[str, ...]
    grid_kube_versions: tuple[str, ...]
    default_kube_version: str


def offers() -> Offers:
    if unknown := set(settings.OFFERED_DEPLOYERS) - set(DEPLOYERS):
        raise BadRequest(f"There is no deployer {min(unknown)!r}. Choose from {', '.join(DEPLOYERS)}.")
    grid = settings.GRID_KUBE_VERSIONS or settings.OFFERED_KUBE_VERSIONS or USUAL_GRID
    return Offers(
        deployers=tuple(name for name in DEPLOYERS if name in (settings.OFFERED_DEPLOYERS or DEPLOYERS)),
        kube_versions=_minors(settings.OFFERED_KUBE_VERSIONS or KUBE_VERSIONS, KUBE_VERSIONS, "Kubernetes"),
        helm_versions=_minors(settings.OFFERED_HELM_VERSIONS or HELM_VERSIONS, HELM_VERSIONS, "Helm"),
        grid_kube_versions=_minors(grid, KUBE_VERSIONS, "Kubernetes"),
        default_kube_version=DEFAULT_KUBE_VERSION,
    )


def _minors(wanted: Sequence[str], available: tuple[str, ...], product: str) -> tuple[str, ...]:
    chosen = {nearest(version, available, product) for version in wanted}
    return tuple(version.rpartition(".")[0] for version in reversed(available) if version in chosen)
