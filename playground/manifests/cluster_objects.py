"""Reads the objects that the user's cluster holds, as `kubectl get -o yaml` or `-o json` prints them."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import itemgetter

import msgspec

from playground.common import limits
from playground.common.caches import Cache
from playground.common.errors import BadRequest
from playground.manifests.document import Document
from playground.manifests.kube_object import KubeObject, object_of, objects_in
from playground.request import File

CRD = "CustomResourceDefinition"
SEPARATOR = re.compile(r"^---(?=\s|$).*\n?", re.MULTILINE)
ITEMS = re.compile(r"^items:[ \t]*\n((?>(?:- | |#).*\n|\n)++)", re.MULTILINE)
# Nearly all of a CRD, and seldom needed: a cluster has hundreds of kinds, and a release uses a few.
SCHEMA = re.compile(r"^( ++)openAPIV3Schema:[ \t]*\n(?>\1 .*\n|[ \t]*\n)*+", re.MULTILINE)


@dataclass(frozen=True)
class ObjectText:
    """One object as a document of its own."""

    file: str
    line: int
    text: str
    outline: str  # the same, but without a CRD's schemas

    @property
    def head(self) -> KubeObject:
        return self._parsed(self.outline)

    @property
    def whole(self) -> KubeObject:
        return self._parsed(self.text)

    def _parsed(self, text: str) -> KubeObject:
        document = Document.of(self.file, text)
        if document.error:  # the line is not quoted, since it may be a Secret's
            raise BadRequest(f"{self.file} is not valid YAML, {self._place_of(document)}: {document.error}.")
        return object_of(document, (), document.data)

    def _place_of(self, broken: Document) -> str:
        if broken.text != self.text:
            return f"in the object at line {self.line}"
        return f"at line {self.line + broken.line_at(broken.error.offset if broken.error else 0) - 1}"


_texts: Cache[tuple[list[ObjectText], int]] = Cache(96 * limits.MIB, weigh=itemgetter(1))


def read(files: Iterable[File]) -> list[ObjectText]:
    """Of two copies of an object, the later one counts."""
    found: dict[tuple[object, ...], ObjectText] = {}
    for each in (each for file in files for each in in_file(file)):
        head = each.head
        if not (head.api_version and head.kind and head.name):
            raise BadRequest(
                f"{each.file}, line {each.line}: an object of the cluster needs `apiVersion`, `kind` and "
                "`metadata.name`. Give what `kubectl get -o yaml` prints."
            )
        found[head.group_kind, head.namespace, head.name] = each
    return list(found.values())


def in_file(file: File) -> list[ObjectText]:
    return _texts.get(file, lambda: (list(_split(file)), 3 * len(file.text)))[0]


def _split(file: File) -> Iterator[ObjectText]:
    text = re.sub(r"\r\n?", "\n", file.text.removeprefix("\ufeff")) + "\n"
    if re.match(r"\n*[ \t]", text):
        text = textwrap.dedent(text)
    line = 1
    for part in SEPARATOR.split(text):
        for each in _list_items(file.name, line, part) or [_object_text(file.name, line, part)]:
            yield from _unpacked(each)
        line += part.count("\n") + 1


def _list_items(file: str, line: int, text: str) -> list[ObjectText]:
    """A `List` with CRDs is cut up as text, so that each is parsed only if it is needed."""
    items = ITEMS.search(text) if "openAPIV3Schema:" in text and re.search(r"(?m)^kind: List$", text) else None
    if not items or not items[1].startswith("- "):
        return []
    found, line = [], line + text.count("\n", 0, items.start(1))
    for item in re.split(r"(?m)^- ", items[1])[1:]:
        found.append(_object_text(file, line, item.replace("\n  ", "\n")))
        line += item.count("\n")
    return found


def _object_text(file: str, line: int, text: str) -> ObjectText:
    is_definition = re.search(rf"""(?m)^kind: +["']?{CRD}\b""", text)
    return ObjectText(file, line, text, SCHEMA.sub(r"\1openAPIV3Schema: {}\n", text) if is_definition else text)


def _unpacked(each: ObjectText) -> Iterator[ObjectText]:
    """Nothing for a comment, and the items of any other list."""
    document = each.head.document
    for obj in objects_in([document]):
        if obj.at:
            text = msgspec.json.encode(obj.data).decode()
            line = each.line + document.line_at(document.root.nearest(obj.at)[2].start) - 1
            yield ObjectText(each.file, line, text, text)
        else:
            yield each
