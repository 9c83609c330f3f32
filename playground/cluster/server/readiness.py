"""Whether a started API server can judge yet."""

import contextlib
import http.client
import time

from playground.cluster.server.api import Connection
from playground.cluster.server.rendezvous import Rendezvous
from playground.common.errors import Unavailable
from playground.tools.apiserver import ServerProcess
from playground.tools.sandbox import remedy

POLL_SECONDS = 0.02
START_SECONDS = ROOM_SECONDS = 90
# The health checks that stand between a listening server and one that can judge every kind of object.
NEEDED_CHECKS = ("etcd", "start-service-ip-repair-controllers", "bootstrap-controller", "autoregister-completion")


def responds(rendezvous: Rendezvous, name: str) -> bool:
    try:
        with contextlib.closing(Connection(rendezvous, name)) as connection:
            health = connection.exchange("GET", "/healthz?verbose").content.decode()
    except (OSError, http.client.HTTPException):
        return False
    failing = {line.split()[0].split("/")[-1].removeprefix("[-]") for line in health.splitlines() if "[-]" in line}
    return "[+]ping" in health and failing.isdisjoint(NEEDED_CHECKS)


def becomes_ready(rendezvous: Rendezvous, server: ServerProcess) -> bool:
    deadline = time.monotonic() + START_SECONDS
    while server.alive and time.monotonic() < deadline:
        if responds(rendezvous, server.name):
            return True
        time.sleep(POLL_SECONDS)
    return False


def start_failure(server: ServerProcess) -> Unavailable:
    """To be asked before the server is stopped."""
    reason = f"it was not ready in {START_SECONDS} seconds" if server.alive else server.last_words()
    sandbox_refused = reason.startswith("bwrap:")
    return Unavailable(remedy(reason) if sandbox_refused else f"Kubernetes {server.version} did not start: {reason}.")
