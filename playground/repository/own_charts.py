"""Charts that live in the same repository as the release that deploys them."""

import posixpath
import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from playground.charts.archive import unpack
from playground.charts.chart import Chart
from playground.charts.folder import read_tree
from playground.charts.reference import ChartReference
from playground.common.errors import PlaygroundError
from playground.inputs.release import Release
from playground.repository import layout
from playground.repository.remotes import repository_name
from playground.repository.tree import Tree, TreePath, path_of

GIT = "git+"
PINNED = re.compile(r"[0-9a-f]{7,40}|refs/tags/.*|.*\d+\.[\dx*].*")  # anything else is a branch


def path_in(tree: Tree, release: Release, entry_path: str, remotes: Collection[str]) -> str | None:
    """Where the release's chart would lie. It may be a folder that holds no chart."""
    if not release.chart:
        return None
    written_in = [path_of(place.file) for place in (release.chart_place, release.place) if place]
    starts = [*map(posixpath.dirname, (entry_path, *written_in)), ""]
    paths = [path for path in _candidates(release.chart, starts, remotes) if path is not None]
    folders = paths if release.chart.repository.startswith(GIT) else []
    found = [*filter(tree.is_chart, paths), *(each for each in folders if each in tree.children)]
    return found[0] if found else None


def _candidates(reference: ChartReference, starts: list[str], remotes: Collection[str]) -> Iterator[str | None]:
    repository, chart = reference.repository, reference.chart
    if repository.startswith(GIT):
        is_ours = not remotes or repository_name(repository) in remotes
        if is_ours and not PINNED.fullmatch(reference.version):
            yield layout.inside("", chart.lstrip("/"))
    elif "://" not in repository + chart:
        yield from (layout.inside(start, posixpath.join(repository, chart)) for start in starts)
        # Flux's own repository is seldom among the files, so its name comes first, as if it were an alias.
        if "/" in (in_source := chart.partition("/")[2]) and not chart.startswith((".", "/")):
            yield layout.inside("", in_source)


def read_chart(tree: Tree, path: str) -> Chart:
    if path in tree.paths:
        return Chart(unpack(tree.read(path)))
    return Chart(read_tree(TreePath(tree, path)))


def ask_for_chart(tree: Tree, path: str) -> None:
    """Notes its files as wanted. Its .helmignore comes first, so that what it hides is never sent."""
    if (ignore := posixpath.join(path, ".helmignore")) in tree.paths:
        tree.read(ignore)
    if ignore not in tree.wanted:
        with suppress(PlaygroundError):
            read_chart(tree, path)
