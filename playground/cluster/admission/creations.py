"""All that a release makes the API server create: its own objects, and the pods and claims of its workloads."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from playground.cluster.crds.definitions import Definition
from playground.cluster.server.catalog import Catalog, Resource
from playground.cluster.validation import ownership
from playground.cluster.violation import Kind, Outcome, Violation
from playground.common.values import MISSING, KeyPath, value_at, with_value
from playground.deployers.submission import Submission
from playground.manifests.kube_object import GroupKind, KubeObject, mapping, sequence, text_at

PODS, CLAIMS = Resource("v1", "pods", True), Resource("v1", "persistentvolumeclaims", True)
TEMPLATE, REPLICAS = ("spec", "template"), ("spec", "replicas")
# Where each kind keeps its pod template, and how many pods it runs at once.
WORKLOADS: dict[GroupKind, tuple[KeyPath, KeyPath]] = {
    ("apps", "Deployment"): (TEMPLATE, REPLICAS),
    ("apps", "StatefulSet"): (TEMPLATE, REPLICAS),
    ("apps", "ReplicaSet"): (TEMPLATE, REPLICAS),
    ("apps", "DaemonSet"): (TEMPLATE, ()),
    ("", "ReplicationController"): (TEMPLATE, REPLICAS),
    ("argoproj.io", "Rollout"): (TEMPLATE, REPLICAS),
    ("batch", "Job"): (TEMPLATE, ("spec", "parallelism")),
    ("batch", "CronJob"): (("spec", "jobTemplate", *TEMPLATE), ("spec", "jobTemplate", "spec", "parallelism")),
}
OWNER_UID = "00000000-0000-4000-8000-000000000000"


@dataclass(frozen=True, eq=False)
class Creation:
    owner: KubeObject  # as it was rendered
    resource: Resource
    namespace: str  # empty for a kind that has none
    data: dict[str, Any]
    at: KeyPath = ()  # the owner's template that a controller makes it from; empty for the owner itself
    count: int = 1

    @property
    def name(self) -> str:
        return text_at(self.data, "metadata", "name")

    @property
    def key(self) -> tuple[object, ...]:
        return self.owner.document.digest, self.owner.at, self.at

    def refusal(self, kind: Kind, message: str, detail: str, field: KeyPath = (), joint: bool = False) -> Violation:
        """What a controller creates is refused only after the deployment has succeeded."""
        outcome: Outcome = "ignored" if self.at else "refused"
        label = f"its {self.resource.plural} are refused" if self.at else outcome
        return Violation(kind, message, None, (*self.at, *field), outcome, detail, joint=joint, label=label)

    def not_checked(self, reason: str, message: str = "") -> Violation:
        what = f"the admission of its {self.resource.plural}" if self.at else "its admission"
        detail = f"{what} was not checked: {reason}"
        return Violation("not-checked", message or detail, None, self.at, "tolerated", detail)


def creations(
    obj: KubeObject, catalog: Catalog, definitions: Mapping[GroupKind, Definition], submission: Submission
) -> Iterator[Creation]:
    definition = definitions.get(obj.group_kind)
    resource = catalog.resource(obj) or (definition and definition.resource(obj.api_version))
    if not resource:
        return
    namespace = (obj.namespace or submission.namespace) if resource.namespaced else ""
    data = with_value(submission.client.as_sent(obj, submission), ("metadata", "namespace"), namespace or MISSING)
    if submission.client.stores_release and not obj.document.hooks:
        data = ownership.owned(data, submission)
    yield Creation(obj, resource, namespace, data)
    at, count_at = WORKLOADS.get(obj.group_kind, ((), ()))
    if at and mapping(value_at(data, (*at, "spec"))):
        count = replicas if type(replicas := value_at(data, count_at)) is int else 1
        yield Creation(obj, PODS, namespace, _pod(obj, value_at(data, at), namespace), at, count)
        for index, claim in enumerate(_claim_templates(obj)):
            own = _from_template(claim, "PersistentVolumeClaim", _claim_name(obj, claim), namespace)
            yield Creation(obj, CLAIMS, namespace, own, ("spec", "volumeClaimTemplates", index), count)


def _pod(workload: KubeObject, template: Any, namespace: str) -> dict[str, Any]:
    pod = _from_template(template, "Pod", f"{_stem(workload)}-0", namespace)
    api_version, kind = {
        "Deployment": ("apps/v1", "ReplicaSet"),
        "Rollout": ("apps/v1", "ReplicaSet"),
        "CronJob": ("batch/v1", "Job"),
    }.get(workload.kind, (workload.api_version, workload.kind))
    owner = {"apiVersion": api_version, "kind": kind, "name": _stem(workload), "uid": OWNER_UID, "controller": True}
    pod["metadata"]["ownerReferences"] = [owner]
    claims = {text_at(each, "metadata", "name"): _claim_name(workload, each) for each in _claim_templates(workload)}
    volumes = [each for each in sequence(pod["spec"].get("volumes")) if text_at(each, "name") not in claims]
    volumes += [{"name": name, "persistentVolumeClaim": {"claimName": claim}} for name, claim in claims.items()]
    account = pod["spec"].get("serviceAccountName") or pod["spec"].get("serviceAccount") or "default"
    return pod | {"spec": pod["spec"] | {"volumes": volumes, "serviceAccountName": account}}


def _from_template(template: Any, kind: str, name: str, namespace: str) -> dict[str, Any]:
    written = mapping(mapping(template).get("metadata"))
    metadata: dict[str, Any] = {key: written[key] for key in ("labels", "annotations") if key in written}
    metadata |= {"name": name, "namespace": namespace}
    return {"apiVersion": "v1", "kind": kind, "metadata": metadata, "spec": mapping(mapping(template).get("spec"))}


def _claim_templates(workload: KubeObject) -> list[Any]:
    return sequence(value_at(workload.data, ("spec", "volumeClaimTemplates"))) if workload.kind == "StatefulSet" else []


def _claim_name(workload: KubeObject, claim: Any) -> str:
    return f"{text_at(claim, 'metadata', 'name')}-{_stem(workload)}-0"


def _stem(workload: KubeObject) -> str:
    return (workload.name or text_at(workload.data, "metadata", "generateName"))[:180].rstrip(".-")
