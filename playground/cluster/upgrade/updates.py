"""What the server refuses to change in an object that exists.

Only here is anything stored: one object at a time, under a random namespace or name, and of a kind that has no
effect on other requests.
"""

import contextlib
import re
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from playground.cluster.contents import Contents
from playground.cluster.crds.definitions import definitions_in
from playground.cluster.server.api import MERGE_PATCH, Answer
from playground.cluster.server.catalog import Catalog, Resource
from playground.cluster.upgrade import unchecked_upgrades
from playground.cluster.upgrade.patches import merge_patch
from playground.cluster.validation import services
from playground.cluster.validation.dryrun import NOT_A_PATH_SEGMENT
from playground.cluster.validation.install import placed
from playground.cluster.validation.locate import locate
from playground.cluster.violation import Violation, bytes_of
from playground.common import limits
from playground.common.caches import Cache
from playground.common.values import KeyPath, value_at, with_value
from playground.deployers.submission import Submission
from playground.manifests.document import Document
from playground.manifests.kube_object import KubeObject, mapping, objects_in, text_at

STORABLE = frozenset(
    {"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "Pod", "PodDisruptionBudget"}
    | {"ConfigMap", "Secret", "PersistentVolumeClaim", "PersistentVolume", "RoleBinding", "ClusterRoleBinding"}
    | {"StorageClass", "PriorityClass", "IngressClass", "RuntimeClass", "CSIDriver"}
)
# The fields that may change, where the server blames the whole of `spec`.
ALLOWED_CHANGES = re.compile(r"'(\w+)'|`spec\.(\w+)|except (\w+)")
_verdicts: Cache[list[Violation]] = Cache(8 * limits.MIB, weigh=bytes_of)


def judge(
    catalog: Catalog,
    old: Sequence[Document],
    new: Sequence[Document],
    submission: Submission,
    old_crds: Sequence[Document],
    contents: Contents,
) -> list[Violation]:
    existing = _released(old, submission)
    definitions = dict(contents.definitions) | definitions_in([*new, *submission.crds])
    found = list(unchecked_upgrades.shipped_definitions(old_crds, submission))
    for identity, after in _released(new, submission).items():
        if (before := existing.get(identity)) and before.data != after.data:
            found += placed(_changes(catalog, before, after, submission), after)
            found += placed(unchecked_upgrades.change(before, after, definitions.get(after.group_kind)), after)
    return found


def _released(documents: Sequence[Document], submission: Submission) -> dict[tuple[str, ...], KubeObject]:
    return {
        (*obj.group_kind, obj.namespace or submission.namespace, obj.name): obj
        for obj in objects_in(documents)
        if obj.name and submission.client.moment(obj, submission) == "release"
    }


def _changes(catalog: Catalog, before: KubeObject, after: KubeObject, submission: Submission) -> list[Violation]:
    if after.group_kind == services.SERVICE:
        changes = services.frozen_address(before, after)
        return [replace(each, message=_worded(each.message, after, True, submission)) for each in changes]
    if after.kind not in STORABLE or not catalog.resource(after):
        return []
    way = catalog.api.version, replace(submission, crds=(), release="")
    key = way, before.document.digest, before.at, after.document.digest, after.at
    return _verdicts.get(key, lambda: _refused(catalog, before, after, submission))


def _refused(catalog: Catalog, before: KubeObject, after: KubeObject, submission: Submission) -> list[Violation]:
    resource, alias = catalog.resources[after.api_version, after.kind], f"upgrade-{secrets.token_hex(12)}"
    name = after.name if resource.namespaced and not NOT_A_PATH_SEGMENT.search(after.name) else alias
    old, new = (_isolated(submission.client.as_sent(each, submission), after, name) for each in (before, after))
    invalid_anyway = _causes(catalog, catalog.api.send("POST", f"{resource.path(alias)}?dryRun=All", new))
    with _stored(catalog, resource, alias, old) as creation:
        if not creation.accepted:
            detail = f"the old {after.kind} is itself refused, so the change could not be tried"
            return [
                Violation("not-checked", creation.message.replace(alias, after.name), None, (), "tolerated", detail)
            ]
        if after.kind == "PersistentVolumeClaim":
            _bind(catalog, resource.path(alias, name), old)
        patch = merge_patch(old, new)
        if not submission.server_side and text_at(patch, "spec", "strategy", "type") == "Recreate":
            patch = with_value(patch, ("spec", "strategy", "rollingUpdate"), None)  # as a strategic merge patch does
        answer = catalog.api.send("PATCH", f"{resource.path(alias, name)}?dryRun=All", patch, MERGE_PATCH)
    message = _worded(answer.message.replace(alias, after.name), after, resource.namespaced, submission)
    causes = [
        cause
        for cause in _causes(catalog, answer)
        if cause[0] not in {field for field, _ in invalid_anyway} or "immutable" in cause[1]
    ]
    return [
        Violation("immutable", message, None, path, detail=_reason(detail))
        for field, detail in causes
        for path in _changed_within(old, new, locate(new, field), detail)
    ]


@contextlib.contextmanager
def _stored(catalog: Catalog, resource: Resource, namespace: str, data: Any) -> Iterator[Answer]:
    """The namespace needs no object of its own, so nothing is left once this one is deleted."""
    api = catalog.api
    with contextlib.suppress(OSError):
        api.rendezvous.stored_file(api.version).touch(exist_ok=False)
    creation = api.verdict(api.send("POST", resource.path(namespace), data), 409)
    try:
        yield creation
    finally:
        if creation.accepted:
            path = resource.path(namespace, data["metadata"]["name"])
            api.send("DELETE", path, {"gracePeriodSeconds": 0, "propagationPolicy": "Background"})


def _bind(catalog: Catalog, path: str, claim: Any) -> None:
    """A claim that is in use may grow, and ours has no controller to bind it."""
    status = {"phase": "Bound", "capacity": mapping(value_at(claim, ("spec", "resources", "requests")))}
    catalog.api.send("PATCH", f"{path}/status", {"status": status}, MERGE_PATCH)


def _isolated(data: Any, after: KubeObject, name: str) -> Any:
    """Without finalizers or owners, which would keep it from being deleted."""
    kept = {key: value for key, value in data["metadata"].items() if key in ("labels", "annotations")}
    return dict(data, apiVersion=after.api_version, metadata=kept | {"name": name})


def _causes(catalog: Catalog, answer: Answer) -> list[tuple[str, str]]:
    causes = catalog.api.verdict(answer, 404).causes  # a server that restarted has lost the old object
    return [(field, detail) for field, detail in causes if field != "patch"]


def _changed_within(old: Any, new: Any, field: KeyPath, detail: str) -> list[KeyPath]:
    """The first change under the blamed field or, where that is all of `spec`, under each of its frozen fields."""
    changes = list(_differences(value_at(old, field), value_at(new, field), field))
    if field == ("spec",):
        allowed = {name for names in ALLOWED_CHANGES.findall(detail) for name in names}
        frozen = [path for path in changes if len(path) > 1 and path[1] not in allowed]
        return list({path[1]: path for path in reversed(frozen)}.values())[::-1] or changes[:1] or [field]
    return changes[:1] or [field]


def _differences(old: Any, new: Any, path: KeyPath) -> Iterator[KeyPath]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**new, **old}:
            yield from _differences(old.get(key), new.get(key), (*path, key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from _differences(pair[0], pair[1], (*path, index))
    elif old != new:
        yield path


def _reason(detail: str) -> str:
    """Without the dump of the whole new value that comes before it."""
    return detail.rpartition(": ")[2] if detail.startswith("Invalid value") else detail.partition("\n")[0]


def _worded(refusal: str, obj: KubeObject, namespaced: bool, submission: Submission) -> str:
    if not submission.server_side:
        return submission.client.patch_error(obj, refusal)
    return submission.client.apply_error(obj, (obj.namespace or submission.namespace) if namespaced else "", refusal)
