"""Finds with the schema what the server's decoder reports one at a time, and without list indexes."""

import base64
import binascii
import json
import re
from collections.abc import Iterator
from typing import Any

from playground.cluster.schema import Schema, Visit, json_type
from playground.cluster.violation import Violation
from playground.common.names import SAME_WORD, nearest_names
from playground.common.values import KeyPath

QUANTITY = re.compile(r"[+-]?[0-9]*\.?[0-9]*(?:[KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?")
QUANTITY_RULE = "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'"
TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)")
KEY_DEFAULTS = {"protocol": "TCP"}
# Every field that tells the entries of a built-in list apart, or is the first of several that do.
KEY_FIELDS = ("name", "containerPort", "port", "mountPath", "devicePath", "ip", "topologyKey", "type", "uid")


def undecodable(schema: Schema, data: Any) -> list[Violation]:
    """Their messages are left empty, for the caller to fill in with the real tool's."""
    return [fault for visit in schema.walk(data) if visit.schema and (fault := _fault(visit, visit.schema))]


def unknown_fields(schema: Schema, data: Any) -> list[Visit]:
    return [visit for visit in schema.walk(data) if not visit.schema]


def unknown_field(visit: Visit, message: str, *, refused: bool) -> Violation:
    # Under the right name an empty map can say much, as `namespaceSelector: {}` does.
    is_misspelt = visit.value == {} and nearest_names(str(visit.path[-1]), visit.parent.properties, SAME_WORD)
    lost = is_misspelt or visit.value not in (None, "", [], {})
    return Violation(
        "unknown-field",
        message,
        None,
        visit.path,
        "refused" if refused else "ignored" if lost else "tolerated",
        detail="unknown field",
        alternatives=tuple(visit.parent.properties),
    )


def wrong_type(path: KeyPath, value: Any, expected: str, message: str = "") -> Violation:
    return Violation(
        "type", message, None, path, detail=f"expected {expected}, got {json_type(value)}", expected=expected
    )


def repeated_entries(schema: Schema, data: Any) -> Iterator[Violation]:
    """Worded as server-side apply refuses them."""
    for visit in schema.walk(data):
        if visit.schema and isinstance(visit.value, list) and (keys := visit.schema.list_keys) is not None:
            places: dict[str, list[KeyPath]] = {}
            for index, entry in enumerate(visit.value):
                if label := _entry_label(entry, keys):
                    places.setdefault(label, []).append((*visit.path, index))
            for label, (*earlier, last) in places.items():
                if earlier:
                    detail = f"duplicate entries for key [{label}]"
                    message = f".{server_path(visit.path)}: {detail}"
                    yield Violation("duplicate-entry", message, None, last, detail=detail, others=tuple(earlier))


def may_repeat_entries(value: Any) -> bool:
    """A quick look, which spares most objects the walk and most checks the download of the schema."""
    if isinstance(value, dict):
        return any(may_repeat_entries(child) for key, child in value.items() if key != "openAPIV3Schema")
    if not isinstance(value, list):
        return False
    entries = [entry for entry in value if isinstance(entry, dict)]
    keys = [(key, str(entry[key])) for entry in entries for key in _key_fields(entry)]
    return len(set(keys)) < len(keys) or any(map(may_repeat_entries, entries))


def server_path(path: KeyPath) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def _key_fields(entry: dict[str, Any]) -> list[str]:
    return ["mountPath"] if "mountPath" in entry else [key for key in KEY_FIELDS if key in entry]


def _entry_label(entry: Any, keys: tuple[str, ...]) -> str:
    if not keys:
        return f"={json.dumps(entry)}"
    if not isinstance(entry, dict) or entry.keys().isdisjoint(keys):
        return ""
    return ",".join(f"{key}={json.dumps(entry.get(key) or KEY_DEFAULTS.get(key))}" for key in sorted(keys))


def _fault(visit: Visit, schema: Schema) -> Violation | None:
    value, actual = visit.value, json_type(visit.value)
    if value is None:
        return None
    allowed: tuple[str, ...]
    if schema.is_quantity or schema.is_int_or_string:
        allowed = ("string", "integer", "number") if schema.is_quantity else ("string", "integer")
    else:
        allowed = ("number", "integer") if schema.type == "number" else (schema.type or actual,)
    if actual not in allowed:
        return wrong_type(visit.path, value, allowed[0])
    detail = _malformed(value, schema)
    return Violation("invalid", "", None, visit.path, detail=detail) if detail else None


def _malformed(value: Any, schema: Schema) -> str:
    encoding = schema.rules.get("format")
    if isinstance(value, str):
        if schema.is_quantity and not (value and QUANTITY.fullmatch(value.strip())):
            return QUANTITY_RULE
        if encoding == "byte" and not _is_base64(value):
            return "illegal base64 data"
        if encoding == "date-time" and not TIME.fullmatch(value):
            return "must be a time such as 2006-01-02T15:04:05Z"
    elif isinstance(value, int) and (bits := {"int32": 32, "int-or-string": 32, "int64": 64}.get(str(encoding))):
        return "" if -(2 ** (bits - 1)) <= value < 2 ** (bits - 1) else f"does not fit in {bits} bits"
    return ""


def _is_base64(text: str) -> bool:
    text = text.replace("\n", "").replace("\r", "")
    try:
        base64.b64decode(text.encode(), validate=True)
    except binascii.Error:
        return False
    return len(text) % 4 == 0
