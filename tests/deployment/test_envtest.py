"""envtest's archives, on loopback. The one that is served holds the programs that conda-forge has for 1.34."""

import hashlib
import io
import subprocess
import sys
import tarfile

import pytest

from playground.cluster import Clusters, Supervisor
from playground.common.errors import Unavailable
from playground.tools import envtest, programs
from tests.cluster.samples import HELM3, documents, manifest
from tests.support.engine import on_sample

VERSION = "1.36.2"
PATH = f"/envtest-v{VERSION}/envtest-v{VERSION}-linux-{programs.ARCHITECTURE}.tar.gz"
ON_ARM = """
import platform
platform.machine = lambda: "aarch64"
from playground.tools import programs as p
print(p.helm("3.9").version, p.api_server("1.21").version)
print(*(f"{each.package}/{each.binary}" for each in p.essentials()))
"""


@pytest.fixture
def publish(chart_repository, tmp_path, monkeypatch):
    """The programs' folder has all else already."""
    for program in programs.essentials():
        (tmp_path / "programs").mkdir(exist_ok=True)
        (tmp_path / "programs" / program.prefix.name).unlink(missing_ok=True)
        (tmp_path / "programs" / program.prefix.name).symlink_to(program.path().parents[1])
    monkeypatch.setenv("PLAYGROUND_PROGRAMS_DIR", str(tmp_path / "programs"))
    monkeypatch.setenv("PLAYGROUND_MIRRORS", f"{envtest.RELEASES}={chart_repository.origin}")

    def publish(files):
        with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz", compresslevel=0) as archive:
            for name, path in files.items():
                archive.add(path, f"controller-tools/envtest/{name}")
        chart_repository.routes[PATH] = buffer.getvalue()
        return hashlib.sha512(buffer.getvalue()).hexdigest()

    return publish


def test_a_server_that_conda_forge_lacks_is_downloaded_and_judges(publish, tmp_path, monkeypatch):
    server = programs.api_server("1.34")
    digest = publish({"kube-apiserver": server.path(), "etcd": programs.etcd_for(server).path(), "kubectl": __file__})
    monkeypatch.setitem(envtest.CHECKSUMS, (VERSION, programs.ARCHITECTURE), digest)
    with Supervisor(tmp_path / "servers"):
        cluster = Clusters(tmp_path / "servers").get("1.36")
        assert (cluster.version, len(cluster.judge(documents(manifest("ConfigMap", metadata="name: A")), HELM3))) == (
            VERSION,
            1,
        )
    assert sorted(path.name for path in programs.api_server("1.36").prefix.glob("bin/*")) == ["etcd", "kube-apiserver"]


def test_an_archive_that_differs_from_its_checksum_is_not_unpacked(publish):
    publish({"kube-apiserver": __file__, "etcd": __file__})
    with pytest.raises(Unavailable, match="does not match its published SHA-512"):
        programs.api_server("1.36").path()
    assert not programs.api_server("1.36").prefix.exists()


def test_when_the_download_fails_the_nearest_server_judges_and_the_report_says_why(engine):
    report = engine.check(on_sample("", kube_version="1.36"))
    [note] = [each.message for each in report.assumptions if "judged by" in each.message]
    assert report.verdict == "clean" and "1.34" in note and "PLAYGROUND_OFFLINE" in note


def test_every_minor_version_from_1_23_has_a_server_on_both_architectures():
    for architecture, packaged in (("amd64", programs.PACKAGED_SERVERS), ("arm64", ())):
        minors = [programs.minor_of(version) for version in (*packaged, *envtest.versions(architecture))]
        assert sorted(minor for minor in minors if minor >= 23) == list(range(23, 37))


def test_on_arm_nothing_is_asked_of_conda_forge_that_it_lacks():
    assert subprocess.check_output([sys.executable, "-c", ON_ARM], text=True).split() == [
        *("3.16.4", "1.23.5", "bubblewrap/bwrap", "kubernetes-helm/helm"),
        *("envtest/etcd", "envtest/kube-apiserver", "opentofu/tofu"),
    ]
