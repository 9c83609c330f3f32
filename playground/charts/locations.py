"""The places where a chart can be. `version` is a version, constraint, tag, digest or git revision."""

import re
from dataclasses import dataclass
from urllib.parse import quote, unquote

from playground.charts import urls
from playground.charts.wellknown import DOCKER_HUB
from playground.common.errors import BadRequest

OCI_TAG = re.compile(r"\w[\w.-]{0,127}", re.ASCII)
OCI_DIGEST = re.compile(r"sha256:[0-9a-f]{64}")
OCI_REFERENCE = re.compile(
    rf"oci://([^/@\s]+)/((?:[a-z0-9][\w.-]*/)*[a-z0-9][\w.-]*)(?::([^@/]+))?(?:@({OCI_DIGEST.pattern}))?",
    re.IGNORECASE | re.ASCII,
)


@dataclass(frozen=True)
class OnDisk:
    path: str


@dataclass(frozen=True)
class Uploaded:
    reference: str


@dataclass(frozen=True)
class AtArchiveUrl:
    url: str


@dataclass(frozen=True)
class WebAddress:
    """Only the server can tell whether its last part is a chart's name."""

    url: str
    version: str = ""


@dataclass(frozen=True)
class InRepository:
    url: str
    name: str
    version: str = ""
    successor: str = ""  # the repository that a well-known chart has moved to

    @property
    def reference(self) -> str:
        # These hosts' URLs would otherwise be read as git repositories or as pages.
        apart = re.search(r"\?|//(?:github|gitlab)\.com/|/(?:tree|blob)/|\.git(?:/|$)", self.url)
        return f"{self.url}{' ' if apart else '/'}{self.name}" + (f"@{self.version}" if self.version else "")


@dataclass(frozen=True)
class InRegistry:
    host: str
    path: str
    version: str = ""

    @property
    def reference(self) -> str:
        return f"oci://{self.host}/{self.path}"


@dataclass(frozen=True)
class InGit:
    url: str
    path: str = ""
    version: str = ""
    page: bool = False  # `path` starts with a revision, which may itself hold slashes

    @property
    def reference(self) -> str:
        path = f"//{quote(self.path, errors='surrogateescape')}" if self.path else ""
        return f"git+{self.url}{path}" + (f"?ref={quote(self.version)}" if self.version else "")


@dataclass(frozen=True)
class OnHub:
    repository: str  # its name on Artifact Hub; empty for a bare chart name
    name: str
    version: str = ""


Versioned = WebAddress | InRepository | InRegistry | InGit | OnHub
Location = OnDisk | Uploaded | AtArchiveUrl | Versioned


def in_registry(text: str) -> InRegistry:
    if not (match := OCI_REFERENCE.fullmatch(text.rstrip("/"))):
        raise BadRequest(f"{text[:300]!r} is not an OCI reference. One reads oci://registry.example/path/chart:1.2.3.")
    host = urls.origin(f"https://{match[1]}").authority
    host = DOCKER_HUB if host in ("docker.io", "index.docker.io") else host
    return InRegistry(host, match[2].lower(), match[4] or unquote(match[3] or ""))
