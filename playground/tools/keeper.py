"""A process of its own that keeps one etcd and one API server, and lets clients into their private network.

It joins that network and answers each visit to its Unix socket with a descriptor already connected to the server,
so no traffic is relayed. It ends, and removes its socket, when either program or its parent ends.
It imports no third-party package, so that it starts at once.
"""

import contextlib
import fcntl
import json
import os
import select
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from playground.tools import syscalls

ETCD_PORT, API_PORT = 2379, 6443
NS_GET_USERNS = 0xB701
POLL_SECONDS = 0.01


def main(plan: dict[str, Any]) -> None:
    ends = select.poll()
    signalled, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(wake)
    signal.signal(signal.SIGTERM, lambda *_: None)  # an exception could strike between a start and its clean-up
    ends.register(signalled, select.POLLIN)
    ends.register(syscalls.open_process(plan["parent"]), select.POLLIN)
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(Path(plan["socket"]).unlink, missing_ok=True)
        etcd_pid = start(plan["etcd"], {}, ends, cleanup)
        join_network(etcd_pid)
        await_port(ETCD_PORT, ends)
        start(plan["api_server"], json.loads(sys.stdin.readline()), ends, cleanup)
        await_port(API_PORT, ends)
        serve(plan["socket"], ends)


def start(command: list[str], files: dict[str, str], ends: select.poll, cleanup: contextlib.ExitStack) -> int:
    """Runs a bubblewrap command, and returns the id of the first process inside it."""
    read_info, write_info = os.pipe()
    options, descriptors = ["--info-fd", str(write_info)], [write_info]
    for path, content in files.items():
        descriptors.append(syscalls.memory_file("file"))
        os.pwrite(descriptors[-1], content.encode(), 0)
        options += ["--file", str(descriptors[-1]), path]
    process = subprocess.Popen([command[0], *options, *command[1:]], pass_fds=descriptors, env={})
    cleanup.callback(process.wait)
    ends.register(syscalls.open_process(process.pid), select.POLLIN)
    os.close(write_info)
    with os.fdopen(read_info) as info:
        pid = int(json.loads(info.read() or sys.exit(1))["child-pid"])
    cleanup.callback(kill, syscalls.open_process(pid))
    return pid


def kill(pidfd: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        syscalls.kill_process(pidfd)


def join_network(pid: int) -> None:
    network = os.open(f"/proc/{pid}/ns/net", os.O_RDONLY)
    for namespace in (fcntl.ioctl(network, NS_GET_USERNS), network):
        try:
            syscalls.join_namespace(namespace)
        except OSError as error:
            sys.exit(f"bwrap: setns: {error.strerror}")


def connect(port: int) -> socket.socket:
    connection = socket.socket()
    connection.connect(("127.0.0.1", port))
    return connection


def await_port(port: int, ends: select.poll) -> None:
    while not ends.poll(0):
        with contextlib.suppress(OSError), connect(port):
            return
        time.sleep(POLL_SECONDS)
    sys.exit(1)


def serve(name: str, ends: select.poll) -> None:
    door = socket.socket(socket.AF_UNIX)
    door.bind(name)
    door.listen(128)
    ends.register(door, select.POLLIN)
    while [descriptor for descriptor, _ in ends.poll()] == [door.fileno()]:
        with contextlib.suppress(OSError), door.accept()[0] as visitor, connect(API_PORT) as server:
            socket.send_fds(visitor, [b"."], [server.fileno()])


if __name__ == "__main__":
    main(json.loads(sys.stdin.readline()))
