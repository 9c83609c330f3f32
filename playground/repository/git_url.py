"""A folder in a git repository on the network. Its files are read from the pack, so no link can lead to a disk."""

from collections.abc import Callable, Iterable, Iterator

from playground.charts import spelling
from playground.charts.gittree import GitPath
from playground.charts.locations import InGit
from playground.charts.source import Charts
from playground.common import limits
from playground.common.errors import BadRequest
from playground.repository import layout
from playground.repository.plan import FolderRequest, Plan
from playground.repository.remotes import repository_name
from playground.repository.sending import planned
from playground.request import CheckRequest


def plan_of(
    url: str, options: CheckRequest, charts: Charts, plan: Callable[[FolderRequest], Plan]
) -> tuple[Plan, InGit]:
    """With the location, pinned to the commit that was read."""
    top, pinned = charts.git_tree(_location(url))
    if not (top / pinned.path).is_dir():
        raise BadRequest(f"The repository has no folder {pinned.path[:200]!r}.")
    files, size = dict(_files(top)), 0

    def read(paths: Iterable[str]) -> dict[str, bytes]:
        nonlocal size
        contents = {path: files[path].read_bytes() for path in paths}
        limits.FOLDER_BYTES.enforce(size := size + sum(map(len, contents.values())))
        return contents

    remotes = (repository_name(pinned.url),)
    request = FolderRequest(tuple(files), folders=(pinned.path,), remotes=remotes, options=options)
    return planned(request, plan, read, read), pinned


def _location(url: str) -> InGit:
    """Any web address is taken for a repository's."""
    text = spelling.clean(url)
    location = spelling.locate(f"git+{text}" if text.lower().startswith(("http://", "https://")) else text)
    if not isinstance(location, InGit):
        raise BadRequest("Give a git repository's address, such as https://github.com/owner/repository.")
    return location


def _files(top: GitPath) -> Iterator[tuple[str, GitPath]]:
    """Links can make a few folders look like millions, so folders count too."""
    waiting: list[tuple[str, GitPath, tuple[object, ...]]] = [("", top, ())]
    count = 0
    while waiting:
        prefix, folder, above = waiting.pop()
        for entry in folder.iterdir():
            limits.FOLDER_FILES.enforce(count := count + 1)
            if not layout.is_usable(path := prefix + entry.name):
                continue
            if entry.is_file():
                yield path, entry
            elif entry.is_dir() and not any(entry.content is each for each in (*above, folder.content)):
                waiting.append((f"{path}/", entry, (*above, folder.content)))
