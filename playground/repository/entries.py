"""Finds the inputs in a folder: each set of files that a deployer takes as one."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from playground.inputs.editing.excerpt import normalised
from playground.inputs.kustomize import source_ignore
from playground.inputs.kustomize.entry_points import entry_points
from playground.inputs.kustomize.fields import FILE_NAMES
from playground.inputs.kustomize.files import Files
from playground.inputs.kustomize.layout import Layout
from playground.inputs.recognise import kind_of
from playground.repository import layout
from playground.repository.tree import Tree
from playground.request import File, RemoteBase

MAY_HOLD_RELEASE = re.compile(r"(?i)helm|chart|argoproj\.io|^releases:", re.MULTILINE)
DEPLOY_NOTHING = ("values", "manifest", "objects", "report", "kustomize", "unrelated")
LOCAL_MODULE = re.compile(r'^[ \t]*(?:module\s[^{\n]*\{\s*)?source\s*=\s*"(\.\.?/[^"]*|\.\.)"', re.MULTILINE)
READ_BY_TERRAFORM = re.compile(r"\.tf$|(?:^|/)terraform\.tfvars$|\.auto\.tfvars$|\.terraform\.lock\.hcl$")


@dataclass(frozen=True)
class Entry:
    label: str  # the file or folder that people know it by
    paths: tuple[str, ...] = ()  # as a check takes them
    chart_path: str | None = None  # for values that name no chart themselves
    is_built: bool = False  # by kustomize, and whole
    is_given: bool = False  # by name, so it is checked whatever it holds


def whole_files(tree: Tree, searched: Sequence[str]) -> list[str]:
    """Without what a kustomization takes as a patch or as data, however much that looks like an object."""
    named = Layout(Files({path: tree.text(path) for path in searched if posixpath.basename(path) in FILE_NAMES})).named
    return [path for path in searched if named.get(path, "resource") == "resource"]


def entries_in(tree: Tree, searched: Sequence[str], remote: Iterable[RemoteBase] = ()) -> list[Entry]:
    built = _labelled(entry_points({path: tree.text(path) for path in sorted(tree.paths)}, remote))
    covered = {path for entry in built for path in entry.paths}
    alone = (path for path in searched if path not in covered and not path.endswith(".tf") and _deploys(tree, path))
    return [*built, *_terraform(tree, searched), *(Entry(path, (path,)) for path in alone)]


def chart_entries(tree: Tree, folder: str, with_defaults: bool) -> Iterator[Entry]:
    """Each file in ci/ is a whole set of values, as chart-testing takes it. A library renders nothing."""
    tree.read(metadata := posixpath.join(folder, "Chart.yaml"))
    if re.search(r"""(?m)^type: *["']?library\b""", tree.text(metadata)):
        return
    if with_defaults:
        yield Entry(folder or ".", (), folder)
    for path in tree.files_in(posixpath.join(folder, "ci")):
        if path.lower().endswith((".yaml", ".yml")):
            yield Entry(path, (path,), folder)


def _labelled(built: Sequence[tuple[str, ...]]) -> list[Entry]:
    """One that several clusters deploy is told apart by the first file that is one cluster's own."""
    alike: dict[str, list[set[str]]] = {}
    for paths in built:
        alike.setdefault(paths[0], []).append({*paths})

    def label(paths: tuple[str, ...]) -> str:
        folder, name = posixpath.split(paths[0])
        common = set.intersection(*alike[paths[0]])
        own = [f" for {posixpath.dirname(path) or path}" for path in paths if path not in common]
        return (folder or "." if name in FILE_NAMES else paths[0]) + "".join(own[:1])

    return [Entry(label(paths), paths, is_built=True) for paths in built]


def _deploys(tree: Tree, path: str) -> bool:
    text = tree.text(path)
    may_deploy = posixpath.basename(path) != source_ignore.FILE_NAME and MAY_HOLD_RELEASE.search(text)
    return bool(may_deploy) and kind_of(normalised(File(path, text))) not in DEPLOY_NOTHING


def _terraform(tree: Tree, searched: Sequence[str]) -> Iterator[Entry]:
    """A module is read with each folder that calls it, and alone only if none does."""
    texts: dict[str, str] = {}
    for path in (path for path in searched if path.endswith(".tf")):
        folder = posixpath.dirname(path)
        texts[folder] = f"{texts.get(folder, '')}\n{tree.text(path)}"
    with_helm = {folder for folder, text in texts.items() if re.search(r"(?i)helm|chart", text)}

    def called_by(folder: str) -> list[str]:
        sources = (layout.inside(folder, source) for source in LOCAL_MODULE.findall(texts[folder]))
        return [each for each in dict.fromkeys(sources) if each in with_helm and each != folder]

    calls = {folder: called_by(folder) for folder in texts}
    modules = {module for called in calls.values() for module in called}
    for folder, called in calls.items():
        if called or (folder in with_helm and folder not in modules):
            own = sorted(filter(READ_BY_TERRAFORM.search, tree.files_in(folder)), key=_load_order)
            theirs = (path for module in called for path in tree.files_in(module) if path.endswith(".tf"))
            yield Entry(folder or ".", (*own, *theirs))


def _load_order(path: str) -> tuple[bool, bool]:
    return not path.endswith(".tf"), path.endswith(".auto.tfvars")
