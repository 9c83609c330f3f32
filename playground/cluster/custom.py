"""A custom resource against its CRD. Storing the CRD would change other visitors' verdicts, so this is modelled."""

import itertools
import json
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from playground import limits
from playground.caches import Cache
from playground.cluster import faults
from playground.cluster.definitions import Definition
from playground.cluster.dryrun import gvk, server_side_failure
from playground.cluster.objection import Objection, Submission
from playground.cluster.objects import Subject, mapping, sequence
from playground.cluster.schema import Schema, json_type
from playground.values import KeyPath, dotted, value_at

if TYPE_CHECKING:
    from jsonschema_rs import Draft4Validator, ValidationError

CEL_SINCE, MOST_ERRORS = 25, 100
# Only these reach the validator, so no `$ref` or `$schema` can make it read a file or an address.
BOUNDS = {
    "maximum": "should be less than or equal to",
    "minimum": "should be greater than or equal to",
    "exclusiveMaximum": "should be less than",
    "exclusiveMinimum": "should be greater than",
    "multipleOf": "should be a multiple of",
    "maxLength": "may not be longer than",
    "minLength": "should have a length of at least",
    "maxItems": "should have a number of items of at most",
    "minItems": "should have a number of items of at least",
    "maxProperties": "should have a number of properties of at most",
    "minProperties": "should have a number of properties of at least",
    "pattern": "should match",
}
PLAIN_KEYWORDS = ("type", "enum", "required", *BOUNDS)
CHECKED_FORMATS = ("date", "date-time", "ipv4", "ipv6")
_validators: Cache["Draft4Validator | None"] = Cache(64)


def objections(subject: Subject, definition: Definition, submission: Submission, minor: int) -> list[Objection]:
    version, schema = definition.served[subject.api_version], definition.schema(subject.api_version)
    found = list(_deprecation(subject, definition))
    if schema:
        has_status = "status" in mapping(version["subresources"])
        data = {key: value for key, value in subject.data.items() if not (has_status and key == "status")}
        stored = _as_stored(schema, data, definition.prunes, itertools.count())
        found += _unknown_fields(subject, schema, submission) if definition.prunes else ()
        found += _invalid(subject, definition, schema, stored)
        found += _unchecked_rules(schema, stored) if minor >= CEL_SINCE else ()
    if submission.server_side and submission.by_helm:
        namespace = (subject.namespace or submission.namespace) if definition.namespaced else ""
        found = [
            replace(each, message=server_side_failure(subject, namespace, each.message))
            if each.outcome == "refused"
            else each
            for each in found
        ]
    return [replace(objection, modelled=True) for objection in found]


def _deprecation(subject: Subject, definition: Definition) -> Iterator[Objection]:
    version = definition.served[subject.api_version]
    if version.get("deprecated"):
        message = str(version.get("deprecationWarning") or f"{subject.api_version} {subject.kind} is deprecated")
        current = tuple(name for name, other in definition.served.items() if not other.get("deprecated"))
        yield Objection("deprecated", message, None, ("apiVersion",), "tolerated", message, alternatives=current)


def _unknown_fields(subject: Subject, schema: Schema, submission: Submission) -> Iterator[Objection]:
    for visit in faults.unknown_fields(schema, subject.data):
        field = faults.server_path(visit.path)
        message = f'unknown field "{field}"'
        if submission.server_side:
            name = f"{subject.namespace or submission.namespace}/{subject.name}; {gvk(subject)}"
            message = f"failed to create typed patch object ({name}): .{field}: field not declared in schema"
        yield faults.unknown_field(visit, message, refused=submission.server_side)


def _invalid(subject: Subject, definition: Definition, schema: Schema, stored: Any) -> list[Objection]:
    key = definition.subject.document.text, definition.subject.at, subject.api_version
    if not (validator := _validators.get(key, lambda: _compile(schema))):
        detail = "the schema of its CustomResourceDefinition could not be read"
        return [Objection("not-checked", f"{subject.kind} was not checked: {detail}", None, (), "tolerated", detail)]
    found = [_violation(error, schema) for error in itertools.islice(validator.iter_errors(stored), MOST_ERRORS)]
    found += faults.repeated_entries(schema, stored)
    start = f'{subject.kind}.{subject.group_kind[0]} "{subject.name}" is invalid: '
    return [
        replace(each, message=f"{start}{faults.server_path(each.field)}: {each.message or each.detail}")
        for each in found
    ]


def _violation(error: "ValidationError", schema: Schema) -> Objection:
    path: KeyPath = tuple(error.instance_path)
    keyword, value, facts = error.schema_path[-1], error.instance, error.kind.as_dict()
    field = faults.server_path(path)
    if keyword == "type":
        described, actual = schema.describe(path), json_type(value)
        expected = (described.type if described else "") or "string"
        problem = f'Invalid value: "{actual}": {field} in body must be of type {expected}: "{actual}"'
        return faults.wrong_type(path, value, expected, problem)
    if keyword == "required":
        return Objection("invalid", "", None, (*path, str(facts["property"])), detail="Required value")
    shown = json.dumps(json_type(value) if isinstance(value, dict | list) else value)
    if keyword == "enum":
        options = ", ".join(json.dumps(option) for option in sequence(facts["options"]))
        return Objection("invalid", "", None, path, detail=f"Unsupported value: {shown}: supported values: {options}")
    rule = (
        f"{BOUNDS[keyword]} {next(iter(facts.values()))!r}"
        if keyword in BOUNDS
        else f"is refused: {error.message[:300]}"
    )
    return Objection(
        "invalid", "", None, path, detail=f"Invalid value: {shown}: {field} in body {rule}".replace("\\\\", "\\")
    )


def _unchecked_rules(schema: Schema, stored: Any) -> Iterator[Objection]:
    ruled = [v.path for v in schema.walk(stored) if v.schema and _applies_on_create(v.schema)]
    if ruled:
        detail = f"the CEL rules on {', '.join(dotted(path) or 'the object' for path in ruled[:5])} were not checked"
        yield Objection("not-checked", f"x-kubernetes-validations: {detail}", None, ruled[0], "tolerated", detail)


def _applies_on_create(schema: Schema) -> bool:
    rules = map(mapping, sequence(schema.rules.get("x-kubernetes-validations")))
    return any("oldSelf" not in str(rule.get("rule")) or rule.get("optionalOldSelf") for rule in rules)


def _as_stored(schema: Schema, value: Any, prunes: bool, defaults_made: Iterator[int]) -> Any:
    """With unknown fields and unwanted nulls pruned, and defaults filled in, as the server does before validating."""
    if isinstance(value, list) and schema.type == "array" and (items := schema.child(0)):
        return [_as_stored(items, item, prunes, defaults_made) for item in value]
    if not (isinstance(value, dict) and schema.type == "object"):
        return value
    limits.YAML_ALIAS_NODES.enforce(next(defaults_made))  # defaults can nest as aliases do
    stored: dict[str, Any] = {}
    for key in {**value, **schema.properties}:
        if not (child := schema.child(key)):
            stored |= {} if prunes else {key: value[key]}
        elif value.get(key) is not None or (key in value and child.rules.get("nullable")):
            stored[key] = _as_stored(child, value[key], prunes, defaults_made)
        elif (default := value_at(child.rules, ("default",))) is not None and "default" in child.rules:
            stored[key] = _as_stored(child, default, prunes, defaults_made)
    return stored


def _compile(schema: Schema) -> "Draft4Validator | None":
    import jsonschema_rs  # slow to import, and most charts have no custom resource

    try:
        # As in Go, patterns run in linear time.
        return jsonschema_rs.Draft4Validator(_json_schema(schema.rules), pattern_options=jsonschema_rs.RegexOptions())
    except ValueError:
        return None


def _json_schema(source: Any) -> dict[str, Any]:
    rules = mapping(source)
    result = {key: rules[key] for key in PLAIN_KEYWORDS if rules.get(key) not in (None, [], "")}
    result |= {
        key: _json_schema(rules[key]) for key in ("items", "not", "additionalProperties") if mapping(rules.get(key))
    }
    result |= {
        key: list(map(_json_schema, rules[key])) for key in ("allOf", "anyOf", "oneOf") if sequence(rules.get(key))
    }
    result["properties"] = {name: _json_schema(child) for name, child in mapping(rules.get("properties")).items()}
    for key in {"enum", "required"} & result.keys():  # Kubernetes lets entries repeat, and draft 4 does not
        result[key] = list({json.dumps(entry): entry for entry in sequence(result[key])}.values())
    if rules.get("format") in CHECKED_FORMATS:
        result["format"] = rules["format"]
    if rules.get("x-kubernetes-int-or-string"):
        result = {key: rule for key, rule in result.items() if key != "anyOf"} | {"type": ["integer", "string"]}
    if rules.get("nullable") and "type" in result:
        result["type"] = [*(sequence(result["type"]) or [result["type"]]), "null"]
    return result
