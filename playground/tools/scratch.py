"""Temporary folders that go with their process, even when it is killed. They may hold a paste."""

import atexit
import functools
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

# `read` returns when the last writer of its pipe is gone. The second try is for a child that was still writing.
JANITOR = 'read -r _; rm -rf -- "$0" || { sleep 2; rm -rf -- "$0"; }'


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="playground-") as folder:
        command = ["/bin/sh", "-c", JANITOR, folder]
        janitor = subprocess.Popen(command, stdin=subprocess.PIPE, env={"PATH": os.defpath}, start_new_session=True)
        try:
            yield Path(folder)
        finally:
            janitor.communicate(b"\n")  # not only the pipe's end: a fork may hold a copy


@functools.cache
def own_scratch_folder(pid: int) -> Path:
    """One for the life of the process with this id."""
    held = ExitStack()
    atexit.register(lambda: held.close() if os.getpid() == pid else None)
    return held.enter_context(scratch_folder())
