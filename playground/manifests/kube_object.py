"""The objects in rendered documents: none in a comment, one as a rule, several in a `List`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from playground.common.values import KeyPath, value_at
from playground.manifests.document import Document

GroupKind = tuple[str, str]


@dataclass(slots=True)
class KubeObject:
    """It need not be well formed: `data` may be anything, and the names empty."""

    document: Document
    at: KeyPath  # where it lies in the document
    data: Any
    api_version: str
    kind: str
    name: str
    namespace: str

    @property
    def group_kind(self) -> GroupKind:
        return group_of(self.api_version), self.kind

    @property
    def gvk(self) -> str:
        """Its group, version and kind, as Go prints them."""
        return f"{'' if '/' in self.api_version else '/'}{self.api_version}, Kind={self.kind}"

    def annotation(self, key: str) -> str:
        return text_at(self.data, "metadata", "annotations", key)


def objects_in(documents: Iterable[Document]) -> list[KubeObject]:
    objects = []
    for document in documents:
        data = document.data
        if document.kind.endswith("List") and isinstance(mapping(data).get("items"), list):
            objects += [
                object_of(document, ("items", i), _typed(item, document)) for i, item in enumerate(data["items"])
            ]
        elif data is not None:
            objects.append(object_of(document, (), data))
    return objects


def object_of(document: Document, at: KeyPath, data: Any) -> KubeObject:
    top = mapping(data)
    metadata = mapping(top.get("metadata"))
    names = top.get("apiVersion"), top.get("kind"), metadata.get("name"), metadata.get("namespace")
    return KubeObject(document, at, data, *[name if isinstance(name, str) else "" for name in names])


def _typed(item: Any, listing: Document) -> Any:
    """The items of a ConfigMapList need not say what they are."""
    if listing.kind == "List" or not isinstance(item, dict) or "kind" in item or "apiVersion" in item:
        return item
    return item | {"apiVersion": listing.api_version, "kind": listing.kind.removesuffix("List")}


def group_of(api_version: str) -> str:
    return api_version.rpartition("/")[0]


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def text_at(tree: Any, *path: str) -> str:
    value = value_at(tree, path)
    return value if isinstance(value, str) else ""
