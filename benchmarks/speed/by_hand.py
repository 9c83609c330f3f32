"""One edit without the product: `helm template` twice, `diff -u`, and a server-side dry run on a warm API server."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from playground.tools import programs
from tests.support.stack import eventually, free_port

KUBERNETES, HELM = "1.34", "3.19"
KUBECTL = programs.Program("kubernetes-client", "kubectl", "1.34.3", self_contained=True)
TOKEN = "benchmark"


@dataclass(frozen=True)
class Terminal:
    folder: Path

    def render(self, chart: Path, values: str, name: str = "edited") -> Path:
        (file := self.folder / f"{name}.yaml").write_text(values)
        with (output := self.folder / f"{name}.out").open("w") as stdout:
            command = [programs.helm(HELM).path(), "template", "demo", chart, "-f", file, "--kube-version", KUBERNETES]
            subprocess.run(command, stdout=stdout, stderr=subprocess.DEVNULL, check=False)
        return output

    def edit(self, chart: Path, needed: str, values: str) -> None:
        before, after = self.render(chart, needed, "defaults"), self.render(chart, values)
        differs = subprocess.run(["diff", "-u", before, after], stdout=subprocess.DEVNULL, check=False).returncode
        judged = self.kubectl("create", "--dry-run=server", "-f", str(after))
        assert differs and "server dry run" in judged.stdout, judged.stderr

    def kubectl(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        options = [f"--kubeconfig={self.folder}/kubeconfig", f"--cache-dir={self.folder}/cache"]
        return subprocess.run([KUBECTL.path(), *options, *arguments], capture_output=True, text=True, check=False)


@contextmanager
def terminal(folder: Path) -> Iterator[Terminal]:
    """Its API server is a plain one on loopback, so that kubectl pays for nothing of ours."""
    port, client, peer = free_port(), *(f"http://127.0.0.1:{free_port()}" for _ in range(2))
    subprocess.run(["openssl", "genrsa", "-out", folder / "key.pem", "2048"], check=True, capture_output=True)
    (folder / "tokens.csv").write_text(f"{TOKEN},admin,1,system:masters\n")
    _write_kubeconfig(folder, port)
    etcd = [programs.ETCD.path(), f"--listen-client-urls={client}", f"--advertise-client-urls={client}"]
    etcd += [f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}"]
    server = [programs.api_server(KUBERNETES).path(), f"--etcd-servers={client}", f"--secure-port={port}"]
    server += ["--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"]
    server += ["--cert-dir=certs", "--token-auth-file=tokens.csv", "--admission-control=AlwaysAdmit"]
    server += ["--service-account-key-file=key.pem", "--service-account-signing-key-file=key.pem"]
    server += ["--service-account-issuer=https://kubernetes.default.svc", "--service-cluster-ip-range=10.96.0.0/12"]
    with ExitStack() as running:
        for command in (etcd, [*server, "--allow-privileged"]):
            process = running.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            running.callback(process.kill)
        eventually(lambda: Terminal(folder).kubectl("get", "--raw", "/readyz").returncode == 0)
        yield Terminal(folder)


def _write_kubeconfig(folder: Path, port: int) -> None:
    cluster = {"server": f"https://127.0.0.1:{port}", "insecure-skip-tls-verify": True}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "local",
        "clusters": [{"name": "local", "cluster": cluster}],
        "users": [{"name": "local", "user": {"token": TOKEN}}],
        "contexts": [{"name": "local", "context": {"cluster": "local", "user": "local"}}],
    }
    (folder / "kubeconfig").write_text(json.dumps(config))
