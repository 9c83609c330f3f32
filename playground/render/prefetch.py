"""Fills a cache on other cores. Nothing depends on it: what has not started, or has failed, is done again in turn."""

import functools
import os
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait

THREADS = 2  # so that both of two cores render while the caller waits

_unfinished: dict[Hashable, Future[object]] = {}


def start(key: Hashable, work: Callable[[], object]) -> None:
    if key not in _unfinished:
        _unfinished[key] = future = _threads(os.getpid()).submit(work)
        future.add_done_callback(lambda _: _unfinished.pop(key, None))


def wait_for(key: Hashable) -> None:
    if (future := _unfinished.get(key)) and not future.cancel():
        wait([future])


@functools.cache
def _threads(pid: int) -> ThreadPoolExecutor:
    """Once per process id: threads do not survive a fork."""
    return ThreadPoolExecutor(THREADS, thread_name_prefix="render-ahead")
