"""The pinned programs, installed on first need: from conda-forge or, where it lacks an API server, from envtest."""

import asyncio
import logging
import platform
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from playground.common import limits
from playground.common.errors import BadRequest, PlaygroundError, Unavailable
from playground.common.paths import programs_dir
from playground.tools import envtest

log = logging.getLogger(__name__)

ENVTEST = "envtest"
ARCHITECTURE = "arm64" if platform.machine() == "aarch64" else "amd64"


@dataclass(frozen=True)
class Program:
    package: str
    binary: str
    version: str
    self_contained: bool = False  # one Go binary: the rest of its package, up to 400 MB, is dropped

    @property
    def prefix(self) -> Path:
        return programs_dir() / f"{self.package}-{self.version}"

    @property
    def installed(self) -> bool:
        return (self.prefix / ".complete").exists()

    def path(self) -> Path:
        if not self.installed:
            _install(self)
        return self.prefix / "bin" / self.binary


def minor_of(version: str) -> int:
    return int(version.split(".")[1])


# What conda-forge has.
HELM_ON_ARM = ("3.16.4", "3.17.3", "3.18.5", "3.19.0", "4.0.5", "4.1.3", "4.2.0")
HELM_VERSIONS = {"arm64": HELM_ON_ARM, "amd64": ("3.9.0", "3.14.4", "3.15.4", *HELM_ON_ARM)}[ARCHITECTURE]
PACKAGED_SERVERS = {
    "arm64": (),
    "amd64": (
        *("1.17.5", "1.18.8", "1.20.3", "1.21.2", "1.22.4", "1.23.6", "1.24.3", "1.25.3"),
        *("1.29.4", "1.30.3", "1.31.4", "1.32.3", "1.33.4", "1.34.3"),
    ),
}[ARCHITECTURE]
KUBE_VERSIONS = tuple(sorted((*PACKAGED_SERVERS, *envtest.versions(ARCHITECTURE)), key=minor_of))
DEFAULT_KUBE_VERSION = "1.34"  # the newest that the tests run
BUBBLEWRAP = Program("bubblewrap", "bwrap", "0.11.1")
ETCD = Program("etcd", "etcd", "3.4.16", self_contained=True)
TOFU = Program("opentofu", "tofu", "1.11.5", self_contained=True)
KUSTOMIZE = Program("kustomize", "kustomize", "5.8.1", self_contained=True)
HELMFILE = Program("helmfile", "helmfile", "1.5.2", self_contained=True)
HAS_HELMFILE = ARCHITECTURE == "amd64"
REDIS = Program("redis-server", "redis-server", "7.2.11")
NODE = Program("nodejs", "node", "22.22.3")
POSTGRES = Program("postgresql", "postgres", "18.6")


def helm(wanted: str) -> Program:
    return Program("kubernetes-helm", "helm", nearest(wanted, HELM_VERSIONS, "Helm"), self_contained=True)


def api_server(wanted: str) -> Program:
    version = nearest(wanted, KUBE_VERSIONS, "Kubernetes")
    package = "kubernetes-server" if version in PACKAGED_SERVERS else ENVTEST
    return Program(package, "kube-apiserver", version, self_contained=True)


def needs_download(server: Program) -> bool:
    """From envtest's releases, which a machine that reaches conda-forge may not reach."""
    return server.package == ENVTEST and not server.installed


def api_server_at_hand(wanted: str) -> Program | None:
    """The nearest that needs no such download."""
    at_hand = tuple(version for version in KUBE_VERSIONS if not needs_download(api_server(version)))
    return api_server(nearest(wanted, at_hand, "Kubernetes")) if at_hand else None


def etcd_for(server: Program) -> Program:
    return Program(ENVTEST, "etcd", server.version, self_contained=True) if server.package == ENVTEST else ETCD


def essentials() -> tuple[Program, ...]:
    """What a check with no options needs."""
    server = api_server(DEFAULT_KUBE_VERSION)
    own = BUBBLEWRAP, helm("3"), etcd_for(server), server, TOFU
    # Its build for Arm is untried, so there only a check that needs it tries to install it.
    return (*own, KUSTOMIZE) if ARCHITECTURE == "amd64" else own


def nearest(wanted: str, available: tuple[str, ...], product: str) -> str:
    """The closest minor version of the same major. A major alone means its newest; a tie goes to the newer."""
    match = re.match(r"[vV]?(\d{1,3})(?:\.(\d{1,3}))?(?:$|[.+-])", wanted.strip())
    same_major = [version for version in available if match and version.startswith(f"{match[1]}.")]
    if not match or not same_major:
        raise BadRequest(f"There is no {product} version {wanted!r}. Choose from {available[0]} to {available[-1]}.")
    minor = int(match[2] or 999)
    return min(reversed(same_major), key=lambda version: abs(minor_of(version) - minor))


def vendor_suffix(kube_version: str) -> str:
    """Such as `-eks-7f9249a` or `+k3s1`."""
    match = re.fullmatch(r"[vV]?\d+\.\d+\.\d+([-+][A-Za-z][\dA-Za-z-]*(?:\.[\dA-Za-z-]+)*)", kube_version.strip())
    return match[1] if match else ""


def _install(program: Program) -> None:
    name = f"{program.binary} {program.version}"
    try:
        programs_dir().mkdir(parents=True, exist_ok=True)
        with FileLock(f"{program.prefix}.lock"):
            if program.installed:
                return
            log.warning("Installing %s (once) ...", name)
            _install_afresh(program)
            (program.prefix / ".complete").touch()
            log.warning("Installed %s.", name)
    except TimeoutError as error:
        raise Unavailable(f"{name} could not be installed. {limits.INSTALL_SECONDS.exceeded()}") from error
    except PlaygroundError as error:
        raise Unavailable(f"{name} could not be installed. {error}") from error
    except Exception as error:  # rattler's exceptions have no common base
        source = ENVTEST if program.package == ENVTEST else "conda-forge"
        raise Unavailable(f"{name} could not be installed from {source}: {error}") from error


def _install_afresh(program: Program) -> None:
    downloads = Path(f"{program.prefix}.download")
    for left_by_interruption in (program.prefix, downloads):
        shutil.rmtree(left_by_interruption, ignore_errors=True)
    downloads.mkdir()
    try:
        if program.package == ENVTEST:
            envtest.install(program.version, ARCHITECTURE, program.prefix, downloads)
        else:
            asyncio.run(asyncio.wait_for(_download(program, downloads), limits.INSTALL_SECONDS.value))
    finally:
        shutil.rmtree(downloads, ignore_errors=True)


async def _download(program: Program, downloads: Path) -> None:
    import rattler  # slow to import, and needed only here

    records = await rattler.solve(
        ["conda-forge"],
        [f"{program.package}=={program.version}"],
        gateway=rattler.Gateway(cache_dir=programs_dir() / ".index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    if not program.self_contained:
        await rattler.install(records, program.prefix, cache_dir=downloads, show_progress=False)
        return
    own = [record for record in records if record.name.normalized == program.package]
    await rattler.install(own, downloads / "prefix", cache_dir=downloads / "cache", show_progress=False)
    (program.prefix / "bin").mkdir(parents=True)
    (downloads / "prefix/bin" / program.binary).rename(program.prefix / "bin" / program.binary)
