"""Starts etcd and kube-apiserver in bubblewrap, on a network that holds only the two of them."""

import datetime
import json
import os
import resource
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from playground.common import limits
from playground.tools import keeper, syscalls
from playground.tools.programs import Program, etcd_for, minor_of
from playground.tools.sandbox import bubblewrap, jail_arguments

# Each is its own token. That is no secret: the folder's permissions decide who reaches the server.
ADMIN, DEPLOYER = "playground", "deployer"
POD_SECURITY_SINCE, POLICIES_SINCE = 23, 30  # the minor versions from which each is on by default
# Room for the database and two 64 MB log segments: etcd reserves the next as it starts, and a reservation that does not
# fit leaves the database no room while it is tried. An etcd that fills it ends, and is started afresh.
ETCD_BYTES = 184 * limits.MIB
MEMORY_BYTES = 2 * limits.GIB
# A quarter less processor time for more memory, which suits a server that ends with its command.
LESS_COLLECTING = ("--setenv", "GOGC", "300", "--setenv", "GOMEMLIMIT", "700MiB")
ETCD_URL, PEER_URL = f"http://127.0.0.1:{keeper.ETCD_PORT}", "http://127.0.0.1:2380"
ETCD_FLAGS = (
    *("--data-dir=/data/etcd", "--logger=zap", "--log-level=error"),
    # A lone member still waits for its election, which ends while the API server loads. Each beat costs processor time.
    *("--heartbeat-interval=40", "--election-timeout=200"),
    *(f"--listen-client-urls={ETCD_URL}", f"--advertise-client-urls={ETCD_URL}"),
    *(f"--listen-peer-urls={PEER_URL}", f"--initial-advertise-peer-urls={PEER_URL}"),
    f"--initial-cluster=default={PEER_URL}",
)
API_SERVER_FLAGS = (
    *(f"--etcd-servers={ETCD_URL}", f"--secure-port={keeper.API_PORT}", "--bind-address=127.0.0.1"),
    *("--advertise-address=192.0.2.1", "--endpoint-reconciler-type=none", "--enable-aggregator-routing"),
    *("--tls-cert-file=/certificate.pem", "--tls-private-key-file=/key.pem", "--token-auth-file=/tokens.csv"),
    *("--service-account-key-file=/key.pem", "--allow-privileged", "--profiling=false", "--watch-cache=false"),
)


def socket_name(server: str) -> str:
    return f"{server}.sock"


class ServerProcess:
    """Its socket appears in `folder` once the server listens. A shared server is named by its version."""

    def __init__(self, program: Program, folder: Path, private_name: str = "", is_brief: bool = False) -> None:
        self.version, self.name, minor = program.version, private_name or program.version, minor_of(program.version)
        flags = [*_flags(minor), *_admission_flags(minor, is_private=bool(private_name))]
        plan = {
            "parent": os.getpid(),
            "socket": socket_name(self.name),
            "etcd": _command(etcd_for(program), ["--size", str(ETCD_BYTES), "--tmpfs", "/data"], list(ETCD_FLAGS)),
            "api_server": _command(program, ["--share-net", *(LESS_COLLECTING if is_brief else ())], flags),
        }
        (folder / socket_name(self.name)).unlink(missing_ok=True)
        # The log can quote users' objects, so it stays in memory and is read only after a failed start.
        self._log = os.fdopen(syscalls.memory_file("log"), "a+b", buffering=0)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-S", "-m", keeper.__name__],
            env=os.environ | {"PYTHONPATH": str(Path(keeper.__file__).parents[2])},
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=self._log,
            start_new_session=True,
        )
        # The keeper waits for its plan, so the limits are in place before it starts anything.
        for kind, most in ((resource.RLIMIT_DATA, MEMORY_BYTES), (resource.RLIMIT_CORE, 0)):
            resource.prlimit(self._process.pid, kind, (most, most))
        assert self._process.stdin
        with suppress(BrokenPipeError), self._process.stdin as pipe:  # the log says why it has ended
            pipe.write(json.dumps(plan).encode() + b"\n")
            pipe.flush()  # etcd starts while the API server's files are made
            files = _credentials() | {"/admission.json": _admission_configuration(minor)}
            pipe.write(json.dumps(files).encode() + b"\n")

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def last_words(self) -> str:
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        return lines[-1][:300] if lines else "it was killed"

    def forget_log(self) -> None:
        self._log.truncate(0)

    def stop(self) -> None:
        self._process.terminate()
        self._process.wait()
        self._log.close()


def _command(program: Program, options: list[str], flags: list[str]) -> list[str]:
    jail = [*jail_arguments(program), *options, "--new-session", "--remount-ro", "/"]
    return [bubblewrap(), *jail, f"/bin/{program.binary}", *flags]


def _flags(minor: int) -> list[str]:
    dual_stack = ",fd00:10:96::/112" if minor >= 21 else ""
    flags = [*API_SERVER_FLAGS, f"--service-cluster-ip-range=10.96.0.0/12{dual_stack}"]
    if minor < 20:
        return [*flags, "--insecure-port=0"]
    if minor in (24, 25):
        flags.append("--feature-gates=OpenAPIV3=false")  # these build it ahead, in 50 MB, and we read version 2
    signing = ["--service-account-signing-key-file=/key.pem", "--service-account-issuer=https://kubernetes.default.svc"]
    return [*flags, *signing, "--enable-priority-and-fairness=false"]


def _admission_flags(minor: int, is_private: bool) -> list[str]:
    """Admission judges an object by what else the cluster holds, and a shared server holds nothing of the user's."""
    if is_private:
        policies = ",ValidatingAdmissionPolicy" if minor >= POLICIES_SINCE else ""
        return [f"--admission-control=LimitRanger,ResourceQuota{policies}"]
    if minor >= POD_SECURITY_SINCE:
        return ["--admission-control=PodSecurity", "--admission-control-config-file=/admission.json"]
    return ["--admission-control=AlwaysAdmit"]


def _admission_configuration(minor: int) -> str:
    """Pod Security looks only at the deployer's requests, so all others need no namespace to exist."""
    pod_security = {
        "apiVersion": f"pod-security.admission.config.k8s.io/{'v1' if minor >= 25 else 'v1beta1'}",
        "kind": "PodSecurityConfiguration",
        "exemptions": {"usernames": [ADMIN]},
    }
    plugins = [{"name": "PodSecurity", "configuration": pod_security}]
    return json.dumps(
        {"apiVersion": "apiserver.config.k8s.io/v1", "kind": "AdmissionConfiguration", "plugins": plugins}
    )


def _credentials() -> dict[str, str]:
    """Made here because the server would spend up to a second on RSA keys."""
    from cryptography import x509  # slow to import, and needed only here
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, pem = ec.generate_private_key(ec.SECP256R1()), serialization.Encoding.PEM
    name, now = x509.Name.from_rfc4514_string("CN=playground"), datetime.datetime.now(datetime.UTC)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + datetime.timedelta(days=3650))
    private = key.private_bytes(pem, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption())
    return {
        "/certificate.pem": certificate.sign(key, hashes.SHA256()).public_bytes(pem).decode(),
        "/key.pem": private.decode(),
        "/tokens.csv": "".join(f"{user},{user},{user},system:masters\n" for user in (ADMIN, DEPLOYER)),
    }
