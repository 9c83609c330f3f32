"""Whatever people type for a chart, to its location. Nothing here touches the network or the disk."""

import posixpath
import re
from dataclasses import replace
from urllib.parse import parse_qs, unquote

from playground.charts import urls, wellknown
from playground.charts.access import CREDENTIALS_VARIABLE
from playground.charts.locations import (
    AtArchiveUrl,
    InGit,
    InRegistry,
    InRepository,
    Location,
    OnDisk,
    OnHub,
    Uploaded,
    WebAddress,
    in_registry,
)
from playground.common.errors import BadRequest

UPLOAD_PREFIX = "upload:"
LONGEST_REFERENCE = 4096
WRAPPING = " \t\r\n\u00a0\ufeff\u200b\"'`\u2018\u2019\u201c\u201d"
ARCHIVE_SUFFIXES = (".tgz", ".tar.gz")

SCHEME = re.compile(r"[a-z][a-z0-9+]*(?:::[a-z]+)?://", re.IGNORECASE)
HOST_FIRST = re.compile(r"(?:[a-z0-9-]+\.)+[a-z]{2,}(?::\d+)?[/\s]", re.IGNORECASE)
SSH = re.compile(r"(?:git\+|git::)?(?:ssh://(?:\w+@)?([\w.-]+)(?::\d+)?/|git@([\w.-]+):)")
NAME = re.compile(r"(?:([\w.-]+)[/ ])?(\w[\w.-]*)(?:[@:](\S+))?")
HUB_PAGE = re.compile(r"https?://(?:www\.)?artifacthub\.io/packages/helm/([^/]+)/([^/]+)(?:/([^/]+))?")
GIT_PAGE = re.compile(r"(https?://[^/]+/.+?)/-/(?:tree|blob)/(.+)|(https?://[^/]+/[^/]+/[^/]+)/(?:tree|blob)/(.+)")
GIT_HOME = re.compile(r"https?://(?:github\.com|gitlab\.com|codeberg\.org|bitbucket\.org)/[^/]+/[^/]+(?://.*)?")
GIT_FOLDER = re.compile(r"(https?://[^/]+/.*?(?:\.git(?=/)|(?=//|@)|$))[/@]*(.*)")


def clean(text: str) -> str:
    if len(text) > LONGEST_REFERENCE or "\0" in text or re.search("[\ud800-\udfff]", text):
        raise BadRequest(f"A chart's reference and version are plain text of at most {LONGEST_REFERENCE} characters.")
    return text.strip(WRAPPING)


def locate(chart: str, repository: str = "") -> Location:
    chart, repository = clean(chart).strip("<>"), _with_scheme(clean(repository))
    if not chart or not repository:
        chart, repository = _with_scheme(chart) or repository, ""
    if not chart:
        raise BadRequest("Name a chart: a repository's URL and a name, an oci:// reference, or an upload.")
    if chart.startswith(UPLOAD_PREFIX):
        return Uploaded(chart)
    if chart.startswith("file://"):
        return OnDisk(unquote(chart.removeprefix("file://")))
    if SCHEME.match(chart):
        url, *rest = chart.split(maxsplit=1)
        return in_repository(url, rest[0]) if rest and not chart.endswith(ARCHIVE_SUFFIXES) else _at_url(chart)
    if SCHEME.match(repository) and not repository.startswith("file://"):
        return in_repository(repository, chart)
    if repository and "/" not in chart:
        chart = f"{repository.removeprefix('file://').rstrip('/')}/{chart}"
    return _named(chart)


def in_repository(repository: str, name: str) -> InRepository | InRegistry | InGit:
    url = _checked(repository)
    if url.startswith("oci://"):
        return in_registry(f"{url.rstrip('/')}/{name}")
    if git := _in_git(url):
        return replace(git, path=_folder(f"{git.path}/{name}"))
    match = NAME.fullmatch(name)
    return InRepository(_repository_url(url), match[2], match[3] or "") if match else InRepository(url, name)


def named_in(repository: str, name: str, version: str = "") -> InRepository | OnHub:
    if url := wellknown.REPOSITORIES.get(repository.lower()):
        return InRepository(url, name, version, wellknown.SUCCESSORS.get((repository.lower(), name), ""))
    return OnHub(repository.lower(), name.lower(), version)


def _named(text: str) -> Location:
    match = NAME.fullmatch(" ".join(text.split()))
    if not match or text.startswith(".") or text.endswith((*ARCHIVE_SUFFIXES, "Chart.yaml")):
        return OnDisk(text)
    return named_in(match[1] or "", match[2], match[3] or "")


def _at_url(text: str) -> Location:
    url = _checked(text)
    if url.startswith("oci://"):
        return in_registry(url)
    path, mark, query = url.partition("?")
    if page := HUB_PAGE.fullmatch(path.rstrip("/")):
        return OnHub(page[1], page[2], unquote(page[3] or ""))
    if path.endswith(ARCHIVE_SUFFIXES):
        return AtArchiveUrl(re.sub(r"^(https://github\.com/[^/]+/[^/]+)/blob/", r"\1/raw/", url))
    if git := _in_git(url):
        return git
    if path.endswith("/index.yaml"):
        return InRepository(_repository_url(url), "")
    versioned = re.fullmatch(r"(https?://.+/[^/@:]+)[@:]([^/]+)", path)
    address = _repository_url((versioned[1] if versioned else path) + mark + query)
    return WebAddress(address, versioned[2] if versioned else "")


def _in_git(url: str) -> InGit | None:
    address, _, query = url.removeprefix("git+").partition("?")
    address = address.rstrip("/")
    if page := GIT_PAGE.fullmatch(address):
        return InGit(page[1] or page[3], _folder(unquote(page[2] or page[4])), page=True)
    is_git = url.startswith("git+") or GIT_HOME.fullmatch(address) or re.search(r"//.+/.+\.git(?:/|$)", address)
    if not is_git:
        return None
    parts = GIT_FOLDER.fullmatch(address)
    revision = parse_qs(query.replace("+", "%2B")).get("ref", [""])[0]
    return InGit(parts[1] if parts else address, _folder(unquote(parts[2])) if parts else "", revision)


def _folder(path: str) -> str:
    return posixpath.normpath(f"/{path.lstrip('/')}").removesuffix("/Chart.yaml").strip("/")


def _repository_url(url: str) -> str:
    path, mark, query = url.partition("?")
    return path.removesuffix("/index.yaml").rstrip("/") + mark + query


def _with_scheme(text: str) -> str:
    if ssh := SSH.match(text):
        return f"git+https://{ssh[1] or ssh[2]}/{text[ssh.end() :]}"
    if HOST_FIRST.match(text):
        return ("oci://" if text.lower().partition("/")[0] in wellknown.REGISTRIES else "https://") + text
    return text


def _checked(url: str) -> str:
    """With its scheme and host in lower case, and without a fragment."""
    scheme, _, rest = url.partition("#")[0].partition("://")
    scheme, host = scheme.lower().replace("git::", "git+"), re.split("[/?]", rest)[0]
    if "@" in host:
        raise BadRequest(
            "Take the user name and password out of the chart's URL, where a shared link would show them. "
            f"Credentials belong in {CREDENTIALS_VARIABLE}."
        )
    if scheme not in ("https", "http", "oci", "git+https", "git+http"):
        raise BadRequest(
            f"Charts cannot be fetched over {scheme}://. Use https://, oci:// or git+https://, or upload it."
        )
    urls.split(f"https://{rest}")
    return f"{scheme}://{host.lower()}{rest[len(host) :]}"
