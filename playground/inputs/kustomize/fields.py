"""A kustomization's fields: how to tell one from values, and where it names other files."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from playground.common.values import KeyPath

FILE_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
FIELDS = """
    apiVersion kind metadata bases buildMetadata commonAnnotations commonLabels components configMapGenerator
    configurations crds generatorOptions generators helmCharts helmGlobals images labels namePrefix nameSuffix namespace
    openapi patches patchesJson6902 patchesStrategicMerge replacements replicas resources secretGenerator sortOptions
    transformers validators vars
"""
GROUP = re.compile(r"""(?m)(?:^apiVersion|^ {0,4}"apiVersion"):\s*['"]?kustomize\.config\.k8s\.io/""")
# A chart's `resources` is a map, and no chart has the others.
OWN_FIELD = re.compile(
    r"(?m)^(?:helmCharts|configMapGenerator|secretGenerator|patchesStrategicMerge|patchesJson6902):"
    r"""|^(?:resources|bases):(?>\s|#.*+)*+(?:\[|- )\s*["']?"""
    r"(?:\.\.?/|(?:https?|ssh)://|git@|github\.com/|[\w./-]+\.ya?ml\b)"
)
REMOTE = re.compile(r"(?i)://|^[a-z][a-z0-9-]*@[^/:]+(?::|/.+/)|^(?:git::)?github\.com[/:]|\?(?:ref|version)=")
GENERATORS = {"configMapGenerator": "ConfigMap", "secretGenerator": "Secret"}

Role = Literal["resource", "component", "patch", "plugin", "configuration", "data", "values"]
EACH = -1  # stands for every index of a list
PATHS: dict[KeyPath, Role] = {
    ("resources", EACH): "resource",
    ("bases", EACH): "resource",
    ("components", EACH): "component",
    ("patchesStrategicMerge", EACH): "patch",
    ("patches", EACH, "path"): "patch",
    ("patchesJson6902", EACH, "path"): "patch",
    ("generators", EACH): "plugin",
    ("transformers", EACH): "plugin",
    ("validators", EACH): "plugin",
    ("replacements", EACH, "path"): "configuration",
    ("configurations", EACH): "configuration",
    ("crds", EACH): "configuration",
    ("openapi", "path"): "configuration",
    **{(name, EACH, *rest): "data" for name in GENERATORS for rest in (("files", EACH), ("envs", EACH), ("env",))},
    ("helmCharts", EACH, "valuesFile"): "values",
    ("helmCharts", EACH, "additionalValuesFiles", EACH): "values",
}


@dataclass(frozen=True)
class Reference:
    """A file or folder that a kustomization names."""

    owner: str  # the file that names it
    field: KeyPath
    role: Role
    written: str
    path: str  # from where the files' own names start; empty if it is absolute, or remote and not fetched
    obstacle: str = ""  # why it has no path, where that is known

    @property
    def is_remote(self) -> bool:
        return bool(REMOTE.search(self.written))


def is_kustomization(name: str, text: str) -> bool:
    if posixpath.basename(name.replace("\\", "/")) in FILE_NAMES and "toolkit.fluxcd.io/v" not in _top_level(text):
        return True
    if GROUP.search(text):
        return True
    return bool(OWN_FIELD.search(text)) and set(re.findall(r"(?m)^([\w-]+):", text)) <= set(FIELDS.split())


def references(owner: str, folder: str, kustomization: Any) -> Iterator[Reference]:
    for pattern, role in PATHS.items():
        for field, written in _texts_at(kustomization, pattern, ()):
            if "\n" in written or written.startswith("{"):  # a patch or a plugin that is written in place
                continue
            name = written.partition("=")[2] if "files" in field and "=" in written else written
            is_local = not (REMOTE.search(name) or name.startswith("/"))
            yield Reference(owner, field, role, name, joined(folder, name) if is_local else "")


def joined(*steps: str) -> str:
    return posixpath.normpath(posixpath.join(*steps).replace("\\", "/"))


def is_plain(path: str) -> bool:
    """Whether it names a folder's top, or something below it."""
    return path == "." or ({"", ".", ".."}.isdisjoint(path.split("/")) and path.isprintable())


def items(tree: Any, name: str) -> list[Any]:
    """The list under a key; empty where there is none, since saying so is kustomize's job."""
    found = tree.get(name) if isinstance(tree, dict) else None
    return found if isinstance(found, list) else []


def _top_level(text: str) -> str:
    return "".join(re.findall(r"(?m)^apiVersion:.*", text))


def _texts_at(tree: Any, pattern: KeyPath, path: KeyPath) -> Iterator[tuple[KeyPath, str]]:
    if not pattern:
        yield from [(path, tree)] if isinstance(tree, str) and tree else []
    elif pattern[0] == EACH and isinstance(tree, list):
        for index, item in enumerate(tree):
            yield from _texts_at(item, pattern[1:], (*path, index))
    elif isinstance(tree, dict):
        yield from _texts_at(tree.get(pattern[0]), pattern[1:], (*path, pattern[0]))
