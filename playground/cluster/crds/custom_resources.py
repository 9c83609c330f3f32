"""A custom resource against its CRD. Storing the CRD would change other visitors' verdicts, so most is modelled."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from playground.cluster.crds import cel
from playground.cluster.crds.constraints import violations
from playground.cluster.crds.definitions import Definition
from playground.cluster.schema import Schema
from playground.cluster.server.api import Api
from playground.cluster.validation import schema_errors
from playground.cluster.validation.clientside import aggregate
from playground.cluster.violation import Violation
from playground.common import limits
from playground.deployers.submission import Submission
from playground.manifests.kube_object import KubeObject, mapping


def judge(api: Api, obj: KubeObject, definition: Definition, submission: Submission) -> list[Violation]:
    version, schema = definition.served[obj.api_version], definition.schema(obj.api_version)
    modelled, real = list(_deprecation(obj, definition)), []
    if schema:
        has_status = "status" in mapping(version["subresources"])
        data = {key: value for key, value in obj.data.items() if not (has_status and key == "status")}
        stored = Storage(definition.prunes, submission.server_side).stored(schema, data)
        modelled += _unknown_fields(obj, schema, submission) if definition.prunes else ()
        if invalid := _invalid(obj, definition, schema, stored):
            modelled += invalid
        elif definition.prunes:  # only such a schema may have a default, or a rule
            real = _against_validations(api, obj, schema, stored)
    found = [*(replace(violation, modelled=True) for violation in modelled), *real]
    if submission.server_side:
        namespace = (obj.namespace or submission.namespace) if definition.namespaced else ""
        found = [
            replace(each, message=submission.client.apply_error(obj, namespace, each.message))
            if each.outcome == "refused"
            else each
            for each in found
        ]
    return found


def _deprecation(obj: KubeObject, definition: Definition) -> Iterator[Violation]:
    version = definition.served[obj.api_version]
    if version.get("deprecated"):
        message = str(version.get("deprecationWarning") or f"{obj.api_version} {obj.kind} is deprecated")
        current = tuple(name for name, other in definition.served.items() if not other.get("deprecated"))
        yield Violation("deprecated", message, None, ("apiVersion",), "tolerated", message, alternatives=current)


def _unknown_fields(obj: KubeObject, schema: Schema, submission: Submission) -> Iterator[Violation]:
    for visit in schema_errors.unknown_fields(schema, obj.data):
        path = schema_errors.server_path(visit.path)
        message = f'unknown field "{path}"'
        if submission.server_side:
            name = f"{obj.namespace or submission.namespace}/{obj.name}; {obj.gvk}"
            message = f"failed to create typed patch object ({name}): .{path}: field not declared in schema"
        yield schema_errors.unknown_field(visit, message, refused=submission.server_side)


def _invalid(obj: KubeObject, definition: Definition, schema: Schema, stored: Any) -> list[Violation]:
    found = violations(schema, stored, (definition.obj.document.digest, definition.obj.at, obj.api_version))
    if found is None:
        return [_not_checked(obj, "the schema of its CustomResourceDefinition could not be read")]
    found += (replace(repeat, message="") for repeat in schema_errors.repeated_entries(schema, stored))
    causes = [f"{schema_errors.server_path(each.field)}: {each.message or each.detail}" for each in found]
    return _with_one_message(obj, found, causes)


def _against_validations(api: Api, obj: KubeObject, schema: Schema, stored: Any) -> list[Violation]:
    found = cel.refusals(api, schema, stored)
    if found is None:
        return [_not_checked(obj, "the server refuses the validation rules of its CustomResourceDefinition")]
    return _with_one_message(obj, found, [each.message for each in found])


def _with_one_message(obj: KubeObject, found: list[Violation], causes: list[str]) -> list[Violation]:
    message = f'{obj.kind}.{obj.group_kind[0]} "{obj.name}" is invalid: {aggregate(causes)}'
    return [replace(each, message=message) for each in found]


def _not_checked(obj: KubeObject, detail: str) -> Violation:
    return Violation("not-checked", f"{obj.kind} was not checked: {detail}", None, (), "tolerated", detail)


@dataclass(frozen=True)
class Storage:
    """Prunes unknown fields and unwanted nulls, and fills in defaults, as the server does before it validates."""

    prunes: bool
    keeps_nulls: bool  # server-side apply does
    objects_made: Iterator[int] = field(default_factory=itertools.count)

    def stored(self, schema: Schema, value: Any) -> Any:
        limits.YAML_ALIAS_NODES.enforce(next(self.objects_made))  # defaults can nest as aliases do
        if isinstance(value, list) and schema.type == "array" and (items := schema.child(0)):
            return [self.stored(items, item) for item in value]
        if isinstance(value, dict) and schema.type == "object":
            return dict(self._entries(schema, value))
        return value

    def _entries(self, schema: Schema, value: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        for key in {**value, **schema.properties}:
            if not (child := schema.child(key)):
                yield from () if self.prunes else [(key, value[key])]
            elif value.get(key) is not None or (key in value and child.rules.get("nullable")):
                yield key, self.stored(child, value[key])
            elif child.rules.get("default") is not None:
                yield key, self.stored(child, child.rules["default"])
            elif key in value and self.keeps_nulls:
                yield key, None
