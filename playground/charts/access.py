"""What one asker may read and reach."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from playground.errors import Unavailable

HOSTS_VARIABLE = "PLAYGROUND_ALLOWED_CHART_HOSTS"
CREDENTIALS_VARIABLE = "PLAYGROUND_CHART_CREDENTIALS"


@dataclass(frozen=True)
class Credential:
    repository: str  # a URL without user or password; covers everything below it
    username: str
    password: str = field(repr=False)


@dataclass(frozen=True)
class Access:
    """The defaults are those of an anonymous visitor to a server."""

    local_paths: bool = False
    private_addresses: bool = False
    allowed_hosts: frozenset[str] = frozenset()  # `host` or `host:port`, reachable whatever their address
    credentials: tuple[Credential, ...] = ()
    signed_in: bool = False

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
        )


def _credential(url: str) -> Credential:
    parts = urlsplit(url)
    if not parts.hostname or parts.password is None:
        raise Unavailable(f"Each entry of {CREDENTIALS_VARIABLE} must read scheme://USER:PASSWORD@host/path.")
    repository = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    return Credential(repository, unquote(parts.username or ""), unquote(parts.password))
