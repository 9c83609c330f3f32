"""A private API server that holds a copy of the user's policies, limit ranges and namespaces.

Admission reads what is stored through caches, which lag. So after the user's objects we store a marker of each kind,
and wait until it takes effect: a watch delivers in order, so all that came before is then in force.
"""

import contextlib
import re
import secrets
import threading
import time
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any

from playground.cluster.admission.policies import BINDING, GROUP, POLICY, Policy
from playground.cluster.crds.definitions import Definition
from playground.cluster.server.api import JSON, Answer
from playground.cluster.server.catalog import Catalog, Resource
from playground.cluster.server.private import PrivateApi
from playground.common.errors import BadRequest
from playground.common.values import value_at, with_value
from playground.manifests.cluster_objects import CRD
from playground.manifests.kube_object import GroupKind, KubeObject, mapping, sequence
from playground.tools.apiserver import ADMIN, DEPLOYER

SETTLE_SECONDS, POLL_SECONDS, IDLE_SECONDS = 20, 0.02, 10
NAMESPACES, MARKED = Resource("v1", "namespaces", False), Resource("v1", "persistentvolumeclaims", True)
LIMIT_RANGES, QUOTAS = Resource("v1", "limitranges", True), Resource("v1", "resourcequotas", True)
POLICIES = Resource(f"{GROUP}/v1", "validatingadmissionpolicies", False)
BINDINGS = Resource(f"{GROUP}/v1", "validatingadmissionpolicybindings", False)
DEFINITIONS = Resource("apiextensions.k8s.io/v1", "customresourcedefinitions", False)
SCRATCH_LABEL = "playground.invalid/scratch"  # on the namespaces that are ours, which the user's policies pass over
CLAIM = {
    "metadata": {"name": "marked"},
    "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "2"}}},
}
NOT_YET = re.compile(r"not yet synced|not yet ready|failed to find resource referenced by paramKind")


class Replica:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog, self.api = catalog, PrivateApi(catalog.api.rendezvous, catalog.api.version)
        self.refused_policies: dict[str, str] = {}  # by name: why the server does not take it
        self.namespaces: dict[str, Any] = {}  # the metadata of each
        self._stored: set[Hashable] = set()

    def send(self, method: str, path: str, data: Any = None, media: str = JSON, user: str = ADMIN) -> Answer:
        """Waits for a namespace, a kind or a policy's parameters that have only just been stored."""
        deadline = time.monotonic() + SETTLE_SECONDS
        while True:
            answer = self.api.send(method, path, data, media, user)
            if not (answer.status == 404 or NOT_YET.search("" if answer.accepted else answer.message)):
                return self.api.verdict(answer)
            self._pause(deadline)

    def store(self, resource: Resource, namespace: str, data: Any) -> Answer:
        return self.send("POST", resource.path(namespace), storable(data, namespace))

    def store_given(self, resource: Resource, namespace: str, obj: KubeObject) -> Answer:
        answer = self.store(resource, namespace, obj.data)
        if not answer.accepted:
            fields = ", ".join(field for field, _ in answer.causes[:3])  # its message may quote a Secret
            raise BadRequest(f"Kubernetes refuses the cluster's {obj.kind} {obj.name}: check {fields or 'its fields'}.")
        return answer

    def add_namespace(self, name: str, metadata: dict[str, Any]) -> None:
        if name not in self.namespaces:
            self.namespaces[name] = metadata
            self.store(NAMESPACES, "", {"metadata": metadata | {"name": name}})

    def scratch_namespace(self) -> str:
        self.add_namespace(name := f"scratch-{secrets.token_hex(8)}", {"labels": {SCRATCH_LABEL: "true"}})
        return name

    def add_definition(self, definition: Definition) -> bool:
        """Without its conversion webhook, which nothing here would answer."""
        if not self._is_new(DEFINITIONS, definition.obj.name):
            return True
        data = with_value(definition.obj.data, ("spec", "conversion"), {"strategy": "None"})
        if not (is_stored := self.store(DEFINITIONS, "", data).accepted):
            self._stored.remove((DEFINITIONS, definition.obj.name))
        return is_stored

    def add_policies(self, policies: list[Policy], definitions: Mapping[GroupKind, Definition]) -> None:
        for policy in policies:
            if not all(self._add_parameter(each, definitions.get(each.group_kind)) for each in policy.parameters):
                self.refused_policies[policy.obj.name] = f"its parameter's {CRD} was not given"
            elif not (answer := self.store(POLICIES, "", _for_deployer(policy))).accepted:
                self.refused_policies[policy.obj.name] = f"Kubernetes {self.api.version} refuses it: {answer.message}"
            else:
                for binding in policy.bindings:
                    self.store_given(BINDINGS, "", _in_version(binding, BINDINGS))
        self.await_marker(self._mark_policies)

    def await_marker(self, mark: Callable[[str], object]) -> None:
        """`mark` stores in a namespace something that refuses `CLAIM` there."""
        namespace, deadline = self.scratch_namespace(), time.monotonic() + SETTLE_SECONDS
        path = f"{MARKED.path(namespace)}?dryRun=All"
        # Where a cache has nothing for a namespace, admission asks the storage, and remembers that answer.
        self.send("POST", path, CLAIM)
        mark(namespace)
        while self.send("POST", path, CLAIM).accepted:
            self._pause(deadline)

    def mark_limit_ranges(self, namespace: str) -> None:
        limits = [{"type": "PersistentVolumeClaim", "max": {"storage": "1"}}]
        self.store(LIMIT_RANGES, namespace, {"metadata": {"name": "marker"}, "spec": {"limits": limits}})

    def _mark_policies(self, namespace: str) -> None:
        rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": [MARKED.plural]}
        only_there = {"matchLabels": {"kubernetes.io/metadata.name": namespace}}
        matches = {"resourceRules": [rule], "namespaceSelector": only_there}
        spec = {"matchConstraints": matches, "validations": [{"expression": "false"}]}
        self.store(POLICIES, "", {"kind": POLICY, "metadata": {"name": namespace}, "spec": spec})
        binding = {"policyName": namespace, "validationActions": ["Deny"]}
        self.store(BINDINGS, "", {"kind": BINDING, "metadata": {"name": namespace}, "spec": binding})

    def _add_parameter(self, obj: KubeObject, definition: Definition | None) -> bool:
        resource = self.catalog.resource(obj)
        if not resource and definition and self.add_definition(definition):
            resource = definition.resource(obj.api_version)
        if resource and self._is_new(resource, f"{obj.namespace}/{obj.name}" if obj.namespace else obj.name):
            self.store_given(resource, obj.namespace, obj)
        return bool(resource)

    def _is_new(self, resource: Resource, name: str) -> bool:
        is_new = (resource, name) not in self._stored
        self._stored.add((resource, name))
        return is_new

    def _pause(self, deadline: float) -> None:
        if time.monotonic() > deadline:
            raise self.api.failure(f"the cluster's objects were not in force after {SETTLE_SECONDS} seconds")
        time.sleep(POLL_SECONDS)


class ReplicaLease:
    """A hold on a replica, which ends with `close`, or soon after its last use."""

    def __init__(self) -> None:
        self._held: tuple[Hashable, Replica] | None = None
        self._lock = threading.RLock()
        self._timer: threading.Timer | None = None

    @contextlib.contextmanager
    def of(
        self, catalog: Catalog, key: Hashable, fill: Callable[[Replica], None], namespaces: Mapping[str, Any]
    ) -> Iterator[Replica]:
        """`key` names what `fill` stores. A replica that holds anything else, or other `namespaces`, is replaced."""
        with self._lock, contextlib.ExitStack() as on_failure:
            on_failure.callback(self.close)
            self._stop_timer()
            held = self._held[1].namespaces if self._held and self._held[0] == key else None
            if not self._held or held is None or any(held.get(name, own) != own for name, own in namespaces.items()):
                self.close()
                self._held = key, Replica(catalog)
                fill(self._held[1])
            yield self._held[1]
            on_failure.pop_all()
            self._timer = threading.Timer(IDLE_SECONDS, self.close)
            self._timer.daemon = True
            self._timer.start()

    def close(self) -> None:
        with self._lock:
            self._stop_timer()
            if self._held:
                self._held[1].api.close()
            self._held = None

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()


class _Leases(threading.local):
    def __init__(self) -> None:
        self.own = ReplicaLease()


_leases = _Leases()


def lease() -> ReplicaLease:
    """This thread's. A check runs on one thread, so all its verdicts share a replica."""
    return _leases.own


def release_replica() -> None:
    """Ends the server that holds the cluster's objects, if this thread's check has needed one."""
    _leases.own.close()


def storable(data: Any, namespace: str) -> dict[str, Any]:
    """Without what the user's server wrote into it, or what would keep it from being deleted."""
    written = mapping(mapping(data).get("metadata"))
    metadata = {key: written[key] for key in ("name", "generateName", "labels", "annotations") if key in written}
    return mapping(data) | {"metadata": metadata | ({"namespace": namespace} if namespace else {})}


def _in_version(obj: KubeObject, resource: Resource) -> KubeObject:
    data = obj.data | {"apiVersion": resource.api_version}
    return KubeObject(obj.document, obj.at, data, resource.api_version, obj.kind, obj.name, "")


def _for_deployer(policy: Policy) -> Any:
    """It passes over what we store, and over our own namespaces."""
    data = _in_version(policy.obj, POLICIES).data
    for path, item in (
        (("matchConditions",), {"name": SCRATCH_LABEL, "expression": f"request.userInfo.username == '{DEPLOYER}'"}),
        (
            ("matchConstraints", "namespaceSelector", "matchExpressions"),
            {"key": SCRATCH_LABEL, "operator": "DoesNotExist"},
        ),
    ):
        data = with_value(data, ("spec", *path), [*sequence(value_at(policy.spec, path)), item])
    return data
