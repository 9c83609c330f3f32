"""Charts in git repositories, fetched one commit deep over the guarded connection."""

import io
import posixpath
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from dulwich.client import AbstractHttpGitClient
from dulwich.object_store import ObjectStoreGraphWalker
from dulwich.objects import ObjectID

from playground.charts import semver, tags, urls
from playground.charts.archive import pack
from playground.charts.chart import Chart
from playground.charts.downloads import Downloads
from playground.charts.failures import NotFound, RepositoryFailure, listed, unknown_version
from playground.charts.folder import read_tree
from playground.charts.gittree import OBJECT_OVERHEAD_BYTES, GitPath, read_commit
from playground.charts.locations import InGit
from playground.common import limits
from playground.common.caches import Cache
from playground.common.errors import BadRequest, PlaygroundError

COMMIT = re.compile(r"[0-9a-f]{40}")
SHORT_COMMIT = re.compile(r"[0-9a-f]{7,39}")
UNKNOWN_COMMIT = re.compile(rb"[0-9a-f]{4}ERR .*not our ref")
TAGS, BRANCHES, PEELED = "refs/tags/", "refs/heads/", "^{}"
_trees: Cache[GitPath] = Cache(
    64 * limits.MIB, weigh=lambda top: sum(OBJECT_OVERHEAD_BYTES + each.raw_length() for each in top.objects.values())
)


def fetch(downloads: Downloads, location: InGit) -> Chart:
    """With its file:// dependencies, but not the others."""
    client = _Client(downloads.at(location.url), location.url)
    pinned = (
        location
        if COMMIT.fullmatch(location.version) and not location.page
        else _pin(location, client.refs(location.version))
    )
    files = client.downloads.immutable(pinned.reference, lambda: client.chart_archive(pinned))
    return Chart(files, pinned.reference, client.downloads.private, pinned.version)


def tag_in_range(downloads: Downloads, location: InGit, wanted: str) -> str:
    refs = _Client(downloads.at(location.url), location.url).refs()
    available = [ref.removeprefix(TAGS) for ref in refs if ref.startswith(TAGS)]
    if not (chosen := tags.newest_in_range(available, wanted)):
        raise unknown_version(urls.shown(location.url), wanted, semver.newest_first(available))
    return TAGS + chosen


def tree(downloads: Downloads, location: InGit) -> tuple[GitPath, InGit]:
    client = _Client(downloads.at(location.url), location.url)
    pinned = _pin(location, client.refs())
    return client.tree(pinned), pinned


def exactly(downloads: Downloads, location: InGit) -> InGit:
    """Pinned as `git fetch` would: it knows no range, and no part of a commit's name."""
    revision = location.version or "HEAD"
    if COMMIT.fullmatch(revision):
        return location
    whole = revision if revision.startswith("refs/") else f"refs/{revision}"
    refs = _Client(downloads, location.url).refs(whole)
    if not (commit := refs.get(whole) or _named(refs, revision)):
        advice = " Give all 40 characters of a commit." if SHORT_COMMIT.fullmatch(revision) else ""
        raise NotFound(f"{urls.shown(location.url)} has no branch or tag {revision[:100]!r}.{advice}")
    return replace(location, version=commit)


def recent_tree(downloads: Downloads, pinned: InGit) -> GitPath:
    """Several folders of one commit cost one download."""
    key = downloads.reach(f"{pinned.url} {pinned.version}")
    return _trees.get(key, lambda: _Client(downloads, pinned.url).tree(pinned))


def versions(downloads: Downloads, location: InGit) -> list[str]:
    refs = _Client(downloads.at(location.url), location.url).refs()
    return list(_releases(refs, location.path)) or [fetch(downloads, location).version]


def _pin(location: InGit, refs: dict[str, str]) -> InGit:
    path, revision = location.path, location.version
    if location.page:
        steps = path.split("/")
        length = next((n for n in range(len(steps), 1, -1) if _named(refs, "/".join(steps[:n]))), 1)
        path, revision = "/".join(steps[length:]), revision or "/".join(steps[:length])
    commit = _named(refs, revision or "HEAD") or _abbreviated(refs, revision) or _released(refs, path, revision)
    if not commit:
        choices = list(_releases(refs, path)) or [
            ref.removeprefix(BRANCHES) for ref in refs if ref.startswith(BRANCHES)
        ]
        advice = " Give all 40 characters of a commit." if SHORT_COMMIT.fullmatch(revision) else ""
        has = f"It has {listed(choices)}." if choices else "It is empty."
        raise NotFound(f"{urls.shown(location.url)} has no branch or tag {revision or 'HEAD'!r}.{advice} {has}")
    return InGit(location.url, path, commit)


def _named(refs: dict[str, str], revision: str) -> str | None:
    if COMMIT.fullmatch(revision):
        return revision
    return refs.get(revision) or refs.get(TAGS + revision) or refs.get(BRANCHES + revision)


def _abbreviated(refs: dict[str, str], revision: str) -> str | None:
    commits = {commit for commit in refs.values() if commit.startswith(revision)}
    return commits.pop() if len(commits) == 1 and SHORT_COMMIT.fullmatch(revision) else None


def _released(refs: dict[str, str], path: str, constraint: str) -> str | None:
    releases = _releases(refs, path)
    try:
        return releases.get(semver.choose(list(releases), constraint) or "")
    except BadRequest:  # a misspelt branch, more likely than a constraint
        return None


def _releases(refs: dict[str, str], path: str) -> dict[str, str]:
    """Commits by version, newest first. Repositories of several charts tag them as `name-1.2.3`."""
    for prefix in f"{TAGS}{posixpath.basename(path)}-", TAGS:
        tagged = {ref.removeprefix(prefix): commit for ref, commit in refs.items() if ref.startswith(prefix)}
        if found := semver.newest_first(tagged):
            return {version: tagged[version] for version in found}
    return {}


@dataclass(frozen=True)
class _Answer:
    """What dulwich asks of a response."""

    content_type: str
    redirect_location: str
    close: Callable[[], None]


class _Client(AbstractHttpGitClient):
    def __init__(self, downloads: Downloads, url: str) -> None:
        super().__init__(url, thin_packs=False, quiet=True)
        self.downloads, self._url = downloads, url

    def refs(self, wanted: str = "") -> dict[str, str]:
        """Branches and tags, and also a ref such as refs/pull/1/head if it is the one wanted."""
        prefixes = ["HEAD", TAGS, BRANCHES, *([wanted] if wanted.startswith("refs/") else [])]
        with self._understood():
            listing = self.get_refs("", ref_prefix=[each.encode() for each in prefixes]).refs
            refs = {name.decode(errors="replace"): sha.decode() for name, sha in listing.items() if sha}
        return {name: refs.get(name + PEELED, sha) for name, sha in refs.items() if not name.endswith(PEELED)}

    def chart_archive(self, pinned: InGit) -> bytes:
        with self._understood():
            return pack(read_tree(_chart_folder(self.tree(pinned), pinned)))

    def tree(self, pinned: InGit) -> GitPath:
        commit = ObjectID(pinned.version.encode())
        nothing_held = ObjectStoreGraphWalker([], lambda _: [])
        with self._understood(), tempfile.TemporaryFile() as file:

            def receive(data: bytes) -> int:
                limits.GIT_BYTES.enforce(file.tell() + len(data))  # a server may point to any number of further packs
                return file.write(data)

            self.fetch_pack("", lambda refs, depth=None: [commit], nothing_held, receive, depth=1, ref_prefix=[b"HEAD"])
            file.flush()
            return read_commit(file, commit)

    def _http_request(
        self,
        url: str,
        headers: dict[str, str] | None = None,
        data: bytes | Iterator[bytes] | None = None,
        raise_for_status: bool = True,
    ) -> tuple[Any, Callable[[int], bytes]]:
        body = data if data is None or isinstance(data, bytes) else b"".join(data)
        # Hosts tell git from a browser by its name, as when a URL lacks `.git`.
        sent = {**(headers or {}), "User-Agent": "git/2.0 (chart-playground)"}
        received = io.BytesIO()
        with self.downloads.request(url, sent, body) as response:
            received.writelines(
                response.chunks(limits.GIT_BYTES if b"want " in (body or b"") else limits.ARCHIVE_BYTES)
            )
        kind = response.headers.get("content-type", "")
        if not kind.startswith("application/x-git-"):
            raise BadRequest(f"{urls.shown(self._url)} is not a git repository that speaks smart HTTP.")
        if UNKNOWN_COMMIT.match(received.getbuffer()[:100].tobytes()):
            raise NotFound(f"{urls.shown(self._url)} has no such commit.")
        received.seek(0)
        return _Answer(kind, "" if response.url == url else response.url, received.close), received.read

    @contextmanager
    def _understood(self) -> Iterator[None]:
        try:
            yield
        except PlaygroundError:
            raise
        except Exception as error:  # on bad data dulwich raises anything, assertions included
            raise RepositoryFailure(
                f"Could not fetch from git at {urls.shown(self._url)}: {str(error)[:200]}"
            ) from error


def _chart_folder(top: GitPath, location: InGit) -> GitPath:
    folder = top / location.path
    if (folder / "Chart.yaml").is_file():
        return folder
    charts = (folder if folder.is_dir() else top).chart_folders()
    if len(charts) == 1 and folder.is_dir():
        return top / charts[0]
    choices = [replace(location, path=path, version="").reference for path in charts]
    advice = f"Did you mean {listed(choices)}?" if choices else "It holds no chart."
    raise NotFound(f"There is no Chart.yaml in {location.path or 'the top folder'} of {location.url}. {advice}")
