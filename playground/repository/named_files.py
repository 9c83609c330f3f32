"""Completes an input with what it names elsewhere in the folder: files by their paths, and Flux's objects by name."""

import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from playground import explore
from playground.common.errors import PlaygroundError
from playground.explore_results import MissingFile
from playground.inputs.listings import listing
from playground.repository import environments, layout
from playground.repository.objects import Written, excerpt
from playground.repository.tree import Tree, path_of
from playground.request import CheckRequest, File

K3S_CONFIG = "HelmChartConfig"
REFERRED_KINDS = ("HelmRepository", "OCIRepository", "GitRepository", "HelmChart", K3S_CONFIG, "ConfigMap", "Secret")
# It only looks ahead, since what follows a `sourceRef` that was written in braces may hold the next.
REFERENCE = re.compile(r"^([ \t]*)(?:sourceRef|chartRef|valuesFrom):(?=(.*(?:\n\1[ \t-].*)*))", re.MULTILINE)
FIELD = re.compile(r"""\b(kind|name):[ \t]*["']?([\w.-]+)""")


def with_named_files(request: CheckRequest, tree: Tree) -> CheckRequest:
    """Round by round, since a file may name the next, or the releases that do."""
    with suppress(PlaygroundError):  # the check will say why
        while True:
            missing, held = explore.missing_files(request), {file.name for file in request.inputs}
            files = [_listing(each, tree) for each in missing if each.lists]
            files += map(tree.file, filter(None, (_locate(each, tree) for each in missing if not each.lists)))
            if not (new := [file for file in dict.fromkeys(files) if file.name not in held]):
                break
            request = replace(request, inputs=(*request.inputs, *new))
    return request


def _listing(file: MissingFile, tree: Tree) -> File:
    folder = "" if file.start == "repository" else posixpath.dirname(path_of(file.named_in))
    return listing(file, (posixpath.relpath(f"/{path}", f"/{folder}") for path in tree.paths) if folder else tree.paths)


def _locate(file: MissingFile, tree: Tree) -> str | None:
    folder = posixpath.dirname(path_of(file.named_in))
    starts = {"folder": [folder], "shell": [folder, ""], "repository": [""]}[file.start]
    return next((path for start in starts if (path := layout.inside(start, file.path)) in tree.paths), None)


class Referents:
    """A repository mostly keeps its sources apart from the releases that use them."""

    def __init__(self, tree: Tree, objects: Sequence[Written]) -> None:
        self._tree = tree
        self._by_name: dict[str, list[Written]] = {}
        self._by_path = {path: list(own) for path, own in groupby(objects, lambda each: each.path)}
        for each in (each for each in objects if each.kind in REFERRED_KINDS):
            self._by_name.setdefault(each.name, []).append(each)

    def of(self, paths: Sequence[str]) -> list[Written]:
        """What the releases in these files refer to, and the files lack."""
        own = [each for path in paths for each in self._by_path.get(path, ())]
        held, wanted = {(each.kind, each.name) for each in own}, environments.environments(paths)
        referrers = [each for each in own if each.kind in ("HelmRelease", "HelmChart")]
        found: list[Written] = []
        for referrer in referrers:
            for kind, name in sorted(_references(referrer) - held):
                if each := self._nearest(kind, name, referrer, wanted):
                    held.add((kind, name))
                    found.append(each)
                    referrers += [each] if kind == "HelmChart" else []
        return found

    def added(self, request: CheckRequest, found: Sequence[Written]) -> CheckRequest:
        by_path = groupby(sorted(found, key=lambda each: each.path), lambda each: each.path)
        return replace(request, inputs=(*request.inputs, *(excerpt(self._tree.file(p), own) for p, own in by_path)))

    def _nearest(self, kind: str, name: str, referrer: Written, wanted: set[str]) -> Written | None:
        named = [each for each in self._by_name.get(name, ()) if each.kind == kind]
        if kind in ("ConfigMap", "Secret", K3S_CONFIG):  # which only count in the release's own namespace and cluster
            named = [each for each in named if len({each.namespace, referrer.namespace} - {""}) < 2]
            named = [each for each in named if environments.fits(each.path, wanted)]
        return max(
            named,
            key=lambda each: (environments.fits(each.path, wanted), environments.nearness(each.path, referrer.path)),
            default=None,
        )


def _references(referrer: Written) -> set[tuple[str, str]]:
    if referrer.group == "helm.cattle.io":
        return {(K3S_CONFIG, referrer.name)}
    blocks = (match[2] for match in REFERENCE.finditer(re.sub(r"[{,] *(?=sourceRef:)", "\n", referrer.text)))
    items = (dict(FIELD.findall(item)[::-1]) for block in blocks for item in re.split(r"\n\s*- |\},", block))
    return {(item.get("kind", "HelmRepository"), item["name"]) for item in items if "name" in item}
