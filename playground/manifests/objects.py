"""Gives each rendered document the name by which reports know it."""

import base64
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from playground.common import limits
from playground.common.caches import Cache
from playground.common.text import place_at, place_of_line
from playground.manifests.document import Document
from playground.report import RENDERED_PREFIX, Place
from playground.request import File

BASE64 = re.compile(r"""(?<=: )["']?((?:[A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]{2})["']?\s*$""", re.MULTILINE)
WORD = re.compile(r"[^\W_]+")
_words: Cache[frozenset[str]] = Cache(16 * limits.MIB, weigh=lambda words: sum(map(len, words)) + 100 * len(words))


@dataclass(frozen=True, eq=False)
class Objects:
    by_name: dict[str, Document]

    @cached_property
    def _names(self) -> dict[Document, str]:
        return {document: name for name, document in reversed(self.by_name.items())}

    def name_of(self, document: Document) -> str:
        return self._names.get(document) or _plain_name(document)

    def place(self, document: Document, start: int, end: int, label: str = "") -> Place:
        return place_at(self._file(document), start, end, "rendered", label)

    def place_of_line(self, document: Document, line: int, label: str = "") -> Place:
        return place_of_line(self._file(document), line, "rendered", label)

    @cached_property
    def readable_text(self) -> str:
        return "\n".join(map(readable, self._showing_values))

    @cached_property
    def readable_words(self) -> set[str]:
        return set().union(*map(_words_in, self._showing_values))

    @property
    def _showing_values(self) -> list[Document]:
        """All the output in which a value could show. CRDs are mostly prose, in which any word does."""
        return [each for each in self.by_name.values() if each.kind != "CustomResourceDefinition"]

    def _file(self, document: Document) -> File:
        return File(RENDERED_PREFIX + self.name_of(document), document.text)


def name_objects(documents: Iterable[Document]) -> Objects:
    """`Kind/name`; a namesake adds its namespace, and a true repeat a number."""
    by_name: dict[str, Document] = {}
    repeats: Counter[str] = Counter()
    for document in documents:
        if document.data is None and not document.error:
            continue
        name = _plain_name(document)
        if name in by_name and by_name[name].namespace != document.namespace:
            name = f"{name} in {document.namespace or 'the release namespace'}"
        repeats[name] += 1
        by_name[name if repeats[name] == 1 else f"{name} ({repeats[name]})"] = document
    return Objects(by_name)


def readable(document: Document) -> str:
    return decoded(document.text) if document.kind == "Secret" else document.text


def decoded(text: str) -> str:
    """The text, followed by the plain form of each base64 value in it."""
    plain = (base64.b64decode(match + "==").decode(errors="replace") for match in BASE64.findall(text))
    return "\n".join([text, *plain])


def _words_in(document: Document) -> frozenset[str]:
    return _words.get(document.digest, lambda: frozenset(WORD.findall(readable(document))))


def _plain_name(document: Document) -> str:
    return f"{document.kind or 'Document'}/{document.name or document.source.rpartition('/')[2]}"
