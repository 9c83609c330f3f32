"""What one asker may read and reach."""

import os
import re
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

from playground.charts import urls
from playground.common.errors import BadRequest, Unavailable

HOSTS_VARIABLE = "PLAYGROUND_ALLOWED_CHART_HOSTS"
CREDENTIALS_VARIABLE = "PLAYGROUND_CHART_CREDENTIALS"
HUB_VARIABLE, ARTIFACT_HUB = "PLAYGROUND_ARTIFACT_HUB_URL", "https://artifacthub.io"
CREDENTIAL = re.compile(r"(?:git\+)?(https?|oci)://([^:/]*):(.*)@([^@]+)")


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
        )

    def trusts(self, host: str, port: int) -> bool:
        """Whether the host may be reached even at an address that is not public."""
        written = f"[{host}]" if ":" in host else host
        return self.private_addresses or not self.allowed_hosts.isdisjoint((host, written, f"{written}:{port}"))

    def credential_for(self, url: str) -> Credential | None:
        covering = [credential for credential in self.credentials if self.signed_in and credential.covers(url)]
        return max(covering, key=lambda credential: len(credential.repository), default=None)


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
