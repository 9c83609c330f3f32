"""Downloads that are remembered in the store, apart for each credential."""

import hashlib
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import msgspec

from playground.charts import network, urls
from playground.charts.access import Access, Credential
from playground.charts.archive import Files, unpack
from playground.charts.confirmation import Confirmation
from playground.charts.failures import DigestMismatch, Unreachable
from playground.charts.reference import FRESH_SECONDS
from playground.charts.store import Store
from playground.common import limits
from playground.common.caches import Cache
from playground.common.errors import Unavailable

Request = Callable[[Mapping[str, str]], AbstractContextManager[network.Response]]

VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}

_documents: Cache[bytes] = Cache(64 * limits.MIB, len)


class Freshness(Enum):
    """When the server is asked whether an answer has changed."""

    RECHECK = auto()  # now, unless it can only send it all again, when this counts as NEWEST
    NEWEST = auto()  # after FRESH_SECONDS
    EXACT = auto()  # likewise, but the old answer serves while the server is out of reach
    PINNED = auto()  # as EXACT, after ten times as long: for what cannot be republished


class _Stamp(msgspec.Struct):
    checked: float
    conditions: dict[str, str]
    content_key: str

    def is_fresh(self, freshness: Freshness, not_before: float) -> bool:
        age = time.time() - self.checked
        if freshness is Freshness.PINNED:
            return age < 10 * FRESH_SECONDS
        asks_now = freshness is Freshness.RECHECK and bool(self.conditions)
        return not asks_now and age < FRESH_SECONDS and self.checked >= not_before


@dataclass(frozen=True)
class Downloads:
    store: Store
    access: Access
    credential: Credential | None = None
    not_before: float = 0  # no answer from before this time is fresh
    confirmations: dict[str, Confirmation] = field(default_factory=dict)  # of the documents that it has given out

    def at(self, url: str) -> "Downloads":
        """With the credential for this URL, if there is one."""
        return replace(self, credential=self.access.credential_for(url))

    @property
    def private(self) -> bool:
        return self.credential is not None

    def request(
        self, url: str, headers: Mapping[str, str], body: bytes | None = None
    ) -> AbstractContextManager[network.Response]:
        if self.credential and urls.origin(url) == urls.origin(self.credential.repository):
            headers = {**headers, "Authorization": self.credential.header}
        return network.request(url, self.access, headers, body)

    def document(
        self, name: str, freshness: Freshness, request: Request, condense: Callable[[network.Response], bytes]
    ) -> bytes:
        """Something that may change. Only its condensed form is kept."""
        content, confirmation = self._document(name, freshness, request, condense)
        if freshness is not Freshness.PINNED:
            self.confirmations[name] = confirmation
        return content

    def _document(
        self, name: str, freshness: Freshness, request: Request, condense: Callable[[network.Response], bytes]
    ) -> tuple[bytes, Confirmation]:
        key = self._key("stamp", name)
        stamp, content = self._recall(key)
        if stamp and stamp.is_fresh(freshness, self.not_before):
            return content, Confirmation(stamp.checked)
        try:
            with request(stamp.conditions if stamp else {}) as response:
                if not stamp or response.status != 304:
                    content = condense(response)
                    stamp = _Stamp(0, _conditions(response), self._key("document", name, _sha256(content)))
                    self._keep(stamp.content_key, content)
        except Unreachable:
            if stamp and freshness in (Freshness.EXACT, Freshness.PINNED):
                return content, Confirmation(stamp.checked, is_overdue=True)
            raise
        stamp.checked = time.time()
        self._keep(key, msgspec.msgpack.encode(stamp))
        return content, Confirmation(stamp.checked)

    def archive(self, digest: str, request: Request, what: str) -> Files:
        """A chart archive of a known SHA-256."""

        def download() -> bytes:
            with request({}) as response:
                return verified(response.read(), digest, what)

        return self.immutable(digest, download)

    def immutable(self, name: str, make_archive: Callable[[], bytes]) -> Files:
        key = self._key("chart", name)
        if (data := self.store.get(key)) is not None:
            return unpack(data)
        files = unpack(data := make_archive())
        self._keep(key, data)
        return files

    def kept(self, name: str, make: Callable[[], bytes]) -> bytes:
        """Anything else that cannot change."""
        if (data := self.store.get(key := self._key("kept", name))) is None:
            self._keep(key, data := make())
        return data

    def reach(self, name: str) -> str:
        """A key for a cache in memory, apart for each credential too."""
        return self._key("memory", name)

    def _recall(self, key: str) -> tuple[_Stamp | None, bytes]:
        def load() -> bytes:
            if (content := self.store.get(stamp.content_key)) is None:
                raise KeyError(stamp.content_key)
            return content

        if stored := self.store.get(key):
            stamp = msgspec.msgpack.decode(stored, type=_Stamp)
            with suppress(KeyError):
                return stamp, _documents.get(stamp.content_key, load)
        return None, b""

    def _keep(self, key: str, data: bytes) -> None:
        with suppress(Unavailable):  # a full cache only costs a second download
            self.store.put(key, data)

    def _key(self, kind: str, *names: str) -> str:
        """Who may reach what is part of the key, so naming a digest cannot get anyone another's chart."""
        reach = self.access.private_addresses, sorted(self.access.allowed_hosts), self.credential
        return f"{kind}:{_sha256(ascii((reach, names)).encode())}"


def verified(data: bytes, digest: str, what: str) -> bytes:
    expected, actual = digest.lower().removeprefix("sha256:"), _sha256(data)
    if actual != expected:
        raise DigestMismatch(
            f"{what} does not match the digest that its repository lists (sha256 {expected[:64]} listed, {actual} "
            "downloaded), so it was not used. Helm does not check this: if you trust the file, give its URL directly."
        )
    return data


def _conditions(response: network.Response) -> dict[str, str]:
    return {ask: response.headers[name] for name, ask in VALIDATORS.items() if name in response.headers}


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
