"""One reading of a URL, shared by the guard, the credentials and the connection."""

from typing import NamedTuple
from urllib.parse import quote, urljoin, urlsplit

from playground.common.errors import BadRequest

DEFAULT_PORTS = {"http": 80, "https": 443}
ALREADY_SAFE = "%/:?@!$&'()*+,;=[]~"


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == DEFAULT_PORTS[self.scheme] else f"{host}:{self.port}"


def split(url: str) -> tuple[Origin, str]:
    """The origin, and the path and query as they are sent."""
    try:
        parts = urlsplit(url)
        if parts.scheme not in DEFAULT_PORTS or not parts.hostname:
            raise ValueError("it must start with https:// or http:// and a host")
        host = parts.hostname.encode("idna").decode()
        if quote(host, safe=":") != host:
            raise ValueError("its host holds a character that no host has")
        target = quote((parts.path or "/") + (f"?{parts.query}" if parts.query else ""), safe=ALREADY_SAFE)
        return Origin(parts.scheme, host, parts.port or DEFAULT_PORTS[parts.scheme]), target
    except ValueError as error:
        raise BadRequest(f"{shown(url)!r} is not a usable URL: {error}.") from error


def origin(url: str) -> Origin:
    return split(url)[0]


def join(base: str, link: str) -> str:
    try:
        return urljoin(base, link)
    except ValueError as error:
        raise BadRequest(f"{shown(base)} points to {shown(link)!r}, which is not a URL.") from error


def below(repository: str, link: str) -> str:
    """As Helm resolves an index's link: a relative one starts in the repository, and inherits its query."""
    base, mark, query = repository.partition("?")
    url = join(base.rstrip("/") + "/", link)
    return url if "://" in link or not mark else f"{url.partition('?')[0]}?{query}"


def shown(url: str) -> str:
    """A query may hold a signature."""
    return url.partition("?")[0][:300]
