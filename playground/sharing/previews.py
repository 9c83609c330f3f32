"""Keeps a draft until it is published. It is stored encrypted, and only the preview's id holds the key.

So no preview leaves a copy of a deleted link behind, nor a secret that the user masked in a later one.
"""

import secrets

import msgspec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from playground.sharing.frozen import Draft
from playground.sharing.links import hashed
from playground.web.problems import Problem, Refused
from playground.web.store import DatabaseStore

PREVIEW_SECONDS = 30 * 60
KEY_BYTES = 16
NONCE = bytes(12)  # each key encrypts one message


def keep(draft: Draft) -> str:
    key = secrets.token_bytes(KEY_BYTES)
    sealed = AESGCM(key).encrypt(NONCE, msgspec.msgpack.encode(draft), None)
    DatabaseStore().put(_name(key.hex()), sealed, PREVIEW_SECONDS)
    return key.hex()


def kept(preview_id: str) -> Draft:
    if not (sealed := DatabaseStore().get(_name(preview_id))):
        raise Refused(Problem(404, f"There is no such preview. One is kept for {PREVIEW_SECONDS // 60} minutes."))
    return msgspec.msgpack.decode(AESGCM(bytes.fromhex(preview_id)).decrypt(NONCE, sealed, None), type=Draft)


def _name(preview_id: str) -> str:
    return f"preview:{hashed(preview_id)}"
