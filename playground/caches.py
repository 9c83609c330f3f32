"""In-process caches. They hold what was made from pastes, so every entry expires, even in an idle process."""

import functools
import gc
import os
import threading
import time
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from cachetools import TTLCache

LIFETIME_SECONDS, SWEEP_SECONDS = 30 * 60, 60

V = TypeVar("V")
_caches: list["Cache[Any]"] = []


class Cache(Generic[V]):
    """Holds `capacity` entries or, with `weigh`, that much weight. An exception is never kept."""

    def __init__(self, capacity: int, weigh: Callable[[V], int] | None = None) -> None:
        self._entries: TTLCache[Hashable, V] = TTLCache(capacity, LIFETIME_SECONDS, getsizeof=weigh)
        self._lock = threading.Lock()
        _caches.append(self)

    def __contains__(self, key: Hashable) -> bool:
        with self._lock:
            return key in self._entries

    def get(self, key: Hashable, make: Callable[[], V]) -> V:
        with self._lock:
            try:
                return self._entries[key]
            except KeyError:
                _start_sweeper(os.getpid())
        value = make()
        with self._lock:
            if self._entries.getsizeof(value) <= self._entries.maxsize:
                self._entries[key] = value
        return value

    def expire(self, now: float) -> None:
        with self._lock:
            self._entries.expire(now)


def spare_the_collector() -> None:
    """By default it walks every module and cached document again and again while a large one is parsed."""
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)


def clear_all() -> None:
    _expire_all(float("inf"))


def _expire_all(now: float) -> None:
    for cache in _caches:
        cache.expire(now)


@functools.cache
def _start_sweeper(pid: int) -> None:
    """Once per process id: threads do not survive a fork."""

    def sweep() -> None:
        while True:
            time.sleep(SWEEP_SECONDS)
            _expire_all(time.monotonic())

    threading.Thread(target=sweep, name="cache-sweeper", daemon=True).start()
