"""Runs a program in bubblewrap: no network, none of the host's files or environment, and bounded resources."""

import functools
import os
import re
import resource
import select
import shutil
import signal
import subprocess
import tempfile
import zoneinfo
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from playground.common import limits
from playground.common.errors import Unavailable
from playground.tools import syscalls
from playground.tools.programs import BUBBLEWRAP, Program
from playground.tools.scratch import own_scratch_folder

WORK = "/work"
SCRATCH_BYTES = 64 * limits.MIB
OUT_OF_MEMORY = re.compile(
    r"^fatal error: .*(?:out of memory|cannot allocate|stack overflow)|^runtime[:/]", re.MULTILINE
)
UBUNTU_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


@dataclass(frozen=True)
class Finished:
    status: int
    stdout: str
    stderr: str


def jail_arguments(*programs: Program) -> list[str]:
    """bubblewrap's options for an empty world that holds these programs, in /bin.

    Start it in a session of its own, away from any terminal. `--new-session` would hide its child from `killpg`.
    """
    arguments = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--clearenv"]
    arguments += ["--hostname", "sandbox", "--setenv", "HOME", "/tmp", "--size", str(SCRATCH_BYTES), "--tmpfs", "/tmp"]
    for program in programs:
        arguments += ["--ro-bind", str(program.path()), f"/bin/{program.binary}"]
    for path in sorted({library for program in programs for library in _libraries(program.path())}):
        arguments += ["--ro-bind", path, path]
    return [*arguments, "--ro-bind-try", zoneinfo.TZPATH[0], "/usr/share/zoneinfo"]


class Job:
    """A started program. It sees `folder` as its read-only working directory, and may wait for its input.

    bubblewrap kills it when the thread that started it ends.
    """

    def __init__(self, program: Program, arguments: Sequence[str], files: Mapping[str, bytes], env: Mapping[str, str]):
        options = jail_arguments(program)
        for name, value in env.items():
            options += ["--setenv", name, value]
        with _using_sandbox():
            self._folder = tempfile.TemporaryDirectory(prefix="job-", dir=own_scratch_folder(os.getpid()))
            self.folder = Path(self._folder.name)
            self.write(files)
            self._start(program, arguments, options)

    def _start(self, program: Program, arguments: Sequence[str], options: list[str]) -> None:
        options += ["--ro-bind", str(self.folder), WORK, "--chdir", WORK, "--remount-ro", "/"]
        self._stdout, self._stderr = syscalls.memory_file("stdout"), syscalls.memory_file("stderr")
        read_options, write_options = os.pipe()
        self._process = subprocess.Popen(
            [bubblewrap(), "--args", str(read_options), f"/bin/{program.binary}", *arguments],
            stdin=subprocess.PIPE,
            stdout=self._stdout,
            stderr=self._stderr,
            pass_fds=[read_options],
            env={},
            start_new_session=True,
        )
        os.close(read_options)
        # bubblewrap waits for its options, so the limits are in place before it starts anything.
        for kind, most in (
            (resource.RLIMIT_DATA, limits.RUN_MEMORY_BYTES.value),
            (resource.RLIMIT_FSIZE, limits.OUTPUT_BYTES.value + 1),
            (resource.RLIMIT_CORE, 0),
            # Never met before the time limit. It ends a program whose worker was killed just as it started.
            (resource.RLIMIT_CPU, (limits.RUN_SECONDS.value + 1) * (os.cpu_count() or 1)),
        ):
            resource.prlimit(self._process.pid, kind, (most, most))
        with os.fdopen(write_options, "wb") as pipe:
            pipe.write(b"".join(os.fsencode(option) + b"\0" for option in options))

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def write(self, files: Mapping[str, bytes]) -> None:
        for name, content in files.items():
            path = self.folder / name
            if Path(name).is_absolute() or ".." in Path(name).parts:
                raise ValueError(f"{name!r} is outside the sandbox")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    def finish(self, files: Mapping[str, bytes], line: bytes = b"") -> Finished:
        """Adds the files, then sends the input, which must fit a pipe's buffer, and waits for the end."""
        with _using_sandbox(), ExitStack() as afterwards:
            afterwards.callback(self.discard)
            self.write(files)
            self._wait(line)
            sizes = [os.fstat(output).st_size for output in (self._stdout, self._stderr)]
            limits.OUTPUT_BYTES.enforce(max(sizes))
            stdout, stderr = (
                os.pread(output, size, 0).decode(errors="replace")
                for output, size in zip((self._stdout, self._stderr), sizes, strict=True)
            )
        status = self._process.returncode
        if status == 2 and OUT_OF_MEMORY.search(stderr):
            raise limits.RUN_MEMORY_BYTES.exceeded()
        if status and stderr.startswith("bwrap:"):
            raise Unavailable(remedy(stderr))
        if not 0 <= status < 128:
            raise Unavailable("The sandboxed program was killed before it finished. Try again.")
        return Finished(status, stdout, stderr)

    def discard(self) -> None:
        if self.alive:  # the group, since `--die-with-parent` takes hold only a few milliseconds after the start
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        assert self._process.stdin
        self._process.stdin.close()
        os.close(self._stdout)
        os.close(self._stderr)
        self._folder.cleanup()

    def _wait(self, line: bytes) -> None:
        assert self._process.stdin
        # Popen.wait polls when it has a timeout, which would add milliseconds to every render.
        with os.fdopen(syscalls.open_process(self._process.pid)) as exit_signal:
            if line and self.alive:
                os.write(self._process.stdin.fileno(), line)
            self._process.stdin.close()
            poller = select.poll()
            poller.register(exit_signal, select.POLLIN)
            if not poller.poll(limits.RUN_SECONDS.value * 1000):
                raise limits.RUN_SECONDS.exceeded()
        self._process.wait()


@contextmanager
def _using_sandbox() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unavailable(f"The sandbox could not be used: {error.strerror}.") from error


def run(
    program: Program,
    arguments: Sequence[str],
    files: Mapping[str, bytes],
    line: bytes = b"",
    env: Mapping[str, str] | None = None,
) -> Finished:
    return Job(program, arguments, files, env or {}).finish({}, line)


@functools.cache
def bubblewrap() -> str:
    """The first one that works here. A distribution's own may be allowed where ours is not."""
    refusal = ""
    for candidate in filter(None, (str(BUBBLEWRAP.path()), shutil.which("bwrap"))):
        probe = [candidate, "--unshare-all", "--size", "4096", "--tmpfs", "/tmp", "--ro-bind", "/", "/", "true"]
        done = subprocess.run(probe, capture_output=True, text=True, check=False)
        if done.returncode == 0:
            return candidate
        refusal = refusal or done.stderr
    raise Unavailable(remedy(refusal))


def remedy(refusal: str) -> str:
    problem = f"Nothing was rendered, because the sandbox cannot start here ({refusal.strip()})."
    if UBUNTU_SWITCH.exists() and UBUNTU_SWITCH.read_text().strip() == "1":
        profile = f'abi <abi/4.0>,\nprofile chart-playground "{BUBBLEWRAP.path()}" flags=(unconfined) {{ userns, }}'
        return (
            f"{problem} This system restricts user namespaces. Allow them for bubblewrap alone, once:\n\n"
            f"sudo tee /etc/apparmor.d/chart-playground <<'END'\n{profile}\nEND\n"
            "sudo apparmor_parser --replace /etc/apparmor.d/chart-playground"
        )
    return (
        f"{problem} It needs unprivileged user namespaces: `sudo sysctl user.max_user_namespaces=15000`, and on older "
        "Debian `sudo sysctl kernel.unprivileged_userns_clone=1`. In Docker, use the project's docker-compose.yml."
    )


@functools.cache
def _libraries(binary: Path) -> list[str]:
    """The ELF interpreter and any shared libraries."""
    listing = subprocess.run(["ldd", binary], capture_output=True, text=True, check=False).stdout
    with binary.open("rb") as file:
        interpreter = re.findall(rb"/lib[\w/]*/ld-[\w.-]+", file.read(4096))
    return [*re.findall(r"(/\S+) \(0x", listing), *map(os.fsdecode, interpreter)]
