"""What Helm and kubectl do to an object, and refuse, before the server sees it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from playground.cluster.schema import Schema, Visit, json_type
from playground.cluster.validation import schema_errors
from playground.cluster.violation import Violation
from playground.common.values import KeyPath, leaves
from playground.deployers.submission import Submission
from playground.manifests.kube_object import mapping

INVALID_DATA = 'error validating "": error validating data: '
GO_TYPES = {"boolean": "bool", "integer": "number"}


def malformed(data: Any, submission: Submission) -> list[Violation]:
    """What keeps a client from reading the object at all."""
    if not isinstance(data, dict):
        problem = f"{submission.client.build_error}{INVALID_DATA}invalid object to validate"
        return [Violation("malformed", problem, None, detail=f"expected an object, got {json_type(data)}")]
    if absent := [key for key in ("apiVersion", "kind") if not (isinstance(data.get(key), str) and data[key])]:
        details = [f"{key} isn't string type" if data.get(key) else f"{key} not set" for key in absent]
        problem = submission.client.build_error + INVALID_DATA + aggregate(details)
        return [Violation("malformed", problem, None, (absent[0],), detail=", ".join(details))]
    if data["kind"] == "List":  # one that has a list of items was taken apart
        problem = f"{submission.client.build_error}{INVALID_DATA}invalid object to validate"
        return [schema_errors.wrong_type(("items",), data.get("items"), "array", problem)]
    return list(_mistyped_metadata(data.get("metadata"), submission))


def not_finite(data: Any) -> list[Violation]:
    problem = "error converting YAML to JSON: json: unsupported value: "
    return [
        schema_errors.wrong_type(
            path, value, "string", problem + {"inf": "+Inf", "-inf": "-Inf"}.get(str(value), "NaN")
        )
        for path, value in leaves(data)
        if isinstance(value, float) and not math.isfinite(value)
    ]


def validate(schema: Schema, data: dict[str, Any], submission: Submission) -> list[Violation]:
    """The OpenAPI validation of clients. It is laxer than the server about types: any scalar passes for a string."""
    found = [fault for visit in schema.walk(data) for fault in _violations(visit, data["kind"])]
    message = submission.client.build_error + INVALID_DATA + aggregate([fault.message for fault in found])
    return [replace(fault, message=message) for fault in found]


def _violations(visit: Visit, kind: str) -> Iterator[Violation]:
    schema, value, path = visit.schema, visit.value, visit.path

    def at(place: KeyPath) -> str:
        return f"ValidationError({schema_errors.server_path((kind, *place))})"

    if value is None:
        if schema and schema.rules and path[-1] not in visit.parent.properties:
            problem = f'unknown object type "nil" in {schema_errors.server_path((kind, *path))}'
            in_list = f"{at(path[:-1])}: " if isinstance(path[-1], int) else ""
            yield schema_errors.wrong_type(path, value, schema.type or "string", in_list + problem)
    elif not schema:
        yield schema_errors.unknown_field(
            visit, f'{at(path[:-1])}: unknown field "{path[-1]}" in {visit.parent.name}', refused=True
        )
    elif mismatch := _mismatch(value, schema):
        problem = f"{at(path)}: invalid type for {schema.name}: {mismatch}"
        yield schema_errors.wrong_type(path, value, schema.type or "string", problem)
    elif isinstance(value, dict):
        for name in (name for name in schema.required if value.get(name) is None):
            problem = f'{at(path)}: missing required field "{name}" in {schema.name}'
            yield Violation("invalid", problem, None, (*path, name), detail="Required value")


def _mismatch(value: Any, schema: Schema) -> str:
    actual, expected = json_type(value), schema.rules.get("type")
    scalars = {"string": ("string", "integer", "number", "boolean"), "integer": ("integer", "number")}
    if not expected or actual in scalars.get("integer" if expected == "number" else str(expected), (expected,)):
        return ""
    return f'got "{actual}", expected "{expected}"'.replace('"object"', '"map"')


def aggregate(problems: list[str]) -> str:
    return problems[0] if len(problems) == 1 else f"[{', '.join(problems[:20])}]"


def _mistyped_metadata(metadata: Any, submission: Submission) -> Iterator[Violation]:
    fields: list[tuple[KeyPath, Any, str]] = [((), metadata, "object")]
    fields += [((key,), mapping(metadata).get(key), "string") for key in ("name", "generateName", "namespace")]
    for key in ("labels", "annotations"):
        entries = mapping(metadata).get(key)
        fields += [((key,), entries, "object"), *(((key, k), v, "string") for k, v in mapping(entries).items())]
    for path, value, expected in fields:
        if value is not None and (actual := json_type(value)) != expected:
            field = f"ObjectMeta.metadata.{path[0]}" if path else "metadataOnlyObject.metadata"
            go_type = "string" if expected == "string" else "map[string]string" if path else "v1.ObjectMeta"
            problem = (
                f"json: cannot unmarshal {GO_TYPES.get(actual, actual)} into Go struct field {field} of type {go_type}"
            )
            yield schema_errors.wrong_type(
                ("metadata", *path), value, expected, f'{submission.client.build_error}unable to decode "": {problem}'
            )
