"""One rendered YAML document. It is parsed on first need and shared by every render that prints the same text."""

import re
from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any
from weakref import WeakValueDictionary

from playground.common import limits, yamltree
from playground.common.caches import Cache, fingerprint
from playground.common.values import KeyPath, value_at

SHORTEST_SHARED_SPEC = 10_000

# Parsed, a document is 10 to 70 times its text. So only this cache keeps any, and the others use digests.
_documents: Cache["Document"] = Cache(160 * limits.MIB, weigh=lambda document: _parsed_bytes(document.text))
# A check with more documents than the cache holds still parses each of them once.
_in_use: WeakValueDictionary[tuple[str, str], "Document"] = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class Document:
    source: str  # as Helm names the template: app/charts/redis/templates/service.yaml
    text: str

    @staticmethod
    def of(source: str, text: str) -> "Document":
        key = source, text
        return _documents.get(key, lambda: _in_use.setdefault(key, Document(source, text)))

    @cached_property
    def digest(self) -> bytes:
        return fingerprint(self.text)

    @cached_property
    def _parsed(self) -> tuple[yamltree.Node, yamltree.YamlError | None]:
        try:
            return self._with_shared_spec() or yamltree.parse(self.text + "\n"), None
        except yamltree.YamlError as error:
            return yamltree.parse(""), error.with_traceback(None)

    def _with_shared_spec(self) -> yamltree.Node | None:
        """A CRD's labels change with every release, and its long `spec` seldom does: that is parsed only once."""
        start = self.text.rfind("\nspec:\n") + 1
        if not start or len(self.text) - start < SHORTEST_SHARED_SPEC:
            return None
        spec = Document.of("", self.text[start:])
        with suppress(yamltree.YamlError):
            return None if spec.error else yamltree.continued(self.text[:start], spec.root)
        return None

    @property
    def root(self) -> yamltree.Node:
        """A null where the text is broken or holds only comments."""
        return self._parsed[0]

    @property
    def error(self) -> yamltree.YamlError | None:
        return self._parsed[1]

    @property
    def data(self) -> Any:
        """Shared: never change it."""
        return self.root.value

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.lines)]

    @cached_property
    def repeated_keys(self) -> dict[KeyPath, list[tuple[yamltree.Node, yamltree.Node]]]:
        return self.root.repeated_keys()

    @cached_property
    def api_version(self) -> str:
        return self._text_at("apiVersion")

    @cached_property
    def kind(self) -> str:
        return self._text_at("kind")

    @cached_property
    def name(self) -> str:
        return self._text_at("metadata", "name") or self._text_at("metadata", "generateName")

    @cached_property
    def namespace(self) -> str:
        return self._text_at("metadata", "namespace")

    @cached_property
    def hooks(self) -> tuple[str, ...]:
        names = value_at(self.data, ("metadata", "annotations", "helm.sh/hook"))
        return tuple(name.strip().lower() for name in names.split(",")) if isinstance(names, str) else ()

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def lines_of(self, key: yamltree.Node, node: yamltree.Node) -> range:
        return range(self.line_at(key.start), self.line_at(max(node.end - 1, key.start)) + 1)

    @cached_property
    def fields_by_line(self) -> dict[int, KeyPath]:
        """The deepest field that starts on each line."""
        return {bisect_right(self.line_starts, key.start): path for path, key, _ in self.root.walk()}

    def field_at(self, line: int) -> KeyPath:
        """The field that the line starts, or continues."""
        return next((self.fields_by_line[each] for each in range(line, 0, -1) if each in self.fields_by_line), ())

    def _text_at(self, *path: str) -> str:
        if self.error:
            # A broken document still needs a name to stand beside its counterpart in the diff.
            pattern = rf"^{' +' if len(path) > 1 else ''}{path[-1]}: *[\"']?([^\s\"']+)"
            found = re.findall(pattern, self.text, re.MULTILINE) if len(path) == 1 else self._shallowest(pattern)
            return found[0] if found else ""
        node = self.root.find(path)
        return node.text if node and node.value is not None else ""

    def _shallowest(self, pattern: str) -> list[str]:
        metadata = re.search(r"^metadata:.*\n((?:[ #].*\n|\n)*)", self.text + "\n", re.MULTILINE)
        matches = re.finditer(pattern, metadata[1] if metadata else "", re.MULTILINE)
        return [match[1] for match in sorted(matches, key=lambda match: len(match[0]) - len(match[0].lstrip()))]


def _parsed_bytes(text: str) -> int:
    """A rough measure, known before parsing: most of it is a node for each key, value and item."""
    return 2000 + 4 * len(text) + 700 * (text.count(":") + text.count("- ")) + 150 * text.count(",")


def split(source: str, text: str) -> list[Document]:
    return [Document.of(source, part) for part in parts_of(text)]


def parts_of(text: str) -> list[str]:
    """As Helm splits a rendered file: at every line that starts with three hyphens, whatever follows them."""
    return [part for piece in f"\n{text.strip()}".split("\n---") if (part := piece.strip())]
