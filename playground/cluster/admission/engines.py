"""Admission that is a program in the user's cluster, which we cannot run."""

from collections.abc import Callable, Iterator
from typing import Any

from playground.cluster.admission.creations import Creation
from playground.cluster.admission.matching import rules_match, selects
from playground.cluster.admission.policies import GROUP
from playground.cluster.contents import Contents
from playground.common.values import value_at
from playground.manifests.kube_object import KubeObject, mapping, sequence

NOT_RUN = "the cluster has admission that was not run"
WEBHOOKS = ("ValidatingWebhookConfiguration", "MutatingWebhookConfiguration")
Labels = Callable[[str], dict[str, Any]]  # of a namespace


def not_run(contents: Contents, created: list[Creation], labels_of: Labels) -> Iterator[str]:
    """The name of each that may bear on the release."""
    namespaces = {"", *(each.namespace for each in created)}
    for obj in contents.objects:
        group, kind = obj.group_kind
        if group == GROUP and kind in WEBHOOKS:
            hooks = map(mapping, sequence(obj.data.get("webhooks")))
            if any(_is_called(hook, each, labels_of) for hook in hooks for each in created):
                yield f"{kind} {obj.name}"
        elif (group, kind) == (GROUP, "MutatingAdmissionPolicy"):
            rules = value_at(obj.data, ("spec", "matchConstraints", "resourceRules"))
            if any(rules_match(rules, each) for each in created):
                yield f"{kind} {obj.name}"
        elif (engine := engine_of(obj)) and obj.namespace in namespaces:
            yield f"{engine}'s {kind} {obj.name}"


def engine_of(obj: KubeObject) -> str:
    """The policy engine that the object is a rule of; empty for any other object."""
    group, kind = obj.group_kind
    if group in ("kyverno.io", "policies.kyverno.io") and kind.endswith("Policy"):
        return "Kyverno"
    is_gatekeepers = group in ("constraints.gatekeeper.sh", "templates.gatekeeper.sh", "mutations.gatekeeper.sh")
    return "Gatekeeper" if is_gatekeepers else ""


def _is_called(hook: dict[str, Any], creation: Creation, labels_of: Labels) -> bool:
    return (
        rules_match(hook.get("rules"), creation)
        and selects(hook.get("objectSelector"), mapping(value_at(creation.data, ("metadata", "labels"))))
        and (not creation.namespace or selects(hook.get("namespaceSelector"), labels_of(creation.namespace)))
    )
