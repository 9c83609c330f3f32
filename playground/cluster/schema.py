"""A place in an OpenAPI schema, the server's own or a CRD's, and a walk of an object beside it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from playground.common.values import KeyPath
from playground.manifests.kube_object import mapping, sequence

ENVELOPE = ("apiVersion", "kind", "metadata")
JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}


@dataclass(frozen=True)
class FieldSchema:
    type: str  # string, integer, number, boolean, array or object; empty where both a number and a string will do
    # Of the object or, for an array, of its items.
    properties: tuple[str, ...] = ()
    required: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Schema:
    rules: Mapping[str, Any]
    name: str = ""  # as kubectl prints it: io.k8s.api.apps.v1.DeploymentSpec.replicas
    definitions: Mapping[str, Any] | None = None  # only the server's own schema has references

    @property
    def is_quantity(self) -> bool:
        return self.name.endswith(".resource.Quantity")

    @property
    def is_int_or_string(self) -> bool:
        return self.rules.get("format") == "int-or-string" or bool(self.rules.get("x-kubernetes-int-or-string"))

    @property
    def type(self) -> str:
        return "" if self.is_quantity or self.is_int_or_string else str(self.rules.get("type", ""))

    @property
    def properties(self) -> dict[str, Any]:
        return mapping(self.rules.get("properties"))

    @property
    def required(self) -> tuple[str, ...]:
        return tuple(map(str, sequence(self.rules.get("required"))))

    @property
    def list_keys(self) -> tuple[str, ...] | None:
        """The fields that tell a list's entries apart: none in a set, and None where entries may repeat."""
        rules = self.rules
        if list_type := rules.get("x-kubernetes-list-type"):
            return None if list_type == "atomic" else tuple(map(str, sequence(rules.get("x-kubernetes-list-map-keys"))))
        if self.definitions and "merge" in rules.get("x-kubernetes-patch-strategy", ""):
            return tuple(filter(None, [rules.get("x-kubernetes-patch-merge-key")]))
        return None

    def child(self, step: str | int) -> "Schema | None":
        """None for a field that is not declared. A schema with no rules allows anything."""
        if isinstance(step, int):
            return self._resolved(self.rules.get("items"), self.name)
        if self.rules.get("x-kubernetes-embedded-resource") and step in ENVELOPE:
            return Schema({})
        if step in self.properties:
            return self._resolved(self.properties[step], f"{self.name}.{step}")
        if others := self.rules.get("additionalProperties"):
            return self._resolved(others, self.name)
        free_form = self.rules.get("x-kubernetes-preserve-unknown-fields") or (self.definitions and not self.properties)
        return Schema({}) if free_form or not self.rules else None

    def describe(self, path: KeyPath) -> FieldSchema | None:
        if path:
            child = self.child(path[0]) if self.type == ("array" if isinstance(path[0], int) else "object") else None
            return child.describe(path[1:]) if child else None
        if not (self.type or self.is_quantity or self.is_int_or_string):
            return None
        shape = (self.child(0) if self.type == "array" else None) or self
        return FieldSchema(self.type, tuple(shape.properties), shape.required)

    def walk(self, value: Any, path: KeyPath = (), parent: "Schema | None" = None) -> Iterator["Visit"]:
        """Stops at a field that is unknown, free-form or of the wrong shape."""
        yield Visit(path, value, self, parent or self)
        if isinstance(value, dict | list) and self.type == JSON_TYPES[type(value)]:
            for step, item in value.items() if isinstance(value, dict) else enumerate(value):
                if child := self.child(step):
                    yield from child.walk(item, (*path, step), self)
                else:
                    yield Visit((*path, step), item, None, self)

    def _resolved(self, rules: Any, name: str) -> "Schema":
        rules = mapping(rules)
        if self.definitions and "$ref" in rules:
            name = rules["$ref"].rpartition("/")[2]
            rules = self.definitions[name]
            if self.name.endswith("JSONSchemaProps") and "JSONSchemaPropsOr" in name:
                rules = {}
            elif "properties" in rules and "type" not in rules:
                rules = rules | {"type": "object"}
        return Schema(rules, name, self.definitions)


@dataclass(frozen=True, slots=True)
class Visit:
    path: KeyPath
    value: Any
    schema: Schema | None  # None for an unknown field
    parent: Schema


def json_type(value: Any) -> str:
    return JSON_TYPES.get(type(value), "null")
