"""Where fetched charts, indexes and uploads are kept between processes."""

import hashlib
import os
import struct
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from playground.common import limits
from playground.common.errors import Unavailable

EXPIRY = struct.Struct("d")
ABANDONED_SECONDS = 600


class Store(Protocol):
    """Bytes by key (ASCII, at most 100 characters). Past CHART_CACHE_BYTES, the longest unused may be dropped."""

    def get(self, key: str) -> bytes | None:
        """None if absent or expired."""
        ...

    def put(self, key: str, data: bytes, lifetime_seconds: float | None = None) -> None:
        """Replaces what the key held. With a lifetime, the bytes are deleted once it has passed."""
        ...


class DiskStore:
    """A file per key, which starts with its time of expiry. Its modification time is its last use."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, key: str) -> bytes | None:
        path = self._path(key)
        try:
            with path.open("rb") as file:
                data = None if _has_expired(file.read(EXPIRY.size)) else file.read()
        except OSError:
            return None
        with suppress(OSError):
            path.unlink() if data is None else os.utime(path)
        return data

    def put(self, key: str, data: bytes, lifetime_seconds: float | None = None) -> None:
        expiry = float("inf") if lifetime_seconds is None else time.time() + lifetime_seconds
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.clean_up(room_for=len(data))
            self._write(self._path(key), EXPIRY.pack(expiry) + data)
        except OSError as error:
            raise Unavailable(f"Could not write to the chart cache: {error.strerror}.") from error

    def clean_up(self, room_for: int = 0) -> None:
        """Deletes what has expired, then the longest unused until the rest fits the limit."""
        kept = []
        for path in self._folder.glob("*"):
            with suppress(FileNotFoundError):  # another process is cleaning too
                status = path.stat()
                if _is_rubbish(path, status):
                    path.unlink()
                elif not path.suffix:
                    kept.append((status.st_mtime, status.st_size, path))
        room = limits.CHART_CACHE_BYTES.value - room_for
        for _, size, path in sorted(kept, reverse=True):
            room -= size
            if room < 0:
                path.unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        return self._folder / hashlib.sha256(key.encode()).hexdigest()

    def _write(self, path: Path, content: bytes) -> None:
        descriptor, partial = tempfile.mkstemp(".partial", dir=self._folder)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(descriptor)
            Path(partial).replace(path)
        finally:
            Path(partial).unlink(missing_ok=True)


def _is_rubbish(path: Path, status: os.stat_result) -> bool:
    if path.suffix:
        return status.st_mtime < time.time() - ABANDONED_SECONDS
    with path.open("rb", buffering=0) as file:
        return _has_expired(file.read(EXPIRY.size))


def _has_expired(header: bytes) -> bool:
    return len(header) < EXPIRY.size or EXPIRY.unpack(header)[0] <= time.time()
