"""A CRD for Widgets, its resources, and short ways to write a schema."""

import json
from dataclasses import replace

from tests.cluster.samples import HELM3, documents, manifest

TEXT, NUMBER = {"type": "string", "maxLength": 40}, {"type": "integer", "format": "int32"}
FIELDS = {
    "mode": {"type": "string", "default": "fast", "pattern": r"^(?i)[\w-.]+$"},
    "size": {"type": "integer", "minimum": 0, "exclusiveMinimum": True},
    "color": {"type": "string", "enum": ["red", "blue"]},
    "port": {"x-kubernetes-int-or-string": True},
    "note": {"type": "string", "nullable": True},
    "extra": {"type": "object", "x-kubernetes-preserve-unknown-fields": True},
    "ruled": {"type": "integer", "x-kubernetes-validations": [{"rule": "self > 1"}]},
    "parts": {
        "type": "array",
        "items": {"type": "object", "required": ["id"], "properties": {"id": {"type": "string"}}},
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["id"],
    },
}


def definition(fields=FIELDS, schema=None):
    top = {"spec": {"type": "object", "required": ["mode"], "properties": fields}}
    schema = schema or {"type": "object", "properties": top}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    names = {"kind": "Widget", "plural": "widgets"}
    spec = {"group": "example.com", "scope": "Namespaced", "names": names, "versions": [version]}
    body = f"spec: {json.dumps(spec)}"
    return manifest("CustomResourceDefinition", body, "apiextensions.k8s.io/v1", "name: widgets.example.com")


def widget(spec, api="example.com/v1", metadata="name: demo"):
    return manifest("Widget", f"spec: {{{spec}}}", api, metadata)


def shipping(submission=HELM3, fields=FIELDS):
    return replace(submission, crds=tuple(documents(definition(fields))))


def ruled(schema, *rules):
    return schema | {"x-kubernetes-validations": [{"rule": each} if isinstance(each, str) else each for each in rules]}


def record(**fields):
    return {"type": "object", "properties": fields}
