"""Linux's calls by way of libc. A Python built for older systems, as conda's is, lacks them in `os`."""

import ctypes
import os
import signal

PIDFD_SEND_SIGNAL, PIDFD_OPEN = 424, 434  # the same on x86-64 and arm64
MFD_CLOEXEC = 1
_libc = ctypes.CDLL(None, use_errno=True)


def memory_file(name: str) -> int:
    return _checked(_libc.memfd_create(name.encode(), MFD_CLOEXEC))


def open_process(pid: int) -> int:
    """A descriptor that becomes readable when the process ends, and never stands for a later one with its id."""
    return _checked(_libc.syscall(PIDFD_OPEN, pid, 0))


def kill_process(descriptor: int) -> None:
    _checked(_libc.syscall(PIDFD_SEND_SIGNAL, descriptor, signal.SIGKILL, None, 0))


def join_namespace(descriptor: int) -> None:
    _checked(_libc.setns(descriptor, 0))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
