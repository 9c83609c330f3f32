"""What one API server serves: its kinds, from discovery, and their schemas, from OpenAPI."""

import functools
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import msgspec

from playground.cluster.schema import Schema
from playground.cluster.server.api import Api
from playground.manifests.kube_object import KubeObject, group_of
from playground.tools.programs import minor_of

# From this minor version the server reports unknown fields, and clients stop looking for them.
SERVER_VALIDATES_FIELDS = 25


@dataclass(frozen=True)
class Resource:
    api_version: str
    plural: str
    namespaced: bool

    @property
    def qualified(self) -> str:
        return f"{self.plural}.{group_of(self.api_version)}".rstrip(".")

    def path(self, namespace: str, name: str = "") -> str:
        scope = f"/namespaces/{quote(namespace, safe='')}" if self.namespaced else ""
        return f"{_root(self.api_version)}{scope}/{self.plural}/{quote(name, safe='')}".rstrip("/")


class OpenApi(msgspec.Struct):
    definitions: dict[str, Any]


class Catalog:
    def __init__(self, api: Api) -> None:
        self.api, self.minor = api, minor_of(api.version)
        groups = api.get("/apis").body["groups"]
        self.group_versions = ["v1", *(version["groupVersion"] for group in groups for version in group["versions"])]
        listed = [
            (served, entry) for served in self.group_versions for entry in api.get(_root(served)).body["resources"]
        ]
        kinds = dict.fromkeys(f"{served}/{entry['kind']}" for served, entry in listed)
        self.api_versions = (*self.group_versions, *kinds)
        self.resources = {
            (served, entry["kind"]): Resource(served, entry["name"], entry["namespaced"])
            for served, entry in listed
            if "/" not in entry["name"]
        }

    @functools.cached_property
    def scopes(self) -> dict[tuple[str, str], bool]:
        """Whether each kind, by its group and name, is namespaced."""
        return {(group_of(served), kind): each.namespaced for (served, kind), each in self.resources.items()}

    @property
    def validates_fields(self) -> bool:
        return self.minor >= SERVER_VALIDATES_FIELDS

    def resource(self, obj: KubeObject) -> Resource | None:
        return self.resources.get((obj.api_version, obj.kind))

    def serving(self, kind: str) -> tuple[str, ...]:
        """The apiVersions that have this kind, stable ones first."""
        served = [api_version for api_version, name in self.resources if name == kind]
        return tuple(sorted(served, key=lambda api_version: not re.search(r"\bv\d+$", api_version)))

    def schema(self, obj: KubeObject) -> Schema | None:
        return self._schemas.get((obj.api_version, obj.kind))

    @functools.cached_property
    def _schemas(self) -> dict[tuple[str, str], Schema]:
        definitions = msgspec.json.decode(self.api.get("/openapi/v2").content, type=OpenApi).definitions
        return {
            (f"{served['group']}/{served['version']}".lstrip("/"), served["kind"]): Schema(rules, name, definitions)
            for name, rules in definitions.items()
            for served in rules.get("x-kubernetes-group-version-kind", ())
        }


def _root(api_version: str) -> str:
    return "/api/v1" if api_version == "v1" else f"/apis/{api_version}"
