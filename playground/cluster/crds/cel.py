"""A CRD's CEL rules and string formats, judged by the real server with nothing stored.

Before it accepts a CRD, the server holds each `default` to the schema around it. So the resource is sent as the default
of a stand-in CRD, in a dry run.
"""

import re
from dataclasses import dataclass
from typing import Any

from playground.cluster.crds.constraints import CHECKED_FORMATS, MOST_ERRORS
from playground.cluster.schema import Schema
from playground.cluster.server.api import Api
from playground.cluster.validation.locate import locate
from playground.cluster.violation import Violation
from playground.common.values import value_at
from playground.manifests.cluster_objects import CRD
from playground.manifests.kube_object import mapping, sequence

RULES = "x-kubernetes-validations"
DRY_RUN = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All"
IN_DEFAULT = re.compile(r"spec\.validation\.openAPIV3Schema\.default\b\.?(.*)", re.DOTALL)
# A failed rule quotes the field's type where other refusals quote its value.
TYPE_AS_VALUE = re.compile(r'(?<=^Invalid value): "(?:object|array|string|integer|number|boolean|)"')
# What decides a field's CEL type, or the cost that the server estimates for a rule.
TYPING_KEYWORDS = (
    *("type", "nullable", "enum", "required", "maxLength", "maxItems", "maxProperties"),
    *(f"x-kubernetes-{name}" for name in ("int-or-string", "preserve-unknown-fields", "embedded-resource")),
    *(f"x-kubernetes-{name}" for name in ("list-type", "list-map-keys", "map-type")),
)
OLD_SELF = re.compile(r"""\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?<![\w.])(oldSelf)\b""")


def refusals(api: Api, schema: Schema, stored: dict[str, Any]) -> list[Violation] | None:
    """Each message names its field. None if the server refuses the rules themselves."""
    # A rule sees no other metadata, and the rest is judged apart.
    metadata = {key: name for key, name in mapping(stored.get("metadata")).items() if key in ("name", "generateName")}
    resource, narrowing = stored | {"metadata": metadata}, _Narrowing()
    narrowed = narrowing.schema(schema, [resource], "")
    if not narrowing.needs_server:
        return []
    answer = api.verdict(api.send("POST", DRY_RUN, _stand_in(narrowed | {"default": resource})))
    if answer.accepted:
        return []
    own = sorted((inner[1], words) for field, words in answer.causes if (inner := IN_DEFAULT.match(field)))
    if not own or any(": rule compile error: " in words for _, words in own):
        return None
    return [_refusal(stored, field, words) for field, words in own[:MOST_ERRORS]]


def uses_old_value(rule: Any) -> bool:
    return any(OLD_SELF.findall(str(mapping(rule).get("rule"))))


def _refusal(stored: dict[str, Any], field: str, words: str) -> Violation:
    detail = TYPE_AS_VALUE.sub("", words)
    path = locate(stored, field, detail)
    joint = isinstance(value_at(stored, path), dict | list)
    return Violation("invalid", f"{field or '<nil>'}: {words}", None, path, detail=detail, joint=joint)


@dataclass
class _Narrowing:
    """Leaves out what a resource does not set and no rule names: a whole schema can take the server 100 ms."""

    needs_server: bool = False

    def schema(self, source: Schema, values: list[Any], rules_above: str) -> dict[str, Any]:
        given = source.rules
        result = {key: given[key] for key in TYPING_KEYWORDS if key in given}
        if not isinstance(given.get("default"), dict | list | None):
            result["default"] = given["default"]  # a list's key needs one, or to be required
        if source.type == "string" and "format" in given:
            result["format"] = given["format"]
            self.needs_server |= bool(values) and given["format"] not in CHECKED_FORMATS
        if values and (rules := _on_create(given)):
            result[RULES], self.needs_server = rules, True
            rules_above += str(rules)

        def narrowed(child: Any, own: list[Any]) -> dict[str, Any]:
            return self.schema(Schema(mapping(child)), [value for value in own if value is not None], rules_above)

        entries: dict[str, list[Any]] = {}
        for key, value in (entry for each in values for entry in mapping(each).items()):
            entries.setdefault(key, []).append(value)
        if "items" in given:
            result["items"] = narrowed(given["items"], [item for each in values for item in sequence(each)])
        if others := given.get("additionalProperties"):
            held = [value for own in entries.values() for value in own]
            result["additionalProperties"] = others is True or narrowed(others, held)
        keys = {*entries, *source.required}
        result["properties"] = {
            name: narrowed(child, entries.get(name, []))
            for name, child in source.properties.items()
            if name in keys or "default" in mapping(child) or _may_name(rules_above, name)
        }
        return result


def _on_create(schema_rules: Any) -> list[dict[str, Any]]:
    """A default is judged as its own old value, where a new resource has none."""
    rules = []
    for rule in map(mapping, sequence(schema_rules.get(RULES))):
        if not uses_old_value(rule):
            rules.append(rule)
        elif rule.get("optionalOldSelf"):
            text = str(rule["rule"])
            message = rule.get("message") or f"failed rule: {' '.join(text.split())}"
            rules.append(rule | {"rule": f"[optional.none()].all(oldSelf, {text}\n)", "message": message})
    return rules


def _may_name(rules: str, name: str) -> bool:
    """A rule spells `max-age` as `max__dash__age`."""
    return bool(rules) and all(part in rules for part in re.findall(r"[^\W_]+", name))


def _stand_in(schema: dict[str, Any]) -> dict[str, Any]:
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    names = {"kind": "StandIn", "plural": "standins"}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": CRD,
        "metadata": {"name": "standins.playground.invalid"},
        "spec": {"group": "playground.invalid", "scope": "Namespaced", "names": names, "versions": [version]},
    }
