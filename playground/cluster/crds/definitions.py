"""CustomResourceDefinitions, wherever they come from."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from playground.cluster.schema import Schema
from playground.cluster.server.catalog import Resource
from playground.common.values import value_at
from playground.manifests.cluster_objects import CRD
from playground.manifests.document import Document
from playground.manifests.kube_object import GroupKind, KubeObject, mapping, objects_in, sequence, text_at


@dataclass(frozen=True)
class Definition:
    obj: KubeObject
    origin: Literal["chart", "cluster", "installed", "add-on"] = "chart"

    @property
    def spec(self) -> dict[str, Any]:
        return mapping(self.obj.data.get("spec"))

    @property
    def group_kind(self) -> GroupKind:
        return text_at(self.spec, "group"), text_at(self.spec, "names", "kind")

    @property
    def namespaced(self) -> bool:
        return self.spec.get("scope") != "Cluster"

    @property
    def served(self) -> dict[str, dict[str, Any]]:
        """By apiVersion. The v1beta1 form may name a single version, and keep the schema beside it."""
        versions = sequence(self.spec.get("versions")) or [{"name": self.spec.get("version"), "served": True}]
        shared = {"schema": self.spec.get("validation"), "subresources": self.spec.get("subresources")}
        served = [shared | version for version in map(mapping, versions) if version.get("served")]
        return {f"{self.group_kind[0]}/{version.get('name')}": version for version in served}

    def resource(self, api_version: str) -> Resource:
        return Resource(api_version, text_at(self.spec, "names", "plural"), self.namespaced)

    def schema(self, api_version: str) -> Schema | None:
        rules = mapping(value_at(self.served.get(api_version), ("schema", "openAPIV3Schema")))
        group, kind = self.group_kind
        name = ".".join([*reversed(group.split(".")), api_version.rpartition("/")[2], kind])
        return Schema({"type": "object", **rules, "x-kubernetes-embedded-resource": True}, name) if rules else None

    def published(self, api_version: str) -> Schema | None:
        """The schema as clients get it from the server, in OpenAPI 2."""
        schema = self.schema(api_version)
        return schema and Schema(_in_openapi_2(schema.rules), schema.name)

    @property
    def prunes(self) -> bool:
        return not self.spec.get("preserveUnknownFields", self.obj.api_version.endswith("v1beta1"))


def _in_openapi_2(source: Any) -> dict[str, Any]:
    """What that version cannot express is left open."""
    rules = mapping(source)
    if any(
        rules.get(key) for key in ("nullable", "x-kubernetes-preserve-unknown-fields", "x-kubernetes-int-or-string")
    ):
        return {}
    schema = Schema(rules)
    return {
        **rules,
        **{key: _in_openapi_2(rules[key]) or True for key in ("items", "additionalProperties") if key in rules},
        "properties": {name: _in_openapi_2(child) for name, child in schema.properties.items()},
        "required": [name for name in schema.required if not mapping(schema.properties.get(name)).get("nullable")],
    }


def definitions_of(objects: Iterable[KubeObject]) -> dict[GroupKind, Definition]:
    definitions = [Definition(obj) for obj in objects if obj.kind == CRD]
    return {definition.group_kind: definition for definition in definitions if all(definition.group_kind)}


def definitions_in(documents: Iterable[Document]) -> dict[GroupKind, Definition]:
    return definitions_of(objects_in(document for document in documents if not document.error))


def crd_api_versions(crds: Iterable[Document]) -> tuple[str, ...]:
    """What installing these adds to `.Capabilities.APIVersions`."""
    names = []
    for definition in definitions_in(crds).values():
        for api_version, version in definition.served.items():
            names += [api_version, f"{api_version}/{definition.group_kind[1]}"]
            names += [f"{api_version}/Scale"] if "scale" in mapping(version["subresources"]) else []
    return tuple(dict.fromkeys(names))
