"""The requests that a release causes, as far as they can be foreseen, for admission that we cannot run."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from playground.cluster.admission.creations import Creation
from playground.cluster.admission.matching import selects
from playground.cluster.server.catalog import Resource
from playground.common.values import value_at
from playground.manifests.kube_object import group_of, mapping, text_at

# What stands between a workload and its pods, and the template whose labels that has.
REPLICA_SET = "ReplicaSet", Resource("apps/v1", "replicasets", True), ("spec", "template")
BETWEEN = {
    ("apps", "Deployment"): REPLICA_SET,
    ("argoproj.io", "Rollout"): REPLICA_SET,
    ("batch", "CronJob"): ("Job", Resource("batch/v1", "jobs", True), ("spec", "jobTemplate")),
}
ADDED_BY_CONTROLLERS = re.compile(r"pod-template-|controller-|job-name|(?:apps|batch|statefulset)\.kubernetes\.io/")
IS_PATTERN = re.compile(r"[*?]|\$\{|\{\{")  # a wildcard or a variable
Labels = Callable[[str], dict[str, Any] | None]  # of a namespace, if it is known


@dataclass(frozen=True)
class Request:
    resource: Resource
    kind: str
    namespace: str
    name: str  # empty where it is generated
    labels: dict[str, Any]
    namespace_labels: dict[str, Any] | None
    is_by_controller: bool

    @property
    def group(self) -> str:
        return group_of(self.resource.api_version)

    def may_be_selected(self, of_object: Any, of_namespace: Any) -> bool:
        written = repr(of_object)
        is_open = IS_PATTERN.search(written) or (self.is_by_controller and ADDED_BY_CONTROLLERS.search(written))
        if not is_open and not selects(of_object, self.labels):
            return False
        labels = self.namespace_labels
        if labels is None and _only_names(of_namespace) and self.namespace:
            labels = {"kubernetes.io/metadata.name": self.namespace}
        return labels is None or bool(IS_PATTERN.search(repr(of_namespace))) or selects(of_namespace, labels)


def requests_of(creation: Creation, labels_of: Labels) -> Iterator[Request]:
    data, namespace, is_made = creation.data, creation.namespace, bool(creation.at)
    name, of_namespace = "" if is_made else creation.name, labels_of(namespace) if namespace else None
    own = Request(creation.resource, text_at(data, "kind"), namespace, name, _labels(data), of_namespace, is_made)
    yield own
    if not is_made and (between := BETWEEN.get(creation.owner.group_kind)):
        kind, resource, template = between
        labels = _labels(value_at(data, template))
        yield replace(own, resource=resource, kind=kind, name="", labels=labels, is_by_controller=True)


def _labels(data: Any) -> dict[str, Any]:
    return mapping(value_at(data, ("metadata", "labels")))


def _only_names(selector: Any) -> bool:
    """Every namespace has that label, whatever its others are."""
    requirements = value_at(selector, ("matchExpressions",))
    keys = [text_at(each, "key") for each in requirements] if isinstance(requirements, list) else []
    return {*keys, *mapping(value_at(selector, ("matchLabels",)))} <= {"kubernetes.io/metadata.name"}
