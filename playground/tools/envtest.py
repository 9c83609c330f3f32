"""The archives of kube-apiserver and etcd that Kubernetes' controller-tools publishes for envtest."""

import hashlib
import re
import shutil
import tarfile
from pathlib import Path

from playground.common import limits
from playground.common.errors import Unavailable

RELEASES = "https://github.com/kubernetes-sigs/controller-tools/releases/download"
BINARIES = ("kube-apiserver", "etcd")
# Copied from envtest-releases.yaml in that repository, for the versions that conda-forge lacks.
CHECKSUMS = {
    (version, architecture): digest
    for digest, version, architecture in re.findall(
        r"(\w+)  envtest-v([\d.]+)-linux-(\w+)", Path(__file__).with_suffix(".sha512").read_text()
    )
}


def versions(architecture: str) -> tuple[str, ...]:
    return tuple(version for version, own in CHECKSUMS if own == architecture)


def install(version: str, architecture: str, prefix: Path, downloads: Path) -> None:
    """Nothing is unpacked before the whole archive has matched its checksum."""
    from playground.charts import network  # slow to import, and needed only here
    from playground.charts.access import Access

    name = f"envtest-v{version}-linux-{architecture}.tar.gz"
    url, digest = f"{RELEASES}/envtest-v{version}/{name}", hashlib.sha512()
    access = Access.from_environment(own_machine=True)  # the address is ours, never a visitor's
    with network.request(url, access, {}) as response, (downloads / name).open("wb") as file:
        for chunk in response.chunks(limits.SERVER_ARCHIVE_BYTES):
            digest.update(chunk)
            file.write(chunk)
    if digest.hexdigest() != CHECKSUMS[version, architecture]:
        raise Unavailable(f"{name} does not match its published SHA-512, so it was not used.")
    (prefix / "bin").mkdir(parents=True)
    with tarfile.open(downloads / name) as archive:
        for member in archive:
            path = prefix / "bin" / Path(member.name).name
            if path.name in BINARIES and (content := archive.extractfile(member)):
                with path.open("wb") as file:
                    shutil.copyfileobj(content, file)
                path.chmod(0o755)
