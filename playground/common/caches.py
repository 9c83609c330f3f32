"""In-process caches. They hold what was made from pastes, so every entry expires, even in an idle process."""

import atexit
import functools
import gc
import hashlib
import itertools
import os
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Generic, TypeVar

from cachetools import TTLCache

LIFETIME_SECONDS, SWEEP_SECONDS = 30 * 60, 60
# Most of what an edit makes is never asked for again, so a busy process also drops what a whole round did not use.
CHECKS_PER_ROUND = 200
ENTRY_BYTES = 600

V = TypeVar("V")
_caches: list["Cache[Any]"] = []
_checks = itertools.count(1)


@dataclass(slots=True)
class _Entry(Generic[V]):
    value: V
    weight: int
    round: int = -1  # of its last use


class Cache(Generic[V]):
    """Holds `capacity` entries or, with `weigh`, that many bytes. An exception is never kept."""

    def __init__(self, capacity: int, weigh: Callable[[V], int] | None = None) -> None:
        self._entries: TTLCache[Hashable, _Entry[V]] = TTLCache(
            capacity, LIFETIME_SECONDS, getsizeof=attrgetter("weight")
        )
        self._weigh = weigh
        self._round = self._used_in_round = 0
        self._lock = threading.Lock()
        _caches.append(self)

    def __contains__(self, key: Hashable) -> bool:
        with self._lock:
            return key in self._entries

    def get(self, key: Hashable, make: Callable[[], V]) -> V:
        with self._lock:
            try:
                return self._use(self._entries[key])
            except KeyError:
                _start_sweeper(os.getpid())
        value = make()
        entry = _Entry(value, ENTRY_BYTES + self._weigh(value) if self._weigh else 1)
        with self._lock:
            if entry.weight <= self._entries.maxsize:
                self._entries[key] = entry
            return self._use(entry)

    def expire(self, now: float) -> bool:
        """Whether any entry was due."""
        with self._lock:
            return bool(self._entries.expire(now))

    def end_round(self) -> None:
        with self._lock, self._entries.timer:  # stops its clock
            while len(self._entries) > self._used_in_round:
                self._entries.popitem()  # the longest unused
            self._round, self._used_in_round = self._round + 1, 0

    def _use(self, entry: _Entry[V]) -> V:
        self._used_in_round += entry.round != self._round
        entry.round = self._round
        return entry.value


def fingerprint(*parts: object) -> bytes:
    """A key that keeps nothing large alive. Each part's `repr` must show all of it."""
    return hashlib.sha256(repr(parts).encode()).digest()


def count_check() -> None:
    if next(_checks) % CHECKS_PER_ROUND == 0:
        for cache in _caches:
            cache.end_round()
        gc.collect()


def spare_the_collector(is_brief: bool = False) -> None:
    """By default it walks every module and cached document again and again while a large one is parsed.

    It then hardly ever reaches old objects, so whatever drops entries runs it: a parsed paste has cycles. A process
    that ends with its command trades more memory for time, and looks at young objects alone.
    """
    gc.freeze()
    gc.set_threshold(50_000, 1000 if is_brief else 20, 100)
    atexit.register(gc.freeze)  # or the exit would walk every cached document once more


def clear_all() -> None:
    _expire_all(float("inf"))


def _expire_all(now: float) -> None:
    if sum(cache.expire(now) for cache in _caches):
        gc.collect()


@functools.cache
def _start_sweeper(pid: int) -> None:
    """Once per process id: threads do not survive a fork."""

    def sweep() -> None:
        while True:
            time.sleep(SWEEP_SECONDS)
            _expire_all(time.monotonic())

    threading.Thread(target=sweep, name="cache-sweeper", daemon=True).start()
