"""What one asker may read and reach."""

import os
import re
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

from playground.charts import addresses, urls
from playground.common.errors import BadRequest, Unavailable

HOSTS_VARIABLE = "PLAYGROUND_ALLOWED_CHART_HOSTS"
CREDENTIALS_VARIABLE = "PLAYGROUND_CHART_CREDENTIALS"
HUB_VARIABLE, ARTIFACT_HUB = "PLAYGROUND_ARTIFACT_HUB_URL", "https://artifacthub.io"
OFFLINE_VARIABLE, MIRRORS_VARIABLE = "PLAYGROUND_OFFLINE", "PLAYGROUND_MIRRORS"
MIRROR = re.compile(r"(https?://[^=]+?)/?=(https?://.+?)/?")
CREDENTIAL = re.compile(r"(?:git\+)?(https?|oci)://([^:/]*):(.*)@([^@]+)")


def is_offline(environment: Mapping[str, str] = os.environ) -> bool:
    """Whatever does not say no says yes: a misspelt switch must not open a closed network."""
    return environment.get(OFFLINE_VARIABLE, "").strip().lower() not in ("", "0", "false", "no", "off")


@dataclass(frozen=True)
class Credential:
    repository: str  # an https:// or http:// URL; covers everything below it
    username: str
    password: str = field(repr=False)

    @property
    def header(self) -> str:
        return "Basic " + b64encode(f"{self.username}:{self.password}".encode()).decode()

    def covers(self, url: str) -> bool:
        own, asked = _steps(self.repository), _steps(url)
        leaves = any(step.startswith("..") for step in asked)
        return urls.origin(url) == urls.origin(self.repository) and asked[: len(own)] == own and not leaves


@dataclass(frozen=True)
class Access:
    """The defaults are those of an anonymous visitor to a server."""

    local_paths: bool = False
    private_addresses: bool = False
    allowed_hosts: frozenset[str] = frozenset()  # `host` or `host:port`, reachable whatever their address
    credentials: tuple[Credential, ...] = ()
    signed_in: bool = False
    artifact_hub: str = ARTIFACT_HUB  # empty turns searching off
    offline: bool = field(default_factory=is_offline)  # only loopback and the allowed hosts are reached
    mirrors: tuple[tuple[str, str], ...] = ()  # the start of a URL, and what is fetched in its place

    @classmethod
    def from_environment(
        cls, *, own_machine: bool = False, signed_in: bool = False, environment: Mapping[str, str] = os.environ
    ) -> "Access":
        """`own_machine` is for the command line without --server, and never for a server."""
        return cls(
            local_paths=own_machine,
            private_addresses=own_machine,
            allowed_hosts=frozenset(environment.get(HOSTS_VARIABLE, "").lower().replace(",", " ").split()),
            credentials=tuple(_credential(url) for url in environment.get(CREDENTIALS_VARIABLE, "").split()),
            signed_in=signed_in or own_machine,
            artifact_hub=environment.get(HUB_VARIABLE, ARTIFACT_HUB).strip().rstrip("/"),
            offline=is_offline(environment),
            mirrors=tuple(_mirror(entry) for entry in environment.get(MIRRORS_VARIABLE, "").split()),
        )

    def trusts(self, host: str, port: int) -> bool:
        """Whether the host may be reached even at an address that is not public."""
        return self.private_addresses or self._lists(host, port)

    def may_try(self, host: str, port: int) -> bool:
        """Decided by the name alone, so that an offline machine does not even ask DNS."""
        return not self.offline or addresses.is_loopback(host) or self._lists(host, port)

    def mirrored(self, url: str) -> str:
        """Where the URL is fetched from. The longest start that fits decides."""
        fitting = [pair for pair in self.mirrors if url == pair[0] or url.startswith((f"{pair[0]}/", f"{pair[0]}?"))]
        start, mirror = max(fitting, key=lambda pair: len(pair[0]), default=("", ""))
        return mirror + url.removeprefix(start)

    def credential_for(self, url: str) -> Credential | None:
        covering = [credential for credential in self.credentials if self.signed_in and credential.covers(url)]
        return max(covering, key=lambda credential: len(credential.repository), default=None)

    def _lists(self, host: str, port: int) -> bool:
        written = f"[{host}]" if ":" in host else host
        return not self.allowed_hosts.isdisjoint((host, written, f"{written}:{port}"))


def _mirror(entry: str) -> tuple[str, str]:
    if not (match := MIRROR.fullmatch(entry)):
        raise Unavailable(f"Each entry of {MIRRORS_VARIABLE} must read https://host/path=https://mirror/path.")
    return match[1], match[2]


def _steps(url: str) -> list[str]:
    path = unquote(urls.split(url)[1].partition("?")[0])
    return [step.removesuffix(".git") for step in re.split(r"[/\\]", path) if step]


def _credential(entry: str) -> Credential:
    problem = Unavailable(f"Each entry of {CREDENTIALS_VARIABLE} must read https://USER:PASSWORD@host/path.")
    if not (match := CREDENTIAL.fullmatch(entry)):
        raise problem
    repository = f"{match[1].replace('oci', 'https')}://{match[4]}"
    try:
        urls.split(repository)
    except BadRequest:
        raise problem from None
    return Credential(repository, unquote(match[2]), unquote(match[3]))
