"""The Kubernetes objects in a folder's YAML files, by a quick reading that parses nothing."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from playground.repository.tree import Tree, input_name
from playground.request import File

SEPARATOR = re.compile(r"^(?=---(?:\s|$))", re.MULTILINE)
WORD = r"""[ \t]*["']?([^\s"',{}#]+)"""
KIND, API_VERSION = (re.compile(rf"^\ufeff?{key}:{WORD}", re.MULTILINE) for key in ("kind", "apiVersion"))
METADATA = re.compile(r"^metadata:(.*(?:\n(?:[ \t#\r].*)?(?=\n|\Z))*)", re.MULTILINE)


@dataclass(frozen=True)
class Written:
    """One document."""

    path: str
    start: int
    line: int
    text: str
    group: str
    kind: str
    name: str
    namespace: str

    @property
    def alone(self) -> File:
        """On the lines that it has in its file."""
        return File(input_name(self.path), "\n" * (self.line - 1) + self.text)


def objects_in(tree: Tree, paths: Iterable[str]) -> Iterator[Written]:
    for path in paths:
        start, line = 0, 1
        for text in SEPARATOR.split(tree.text(path)):
            kind, api_version, metadata = KIND.search(text), API_VERSION.search(text), METADATA.search(text)
            if kind and api_version and metadata:
                group, names = api_version[1].rpartition("/")[0], _fields(metadata[1])
                yield Written(
                    path, start, line, text, group, kind[1], names.get("name", ""), names.get("namespace", "")
                )
            start, line = start + len(text), line + text.count("\n")


def excerpt(whole: File, kept: Iterable[Written]) -> File:
    """The file with its other documents blanked, so that every line and offset stays what it is on disk."""
    text = re.sub(r"[^\r\n]", " ", whole.text)
    for each in kept:
        text = text[: each.start] + each.text + text[each.start + len(each.text) :]
    return File(whole.name, text.rstrip() + "\n")


def _fields(metadata: str) -> dict[str, str]:
    indent = re.search(r"\n([ \t]+)[^\s#]", metadata)
    before = r"[{,] *" if metadata.lstrip().startswith("{") or not indent else f"\n{indent[1]}"
    return dict(reversed(re.findall(rf"{before}(name|namespace):(?: +&\S+)?{WORD}", metadata)))
