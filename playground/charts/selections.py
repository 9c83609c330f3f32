"""Files that are no chart, from a git repository or one address: what a kustomization's remote base needs."""

from collections.abc import Iterable
from functools import partial

import msgspec

from playground.charts.downloads import Downloads, Freshness
from playground.charts.locations import InGit
from playground.charts.reference import Selection, Selector
from playground.common import limits


def from_git(downloads: Downloads, location: InGit, select: Selector) -> Selection:
    from playground.charts import git  # dulwich is slow to import

    own = downloads.at(location.url)
    pinned = git.exactly(own, location)

    def selected() -> bytes:
        return msgspec.msgpack.encode(_within_limits(select(git.recent_tree(own, pinned), pinned.path)))

    kept = own.kept(f"{select.__qualname__} {pinned.reference}", selected)
    return Selection(msgspec.msgpack.decode(kept, type=dict[str, bytes]), own.private)


def from_address(downloads: Downloads, url: str) -> Selection:
    own = downloads.at(url)
    content = own.document(
        f"selection {url}",
        Freshness.NEWEST,
        partial(own.request, url),
        lambda response: response.read(limits.REMOTE_BASE_BYTES),
    )
    return Selection({"": content}, own.private)


def _within_limits(files: Iterable[tuple[str, bytes]]) -> dict[str, bytes]:
    found, size = {}, 0
    for path, content in files:
        found[path] = content
        limits.INPUT_FILES.enforce(len(found))
        limits.REMOTE_BASE_BYTES.enforce(size := size + len(content))
    return found
