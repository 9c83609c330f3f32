"""Admission that is a program in the user's cluster, which we cannot run."""

from collections.abc import Iterator, Sequence
from typing import Any

from playground.cluster.admission import reach
from playground.cluster.admission.creations import Creation
from playground.cluster.admission.policies import GROUP
from playground.cluster.admission.requests import Labels, Request, requests_of
from playground.cluster.contents import Contents
from playground.manifests.kube_object import KubeObject, mapping, sequence

NOT_RUN = "the cluster has admission that was not run"
WEBHOOKS = ("ValidatingWebhookConfiguration", "MutatingWebhookConfiguration")
CONSTRAINTS, TEMPLATES = "constraints.gatekeeper.sh", "templates.gatekeeper.sh"
MATCHING = ("match", "exclude", "applyTo", "matchConstraints", "matchConditions")


def not_run(contents: Contents, created: list[Creation], labels_of: Labels) -> Iterator[str]:
    """The name of each that may bear on the release."""
    requests = [each for creation in created for each in requests_of(creation, labels_of)]
    for obj in contents.objects:
        engine = engine_of(obj)
        if (engine or obj.group_kind[0] == GROUP) and _may_reach(obj, requests, contents):
            yield f"{engine}'s {obj.kind} {obj.name}" if engine else f"{obj.kind} {obj.name}"


def engine_of(obj: KubeObject) -> str:
    """The policy engine that the object is a rule of; empty for any other object."""
    group, kind = obj.group_kind
    if group in ("kyverno.io", "policies.kyverno.io") and kind.endswith("Policy"):
        return "Kyverno"
    return "Gatekeeper" if group in (CONSTRAINTS, TEMPLATES, "mutations.gatekeeper.sh") else ""


def matching_part(obj: KubeObject) -> dict[str, Any]:
    """As much of an engine's `spec` as says what it is asked about."""

    def part(whole: Any) -> dict[str, Any]:
        return {key: value for key, value in mapping(whole).items() if key in MATCHING}

    spec = mapping(obj.data.get("spec"))
    return part(spec) | ({"rules": list(map(part, rules))} if (rules := sequence(spec.get("rules"))) else {})


def _may_reach(obj: KubeObject, requests: Sequence[Request], contents: Contents) -> bool:
    (group, kind), spec = obj.group_kind, mapping(obj.data.get("spec"))
    if group == GROUP and kind in WEBHOOKS:
        return any(reach.of_webhook(hook, each) for hook in sequence(obj.data.get("webhooks")) for each in requests)
    if group == GROUP:
        return kind == "MutatingAdmissionPolicy" and any(reach.of_cel_policy(spec, each) for each in requests)
    if group == TEMPLATES:  # it does nothing by itself, but its constraints may come from elsewhere
        return all(each.kind.lower() != obj.name for each in contents.objects if each.group_kind[0] == CONSTRAINTS)
    is_namespaced = kind in ("Policy", "CleanupPolicy") or kind.startswith("Namespaced")
    own = (each for each in requests if not is_namespaced or obj.namespace in ("", each.namespace))
    return any((reach.of_kyverno if engine_of(obj) == "Kyverno" else reach.of_gatekeeper)(spec, each) for each in own)
