"""Spares the server a CRD's schemas once it has accepted them. They are most of its work, and edits change the rest."""

import hashlib
from collections.abc import Callable, Hashable
from typing import Any

import msgspec

from playground.cluster.server.api import REQUEST_BYTES, Answer
from playground.common.caches import Cache
from playground.manifests.cluster_objects import CRD

DEFINITION = "apiextensions.k8s.io/v1", CRD
ANYTHING = {"schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}}
_accepted: Cache[bool] = Cache(4096)


def submit(definition: dict[str, Any], way: Hashable, send: Callable[[Any], Answer]) -> Answer:
    """`way` names the server and request that `send` stands for. Only the whole CRD's refusal is ever returned."""
    key = way, hashlib.sha256(msgspec.json.encode(definition.get("spec"))).digest()
    is_known = key in _accepted and len(msgspec.json.encode(definition)) < REQUEST_BYTES // 2
    for attempt in [_without_schemas(definition), definition] if is_known else [definition]:
        answer = send(attempt)
        if answer.accepted and not answer.names_unknown_field:
            _accepted.get(key, lambda: True)
            break
    return answer


def _without_schemas(definition: dict[str, Any]) -> dict[str, Any]:
    spec = definition["spec"]
    return definition | {"spec": spec | {"versions": [version | ANYTHING for version in spec["versions"]]}}
