"""What the server says or does to an object without refusing it."""

import re
from collections.abc import Iterator
from typing import Any

from playground.cluster.server.api import Answer
from playground.cluster.server.catalog import Catalog
from playground.cluster.validation.locate import locate
from playground.cluster.violation import Outcome, Violation
from playground.common.values import KeyPath, dotted, value_at
from playground.manifests.kube_object import KubeObject

FOUND_BY_SCHEMA = re.compile(r"^unknown field|hides previous definition|duplicate (?:name|port)")
AT_FIELD = re.compile(r"([a-z]\w*[.\[]\S*): (.*)")
ANNOTATION = re.compile(r'annotation "([^"]+)"')
# Folded into other fields, or the server's own to fill in.
NEVER_ECHOED = {("metadata",), ("status",), ("stringData",), ("spec", "clusterIP"), ("spec", "clusterIPs")}


def read_warnings(answer: Answer, obj: KubeObject, catalog: Catalog) -> Iterator[Violation]:
    for warning in answer.warnings:
        if warning.startswith(f"{obj.api_version} {obj.kind} is deprecated"):
            others = tuple(served for served in catalog.serving(obj.kind) if served != obj.api_version)
            yield Violation("deprecated", warning, None, ("apiVersion",), "tolerated", warning, alternatives=others)
        elif not FOUND_BY_SCHEMA.search(warning) and obj.kind != "CustomResourceDefinition":
            field, detail = _place(warning, obj.data)
            is_deprecation = re.search("deprecated|non-functional", warning)
            outcome: Outcome = "ignored" if "fractional byte" in warning and _is_milli(obj, field) else "tolerated"
            yield Violation("deprecated" if is_deprecation else "invalid", warning, None, field, outcome, detail)


def _is_milli(obj: KubeObject, field: KeyPath) -> bool:
    """`512m` is half a byte, and never what was meant. `1.1Gi` is fractional too, and harmless."""
    return bool(re.fullmatch(r"\d{1,5}m", str(value_at(obj.data, field))))


def dropped_fields(sent: Any, stored: Any, explained: set[KeyPath], catalog: Catalog) -> Iterator[Violation]:
    for path in _lost(sent, stored, ()):
        if path not in explained:
            detail = f"Kubernetes {catalog.api.version} drops it, as it does a field whose feature gate is off"
            yield Violation("not-checked", f"{dotted(path)}: {detail}", None, path, "tolerated", detail, modelled=True)


def _place(warning: str, data: Any) -> tuple[KeyPath, str]:
    if at_field := AT_FIELD.match(warning):
        return locate(data, at_field[1]), at_field[2]
    annotation = ANNOTATION.match(warning)
    return ("metadata", "annotations", annotation[1]) if annotation else (), warning


def _lost(sent: Any, stored: Any, path: KeyPath) -> Iterator[KeyPath]:
    if sent == stored or path in NEVER_ECHOED:
        return
    if stored is None:
        if _says_something(sent):
            yield path
    elif isinstance(sent, dict) and isinstance(stored, dict):
        for key, value in sent.items():
            yield from _lost(value, stored.get(key), (*path, key))
    elif isinstance(sent, list) and isinstance(stored, list):
        for index, (item, echoed) in enumerate(zip(sent, stored, strict=False)):
            yield from _lost(item, echoed, (*path, index))


def _says_something(value: Any) -> bool:
    """The server leaves out zero values."""
    return any(map(_says_something, value.values())) if isinstance(value, dict) else bool(value)
