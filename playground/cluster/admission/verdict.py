"""Admission's verdict on the objects that validation has accepted."""

from collections.abc import Hashable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from playground.cluster.admission import engines, pod_security, policies
from playground.cluster.admission.creations import CLAIMS, PODS, Creation, creations
from playground.cluster.admission.policies import Policy
from playground.cluster.admission.quotas import Quotas
from playground.cluster.admission.replica import LIMIT_RANGES, Replica, lease
from playground.cluster.contents import Contents
from playground.cluster.crds.definitions import Definition
from playground.cluster.server.api import MERGE_PATCH, Answer
from playground.cluster.server.catalog import Catalog
from playground.cluster.upgrade.patches import merge_patch
from playground.cluster.validation import services
from playground.cluster.violation import Violation, bytes_of
from playground.common import limits
from playground.common.caches import Cache, fingerprint
from playground.common.values import value_at
from playground.deployers.submission import Submission
from playground.manifests.kube_object import GroupKind, KubeObject, mapping, objects_in
from playground.tools.apiserver import DEPLOYER, POLICIES_SINCE

MOST_NAMED = 8
Found = Iterator[tuple[KubeObject, Violation]]  # paths start at the object
_verdicts: Cache[list[Violation]] = Cache(8 * limits.MIB, weigh=bytes_of)
_quota_verdicts: Cache[list[tuple[int, Violation]]] = Cache(256)
_refused_policies: Cache[dict[str, str]] = Cache(256)


@dataclass(frozen=True)
class Admission:
    catalog: Catalog
    objects: list[KubeObject]
    submission: Submission
    contents: Contents
    definitions: Mapping[GroupKind, Definition]

    def violations(self) -> Found:
        if not (self.contents.objects or self.contents.pod_security or self._namespaces):
            return
        refused = set()
        for creation in self._created:
            # A controller creates nothing for an object that is itself refused.
            for violation in [] if id(creation.owner) in refused else self._alone(creation):
                refused |= {id(creation.owner)} if violation.outcome == "refused" else set()
                yield creation.owner, violation
        yield from self._over_quota([each for each in self._created if id(each.owner) not in refused])

    def not_run(self) -> list[Violation]:
        """Names the admission that may bear on the release, and was not asked."""
        if not self.contents.objects:
            return []
        matching = [each for each in self._bound_policies if any(map(each.may_match, self._created))]
        is_run = any(not self._obstacle(each) for each in matching)
        refused = _refused_policies.get(self._key, self._ask_refused_policies) if is_run else {}
        obstacles = {each.obj.name: self._obstacle(each) or refused.get(each.obj.name) for each in matching}
        obstacles |= dict.fromkeys(sorted(policies.missing_policies(self.contents)), "only its binding was given")
        names = [f"{policies.POLICY} {name} ({why})" for name, why in obstacles.items() if why]
        names += engines.not_run(self.contents, self._created, self._known_labels)
        more = f", and {len(names) - MOST_NAMED} more" if names[MOST_NAMED:] else ""
        detail = f"{engines.NOT_RUN}: {', '.join(names[:MOST_NAMED])}{more}"
        return [Violation("not-checked", detail, None, (), "tolerated", detail)] if names else []

    @cached_property
    def _created(self) -> list[Creation]:
        return self._creations(self.objects)

    @cached_property
    def _installed(self) -> list[Creation]:
        objects = objects_in(self.contents.installed or ())
        return self._creations([obj for obj in objects if self._stays(obj) and isinstance(obj.data, dict)])

    @cached_property
    def _previous(self) -> dict[Hashable, Creation]:
        return {_identity(each): each for each in self._installed if not each.at}

    def _creations(self, objects: list[KubeObject]) -> list[Creation]:
        return [each for obj in objects for each in creations(obj, self.catalog, self.definitions, self.submission)]

    def _stays(self, obj: KubeObject) -> bool:
        return self.submission.client.moment(obj, self.submission) == "release"

    @cached_property
    def _namespaces(self) -> dict[str, dict[str, Any]]:
        """The metadata of each that the cluster holds or the release makes."""
        found = [
            *self.contents.of_kind("", "Namespace"),
            *(o for o in self.objects if o.group_kind == ("", "Namespace")),
        ]
        merged: dict[str, dict[str, Any]] = {}
        for obj in found:
            own = merged.setdefault(obj.name, {"labels": {}, "annotations": {}})
            for key, entries in own.items():
                entries.update(mapping(value_at(obj.data, ("metadata", key))))
        return merged

    def _labels(self, namespace: str) -> dict[str, Any]:
        labels = self._namespaces.get(namespace, {}).get("labels", {}) | {"kubernetes.io/metadata.name": namespace}
        if self.contents.pod_security and namespace == self.submission.namespace:
            labels[f"{pod_security.LABEL}enforce"] = self.contents.pod_security
        return dict(labels)

    def _known_labels(self, namespace: str) -> dict[str, Any] | None:
        return self._labels(namespace) if namespace in self._namespaces else None

    def _in(self, namespace: str, kind: str) -> list[KubeObject]:
        return [obj for obj in self.contents.of_kind("", kind) if obj.namespace == namespace]

    @cached_property
    def _bound_policies(self) -> list[Policy]:
        return policies.bound_policies(self.contents)

    @cached_property
    def _policies(self) -> list[Policy]:
        return [each for each in self._bound_policies if not self._obstacle(each)]

    def _obstacle(self, policy: Policy) -> str:
        is_served = self.catalog.minor >= POLICIES_SINCE
        return policy.obstacle if is_served else f"Kubernetes {self.catalog.api.version} has no such policies"

    @cached_property
    def _key(self) -> bytes:
        """Names all that a verdict depends on, besides the object."""
        return fingerprint(self._held, replace(self.submission, crds=()), self._namespaces, self.contents.pod_security)

    @cached_property
    def _held(self) -> bytes:
        """Names all that a replica holds before it is asked anything, but for the namespaces."""
        held = [obj for each in self._policies for obj in (each.obj, *each.bindings, *each.parameters)]
        held += [*self.contents.of_kind("", "LimitRange"), *self.contents.of_kind("", "ResourceQuota")]
        stored = (each for each in self._created if any(policy.may_match(each) for policy in self._policies))
        kinds = {obj.group_kind for obj in (*held, *(each.owner for each in stored))}
        held += [definition.obj for kind, definition in self.definitions.items() if kind in kinds]
        digests = [(obj.document.digest, obj.at, obj.namespace) for obj in held]
        return fingerprint(self.catalog.api.version, digests)

    def _replica(self) -> AbstractContextManager[Replica]:
        """The next release of a folder can use the same one, unless it has other ideas of a namespace or a quota."""
        names = {each.namespace for each in (*self._created, *self._installed) if each.namespace}
        key = self._key if self.contents.of_kind("", "ResourceQuota") else self._held
        return lease().of(self.catalog, key, self._fill, {name: self._metadata(name) for name in names})

    def _fill(self, replica: Replica) -> None:
        for namespace in dict.fromkeys(each.namespace for each in self._created if each.namespace):
            self._add_namespace(replica, namespace)
        if limit_ranges := self.contents.of_kind("", "LimitRange"):
            for obj in limit_ranges:
                replica.store_given(LIMIT_RANGES, obj.namespace, obj)
            replica.await_marker(replica.mark_limit_ranges)
        if self._policies:
            replica.add_policies(self._policies, self.definitions)

    def _add_namespace(self, replica: Replica, name: str) -> None:
        replica.add_namespace(name, self._metadata(name))

    def _metadata(self, namespace: str) -> dict[str, Any]:
        return self._namespaces.get(namespace, {}) | {"labels": self._labels(namespace)}

    def _ask_refused_policies(self) -> dict[str, str]:
        with self._replica() as replica:
            return replica.refused_policies

    def _alone(self, creation: Creation) -> list[Violation]:
        found: list[Violation] = []
        if creation.resource == PODS and (standards := pod_security.Standard.of(self._labels(creation.namespace))):
            key = self.catalog.api.version, self.submission.deployer, creation.key, *standards
            found += _verdicts.get(key, lambda: pod_security.judge(self.catalog, creation, standards))
        is_limited = creation.resource in (PODS, CLAIMS) and self._in(creation.namespace, "LimitRange")
        if is_limited or any(each.may_match(creation) for each in self._policies):
            before = None if creation.at else self._previous.get(_identity(creation))
            definition = self.definitions.get(creation.owner.group_kind)
            digests = creation.key, before and before.key, definition and definition.obj.document.digest
            found += _verdicts.get((self._key, digests), partial(self._on_replica, creation, before))
        return found

    def _on_replica(self, creation: Creation, before: Creation | None) -> list[Violation]:
        with self._replica() as replica:
            if not self._prepare(replica, creation):
                return [creation.not_checked("the server refuses its CustomResourceDefinition")]
            answer = _updated(replica, before, creation) if before else None
            answer = answer or _dry_run(replica, creation)
        found = list(policies.violations(answer, creation, self._policies))
        if answer.accepted or answer.status == 409 or any(each.outcome != "tolerated" for each in found):
            return found
        # A default of the range can also be what makes a pod invalid: a limit below its request.
        if self._in(creation.namespace, "LimitRange") and (answer.status == 403 or ".resources" in answer.message):
            detail = answer.message.partition(": ")[2]
            return [*found, creation.refusal("limit-range", answer.message, detail, ("spec",), joint=True)]
        return [*found, creation.not_checked("the server refuses it for another reason", answer.message)]

    def _prepare(self, replica: Replica, creation: Creation) -> bool:
        if creation.namespace:
            self._add_namespace(replica, creation.namespace)
        is_built_in = creation.at or self.catalog.resource(creation.owner)
        return bool(is_built_in) or replica.add_definition(self.definitions[creation.owner.group_kind])

    def _over_quota(self, created: list[Creation]) -> Found:
        for namespace in dict.fromkeys(obj.namespace for obj in self.contents.of_kind("", "ResourceQuota")):
            quotas = Quotas(namespace, self._in(namespace, "ResourceQuota"), self._in(namespace, "LimitRange"))
            counted = list(filter(quotas.count, created))
            installed = list(filter(quotas.count, self._installed))
            key = self._key, namespace, *(tuple(each.key for each in side) for side in (counted, installed))
            if counted:
                verdicts = _quota_verdicts.get(key, partial(self._ask_quotas, quotas, counted, installed))
                yield from ((counted[index].owner, violation) for index, violation in verdicts)

    def _ask_quotas(
        self, quotas: Quotas, counted: list[Creation], installed: list[Creation]
    ) -> list[tuple[int, Violation]]:
        with self._replica() as replica:
            new, old = ([each for each in side if self._prepare(replica, each)] for side in (counted, installed))
            passing = [each for each in new if not self._stays(each.owner)]
            verdicts = quotas.judge(replica, [each for each in new if each not in passing], passing, old)
            return [(counted.index(creation), violation) for creation, violation in verdicts]


def _identity(creation: Creation) -> Hashable:
    return creation.resource.qualified, creation.namespace, creation.name


def _dry_run(replica: Replica, creation: Creation) -> Answer:
    path = f"{creation.resource.path(creation.namespace)}?dryRun=All"
    return replica.send("POST", path, services.unallocated(creation.data), user=DEPLOYER)


def _updated(replica: Replica, before: Creation, after: Creation) -> Answer | None:
    """An upgrade is an update, in which a policy sees the old object too. None where that cannot be stored."""
    old, new = (
        services.unallocated(each.data) | {"apiVersion": after.resource.api_version} for each in (before, after)
    )
    if _bears_on_others(after) or not replica.store(after.resource, after.namespace, old).accepted:
        return None
    path = after.resource.path(after.namespace, after.name)
    answer = replica.send("PATCH", f"{path}?dryRun=All", merge_patch(old, new), MERGE_PATCH, DEPLOYER)
    replica.send("DELETE", path, {"gracePeriodSeconds": 0, "propagationPolicy": "Background"})
    return answer


def _bears_on_others(creation: Creation) -> bool:
    """Whether storing it, even briefly, would change the verdict on other objects."""
    group, kind = creation.owner.group_kind
    groups = (policies.GROUP, "apiextensions.k8s.io", "apiregistration.k8s.io")
    return group in groups or (not group and kind in ("Namespace", "LimitRange", "ResourceQuota"))
