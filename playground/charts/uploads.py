"""Uploaded archives, kept for a while under a reference that cannot be guessed."""

import re
import secrets
import time

from playground.charts.archive import Files, unpack
from playground.charts.spelling import UPLOAD_PREFIX
from playground.charts.store import Store
from playground.common import caches
from playground.common.errors import BadRequest

# What is made from an upload in its last moment stays in the caches, and must be gone within the hour too.
UPLOAD_SECONDS = 3600 - caches.LIFETIME_SECONDS - 2 * caches.SWEEP_SECONDS
REFERENCE = re.compile(rf"{UPLOAD_PREFIX}([0-9a-f]{{8}})[0-9a-f]{{32}}")


def add(store: Store, data: bytes) -> str:
    """The reference starts with its time of expiry, so that no cache has to ask the store."""
    unpack(data)
    reference = f"{UPLOAD_PREFIX}{int(time.time()) + UPLOAD_SECONDS:08x}{secrets.token_hex(16)}"
    store.put(reference, data, UPLOAD_SECONDS)
    return reference


def expiry(reference: str) -> float:
    match = REFERENCE.fullmatch(reference)
    return int(match[1], 16) if match else 0


def read(store: Store, reference: str) -> Files:
    data = store.get(reference) if expiry(reference) > time.time() else None
    if data is None:
        raise BadRequest(
            f"The uploaded chart has expired: uploads are kept for {UPLOAD_SECONDS // 60} minutes. Upload it again."
        )
    return unpack(data)
