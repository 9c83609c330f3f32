"""The address of a remote base or file, read as kustomize reads it."""

import posixpath
import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote

from playground.charts.locations import InGit
from playground.report import REMOTE_PREFIX

WEB = re.compile(r"https?://", re.IGNORECASE)
HOSTS = (
    r"(?P<scheme>https?)://(?P<host>[^/]+)/",
    r"ssh://(?:[^@/]*@)?(?P<host>github\.com)(?::(?!\d+/)|/)",
    r"ssh://(?:[^@/]*@)?(?P<host>[^/:]+)(?::\d+)?/",
    r"[a-z][a-z0-9-]*@(?P<host>[^/:]+)[/:]",
    r"(?P<host>github\.com)[/:]",
)
# Where the repository's name ends and the folder starts. The first that fits decides.
SPLITS = (r"(.*?_git/[^/]*)(.*)", r"(.*?)//(.*)", r"(.*?\.git)(.*)", r"([^/]*/[^/]*)(.*)")
LOGIN = re.compile(r"(?i)^((?:git::)?https?://)([^/?]*|[^/?@:]*:(?!\d+/)[^@?]*)@")  # a password may hold a slash
OWN_PARAMETERS = ("ref", "version", "timeout", "submodules")
CREDENTIAL = re.compile(r"(?i)token|sig|key|secret|pass|auth|credential")
SHORTEST_TOKEN = 16  # where only its length tells a token from a name


@dataclass(frozen=True)
class Address:
    """`url` is as it is written, less its login: that is never sent, stored or shown."""

    url: str
    login: str = ""

    @classmethod
    def of(cls, written: str) -> "Address":
        match = LOGIN.match(written)
        return cls(match[1] + written[match.end() :], match[2]) if match else cls(written)

    @property
    def shown(self) -> str:
        own = "&".join(f"{name}={value}" for name, value in self._query if name in OWN_PARAMETERS)
        return self.url.partition("?")[0] + (f"?{own}" if own else "")

    @property
    def tokens(self) -> list[str]:
        """The values in its query that may be credentials."""
        pairs = (each.partition("=") for each in self.url.partition("?")[2].split("&"))
        others = ((name, value or name) for name, _, value in pairs if name not in OWN_PARAMETERS)
        return [value for name, value in others if CREDENTIAL.search(name) or len(value) >= SHORTEST_TOKEN]

    @property
    def secrets(self) -> set[str]:
        user, _, password = self.login.partition(":")
        written = [password, user if len(user) >= SHORTEST_TOKEN else "", *self.tokens]
        return {*written, *map(unquote, written)} - {""}

    @property
    def is_on_web(self) -> bool:
        return bool(WEB.match(self.url))

    @property
    def in_git(self) -> InGit | None:
        """None where kustomize sees no repository. One on SSH is fetched from the same host by HTTPS."""
        text = re.sub(r"(?i)^git::", "", self.url.partition("?")[0])
        if not (start := next(filter(None, (re.match(each, text, re.IGNORECASE) for each in HOSTS)), None)):
            return None
        parts = next(filter(None, (re.fullmatch(each, text[start.end() :]) for each in SPLITS)), None)
        if not parts or not parts[1] or (path := posixpath.normpath(parts[2].lstrip("/"))).split("/")[0] == "..":
            return None
        query, scheme = dict(reversed(self._query)), start.groupdict().get("scheme", "https").lower()
        url = f"{scheme}://{start['host']}/{parts[1].strip('/')}"
        return InGit(url, "" if path == "." else path, query.get("ref") or query.get("version", ""))

    def root(self, is_git: bool) -> str:
        """The folder in which its files are named, such as `remote:github.com/team/base@v1`."""
        if is_git and (location := self.in_git):
            name = location.url.removesuffix(".git") + (f"@{location.version}" if location.version else "")
        else:
            name = posixpath.dirname(self.url.partition("?")[0])
        steps = re.sub(r"[^\w.@:+/-]", "_", name.partition("://")[2], flags=re.ASCII).split("/")
        return REMOTE_PREFIX + "/".join(step[:200] if step.strip(".") else "_" for step in steps)

    @property
    def file_name(self) -> str:
        name = posixpath.basename(self.url.partition("?")[0])
        return re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)[-200:] if name.strip(".") else "_"

    @property
    def _query(self) -> list[tuple[str, str]]:
        return parse_qsl(self.url.partition("?")[2])
