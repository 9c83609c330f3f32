"""A CRD's OpenAPI schema as a JSON Schema validator, whose errors are worded as the API server's."""

import itertools
import json
import re
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from playground.cluster.schema import Schema, json_type
from playground.cluster.validation import schema_errors
from playground.cluster.violation import Violation
from playground.common.caches import Cache
from playground.common.values import KeyPath
from playground.manifests.kube_object import mapping, sequence

if TYPE_CHECKING:
    from jsonschema_rs import Draft202012Validator, ValidationError

MOST_ERRORS = 100
BOUNDS = {
    "maximum": "should be less than or equal to {}",
    "minimum": "should be greater than or equal to {}",
    "exclusiveMaximum": "should be less than {}",
    "exclusiveMinimum": "should be greater than {}",
    "multipleOf": "should be a multiple of {}",
    "maxLength": "should be at most {} chars long",
    "minLength": "should be at least {} chars long",
    "maxItems": "should have at most {} items",
    "minItems": "should have at least {} items",
    "maxProperties": "should have at most {} properties",
    "minProperties": "should have at least {} properties",
    "pattern": "should match '{}'",
}
# Only keywords that are named here reach the validator, so no `$ref` can make it read a file or an address.
PLAIN_KEYWORDS = ("type", "enum", *(keyword for keyword in BOUNDS if not keyword.startswith("exclusive")))
ONE_SCHEMA, MANY_SCHEMAS = ("items", "not", "additionalProperties"), ("allOf", "anyOf", "oneOf")
CHECKED_FORMATS = ("date", "date-time", "ipv4", "ipv6")
DASH_AFTER_CLASS = re.compile(r"(\\[wds])-")  # in brackets, Go reads it as a dash and Rust as a broken range
_validators: Cache["Draft202012Validator | None"] = Cache(64)


def violations(schema: Schema, data: Any, schema_key: Hashable) -> list[Violation] | None:
    """None if the schema cannot be compiled."""
    if not (validator := _validators.get(schema_key, lambda: _compile(schema))):
        return None
    errors = itertools.islice(validator.iter_errors(data), MOST_ERRORS)
    return [_violation(error, schema) for error in errors]


def _violation(error: "ValidationError", schema: Schema) -> Violation:
    path: KeyPath = tuple(error.instance_path)
    keyword, value, facts = str(error.schema_path[-1]), error.instance, error.kind.as_dict()
    field, actual = schema_errors.server_path(path), json_type(value)
    if keyword == "type":
        expected = described.type if (described := schema.describe(path)) else ""
        problem = (
            f'Invalid value: "{actual}": {field} in body must be of type {expected or "integer,string"}: "{actual}"'
        )
        return schema_errors.wrong_type(path, value, expected or "string", problem)
    if keyword == "required":
        return Violation("invalid", "", None, (*path, str(facts["property"])), detail="Required value")
    shown = json.dumps(actual if isinstance(value, dict | list) else value)
    if keyword == "enum":
        options = ", ".join(map(json.dumps, sequence(facts["options"])))
        return Violation("invalid", "", None, path, detail=f"Unsupported value: {shown}: supported values: {options}")
    rule = BOUNDS[keyword].format(*facts.values()) if keyword in BOUNDS else f"is refused: {error.message[:300]}"
    return Violation("invalid", "", None, path, detail=f"Invalid value: {shown}: {field} in body {rule}")


def _compile(schema: Schema) -> "Draft202012Validator | None":
    import jsonschema_rs  # slow to import, and most charts have no custom resource

    linear_time = jsonschema_rs.RegexOptions()  # as in Go
    try:
        return jsonschema_rs.Draft202012Validator(
            _json_schema(schema.rules), validate_formats=True, pattern_options=linear_time
        )
    except ValueError:
        return None


def _json_schema(source: Any) -> dict[str, Any]:
    rules = mapping(source)
    result = {key: rules[key] for key in PLAIN_KEYWORDS if rules.get(key) not in (None, [], "")}
    result |= {key: _json_schema(rules[key]) for key in ONE_SCHEMA if mapping(rules.get(key))}
    result |= {key: list(map(_json_schema, rules[key])) for key in MANY_SCHEMAS if sequence(rules.get(key))}
    result["properties"] = {name: _json_schema(child) for name, child in mapping(rules.get("properties")).items()}
    result["required"] = list(dict.fromkeys(Schema(rules).required))
    for bound in ("minimum", "maximum"):
        if rules.get(f"exclusive{bound.title()}") and bound in result:
            result[f"exclusive{bound.title()}"] = result.pop(bound)
    if "pattern" in result:
        result["pattern"] = DASH_AFTER_CLASS.sub(r"\1\\-", str(result["pattern"]))
    if rules.get("format") in CHECKED_FORMATS:
        result["format"] = rules["format"]
    if rules.get("x-kubernetes-int-or-string"):
        result = {key: rule for key, rule in result.items() if key != "anyOf"} | {"type": ["integer", "string"]}
    if rules.get("nullable") and "type" in result:
        result["type"] = [*(sequence(result["type"]) or [result["type"]]), "null"]
    return result
