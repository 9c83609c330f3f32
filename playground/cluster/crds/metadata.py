"""The metadata of a custom resource, and of the objects embedded in it, judged by the real server.

A Lease stands in: it has no required field, and its metadata obeys the same rules. The core kinds are stricter.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from playground.cluster.crds.definitions import Definition
from playground.cluster.server.catalog import Catalog
from playground.cluster.validation.dryrun import DryRun, nameless
from playground.cluster.validation.schema_errors import server_path
from playground.cluster.violation import Violation
from playground.common.values import KeyPath
from playground.deployers.submission import Submission
from playground.manifests.kube_object import KubeObject, object_of, text_at

GROUP, VERSION, KIND = "coordination.k8s.io", "v1", "Lease"
EXCERPT = ", error found in #"  # after which an older server quotes the stand-in's bytes
KIND_NAME = re.compile(r"[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?", re.IGNORECASE)
NOT_A_PATH_SEGMENT = re.compile(r"[/%]|^\.\.?$")


def judge(catalog: Catalog, obj: KubeObject, submission: Submission, definition: Definition | None) -> list[Violation]:
    if refusal := nameless(obj, submission):
        return refusal
    unread = ["namespace"] if definition and not definition.namespaced else []
    unread += ["creationTimestamp", "deletionTimestamp"] if submission.server_side else []
    metadata = _without(obj.data.get("metadata"), str, *unread)
    found = _stand_in(catalog, obj, _without(metadata, int, "generation"), submission)
    schema = definition and definition.schema(obj.api_version)
    for visit in schema.walk(obj.data) if schema else ():
        is_embedded = visit.path and visit.schema and visit.schema.rules.get("x-kubernetes-embedded-resource")
        if is_embedded and isinstance(visit.value, dict):
            found += _embedded(catalog, obj, visit.path, visit.value, submission)
    return found


def _embedded(
    catalog: Catalog, obj: KubeObject, path: KeyPath, data: dict[str, Any], submission: Submission
) -> Iterator[Violation]:
    """It needs a type but no name, and any name that fits in a URL will do."""
    for field, detail in _embedded_faults(data):
        message = f'{obj.kind}.{obj.group_kind[0]} "{obj.name}" is invalid: {server_path((*path, *field))}: {detail}'
        yield Violation("invalid", message, None, (*path, *field), detail=detail, modelled=True)
    metadata = _without(data.get("metadata"), str, "name", "generateName", "resourceVersion", "uid")
    if not metadata:
        return
    named = {"name": "embedded"} | metadata if isinstance(metadata, dict) else metadata
    for each in _stand_in(catalog, obj, named, submission):
        message = re.sub(r"(?<!\w)(?<!\w\.)metadata\b", lambda _: server_path((*path, "metadata")), each.message)
        others = tuple((*path, *other) for other in each.others)
        message = re.sub(r'(?<=[/"])embedded\b', lambda _: obj.name, message)
        yield replace(each, message=message, field=(*path, *each.field), others=others, modelled=True)


def _embedded_faults(data: dict[str, Any]) -> Iterator[tuple[KeyPath, str]]:
    for key in ("apiVersion", "kind"):
        if not text_at(data, key):
            yield (key,), "Invalid value: must be a string" if data.get(key) else "Required value: must not be empty"
    if (api_version := text_at(data, "apiVersion")).count("/") > 1:
        yield ("apiVersion",), f'Invalid value: "{api_version}": unexpected GroupVersion string: {api_version}'
    if (kind := text_at(data, "kind")) and not KIND_NAME.fullmatch(kind):
        yield ("kind",), f'Invalid value: "{kind}": may have mixed case, but should otherwise match a DNS-1035 label'
    for key in ("name", "generateName"):
        if NOT_A_PATH_SEGMENT.search(name := text_at(data, "metadata", key)):
            yield ("metadata", key), f"Invalid value: \"{name}\": may not be '.' or '..', nor contain '/' or '%'"


def _without(metadata: Any, kind: type, *keys: str) -> Any:
    """The server overwrites or ignores these fields, as long as they are of the right type."""
    if not isinstance(metadata, dict):
        return metadata
    return {key: value for key, value in metadata.items() if not (key in keys and type(value) is kind)}


def _stand_in(catalog: Catalog, obj: KubeObject, metadata: Any, submission: Submission) -> list[Violation]:
    lease = object_of(obj.document, obj.at, {"apiVersion": f"{GROUP}/{VERSION}", "kind": KIND, "metadata": metadata})
    names = {
        lease.gvk: obj.gvk,
        f"{VERSION}.{KIND}.": f"{obj.kind}.",
        f'{KIND}.{GROUP} "': f'{obj.kind}.{obj.group_kind[0]} "',
        f'{KIND} in version "{VERSION}" cannot be handled as a {KIND}': (
            f'{obj.kind} in version "{obj.api_version.rpartition("/")[2]}" cannot be handled as a {obj.kind}'
        ),
    }
    pattern = re.compile("|".join(map(re.escape, names)))
    return [
        replace(each, message=pattern.sub(lambda match: names[match[0]], each.message.partition(EXCERPT)[0]))
        for each in DryRun(catalog, catalog.resources[lease.api_version, KIND], lease, submission).violations()
    ]
