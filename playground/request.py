"""What a check is asked to do. An empty option is read from the paste, then defaulted."""

from dataclasses import dataclass, field
from typing import Literal

DeployerName = Literal["helm3", "helm4", "terraform2", "terraform3", "flux", "argocd"]
PodSecurityLevel = Literal["privileged", "baseline", "restricted"]


@dataclass(frozen=True)
class File:
    name: str
    text: str


@dataclass(frozen=True)
class RemoteBase:
    """What an address in a kustomization stands for."""

    url: str
    files: tuple[File, ...] = ()  # named from the repository's top
    is_git: bool = True  # or else it is one file
    is_private: bool = False  # it took credentials
    error: str = ""  # why it could not be fetched


@dataclass(frozen=True)
class CheckRequest:
    inputs: tuple[File, ...] = ()
    chart: str | None = None
    version: str | None = None
    release: str | None = None
    namespace: str | None = None
    deployer: DeployerName | None = None
    kube_version: str | None = None
    helm_version: str | None = None
    resource: str | None = None  # the only release to check, where the paste has several
    stand_ins: dict[str, str] = field(default_factory=dict)
    # Named chart/..., and laid over the chart. With no reference at all, they are the chart.
    chart_files: tuple[File, ...] = ()
    # The diff's other side is the chart's defaults, unless one of these is given.
    compare_values: tuple[File, ...] | None = None
    upgrade_from: str | None = None  # defaults to the same chart when only the version is given
    upgrade_from_version: str | None = None
    upgrade_from_values: tuple[File, ...] | None = None  # defaults to the same inputs
    # The user's cluster: the objects that it holds, and what else is known of it.
    cluster: tuple[File, ...] = ()
    pod_security: PodSecurityLevel | None = None  # of the release's namespace
    add_ons: tuple[str, ...] = ()  # NAME=VERSION, NAME=off, or a chart that has CRDs
    api_versions: tuple[str, ...] = ()
    chart_for: str | None = None  # the release whose chart the options are about, where releases differ in theirs
    remote_bases: tuple[RemoteBase, ...] = ()  # a link holds its own; any that is not here is fetched
