import multiprocessing
import os
import signal
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from playground.cluster import Clusters, Supervisor
from playground.cluster.server.rendezvous import Rendezvous
from playground.common.errors import BadRequest, Unavailable
from playground.tools import apiserver
from tests.cluster.samples import HELM3, documents, manifest
from tests.support.stack import eventually

OWNER = """
import sys, pathlib
from playground.cluster import Clusters, Supervisor
folder = pathlib.Path(sys.argv[1])
with Supervisor(folder) as supervisor:
    version = Clusters(folder).get("1.34").version
    print(supervisor.running[version], flush=True)
    sys.stdin.read()
"""


def refuses_a_fresh_object(cluster):
    name = f"Bad_{uuid.uuid4()}"
    [found] = cluster.judge(documents(manifest("ConfigMap", metadata=f"name: {name}")), HELM3)
    return name in found.message


def family(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [pid, *(descendant for child in children for descendant in family(int(child)))]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_a_killed_server_is_replaced_and_nothing_outlasts_the_supervisor(tmp_path):
    folder = tmp_path / ("deeper-than-a-socket-address-" * 5)
    with Supervisor(folder) as supervisor:
        cluster = Clusters(folder).get("1.34")
        first = family(supervisor.running["1.34.3"])
        os.kill(first[-1], signal.SIGKILL)
        assert refuses_a_fresh_object(cluster)
        second = family(supervisor.running["1.34.3"])
    assert not any(map(is_running, first + second))
    assert list(folder.iterdir()) == []


def test_servers_end_with_a_killed_supervisor_and_a_standby_takes_over(tmp_path):
    with subprocess.Popen(
        [sys.executable, "-c", OWNER, tmp_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as owner:
        processes = family(int(owner.stdout.readline()))
        with Supervisor(tmp_path) as standby:
            cluster = Clusters(tmp_path).get("1.34")
            assert standby.running == {}
            owner.kill()
            assert eventually(lambda: not any(map(is_running, processes)))
            assert refuses_a_fresh_object(cluster)


def test_the_cap_evicts_only_a_server_that_is_not_in_use(tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYGROUND_MAX_API_SERVERS", "1")
    with Supervisor(tmp_path) as supervisor:
        clusters = Clusters(tmp_path)
        cluster = clusters.get("1.34")
        with Rendezvous(tmp_path).in_use(cluster.version):
            before = supervisor.running
            clusters.warm("1.25")
            assert all(refuses_a_fresh_object(cluster) for _ in range(50))
            assert supervisor.running == before
        assert eventually(lambda: list(supervisor.running) == ["1.25.3"])


def test_an_idle_server_is_stopped(tmp_path):
    with Supervisor(tmp_path) as supervisor:
        version = Clusters(tmp_path).get("1.34").version
        os.utime(Rendezvous(tmp_path).lease_file(version), (0, 0))
        assert eventually(lambda: not supervisor.running)


def test_a_server_that_cannot_start_says_why(tmp_path, monkeypatch):
    monkeypatch.setattr(apiserver, "API_SERVER_FLAGS", ("--no-such-flag",))
    with Supervisor(tmp_path), pytest.raises(Unavailable, match=r"1\.34\.3 did not start: .*no-such-flag"):
        Clusters(tmp_path).get("1.34")


def test_without_a_supervisor_there_is_no_verdict(tmp_path):
    with pytest.raises(Unavailable, match="supervisor is not answering"):
        Clusters(tmp_path).get("1.34")


def test_an_unknown_version_is_the_users_to_mend(clusters):
    with pytest.raises(BadRequest, match="no Kubernetes version"):
        clusters.get("2.0")


def test_threads_and_forks_share_a_server(clusters):
    cluster = clusters.get("1.34")

    def work():
        return all(refuses_a_fresh_object(cluster) for _ in range(20))

    children = [multiprocessing.get_context("fork").Process(target=lambda: sys.exit(not work())) for _ in range(2)]
    for child in children:
        child.start()
    with ThreadPoolExecutor(3) as pool:
        assert all(pool.map(lambda _: work(), range(3)))
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0, 0]


def test_the_server_has_no_network_and_none_of_the_hosts_files(tmp_path):
    (tmp_path / "canary").touch()
    with Supervisor(tmp_path) as supervisor:
        Clusters(tmp_path).get("1.34")
        server = Path(f"/proc/{family(supervisor.running['1.34.3'])[-1]}")
        assert (server / "ns/net").readlink() != Path("/proc/self/ns/net").readlink()
        assert (server / "root/bin/kube-apiserver").exists()
        assert not Path(f"{server}/root{tmp_path}/canary").exists()
