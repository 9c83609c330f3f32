"""The ValidatingAdmissionPolicies of the user's cluster, each with its bindings and their parameters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from playground.cluster.admission.creations import Creation
from playground.cluster.admission.matching import rules_match, selects
from playground.cluster.contents import Contents
from playground.cluster.server.api import Answer
from playground.cluster.violation import Violation
from playground.common.values import MISSING, KeyPath, value_at
from playground.manifests.kube_object import KubeObject, group_of, mapping, sequence, text_at

GROUP, POLICY, BINDING = "admissionregistration.k8s.io", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"
DENIED = re.compile(rf"{POLICY} '([^']*)'(?: with binding '[^']*')? denied request: (.*)", re.DOTALL)
WARNED = re.compile(rf"Validation failed for {POLICY} '([^']*)' with binding '[^']*': (.*)", re.DOTALL)
ABOUT_REQUESTER = re.compile(r"\brequest\.userInfo\b|\bauthorizer\.")
OBJECT_FIELD = re.compile(r"(?<![\w.])object((?:\.\??[A-Za-z_]\w*+(?!\())+)")


@dataclass(frozen=True)
class Policy:
    obj: KubeObject
    bindings: list[KubeObject]  # those that deny or warn
    parameters: list[KubeObject]

    @property
    def spec(self) -> dict[str, Any]:
        return mapping(self.obj.data.get("spec"))

    def may_match(self, creation: Creation) -> bool:
        return rules_match(value_at(self.spec, ("matchConstraints", "resourceRules")), creation.resource)

    @property
    def obstacle(self) -> str:
        """Why a run here would say nothing about the user's cluster; empty if it would."""
        if ABOUT_REQUESTER.search(str(self.spec)):
            return "it depends on who deploys"
        is_given = (
            any(_is_meant(reference, each) for each in self.parameters) for reference in _references(self.bindings)
        )
        if self.spec.get("paramKind") and not all(is_given):
            return f"its parameter, a {text_at(self.spec, 'paramKind', 'kind')}, was not given"
        return ""


def _references(bindings: list[KubeObject]) -> list[dict[str, Any]]:
    return [reference for each in bindings if (reference := mapping(value_at(each.data, ("spec", "paramRef"))))]


def _is_meant(reference: dict[str, Any], obj: KubeObject) -> bool:
    return (
        reference.get("name") in (None, obj.name)
        and reference.get("namespace") in (None, obj.namespace)
        and selects(reference.get("selector"), mapping(value_at(obj.data, ("metadata", "labels"))))
    )


def bound_policies(contents: Contents) -> list[Policy]:
    acting = [
        binding
        for binding in contents.of_kind(GROUP, BINDING)
        if value_at(binding.data, ("spec", "validationActions")) != ["Audit"]
    ]
    policies = []
    for obj in contents.of_kind(GROUP, POLICY):
        kind = mapping(value_at(obj.data, ("spec", "paramKind")))
        if bindings := [each for each in acting if text_at(each.data, "spec", "policyName") == obj.name]:
            alike = contents.of_kind(group_of(text_at(kind, "apiVersion")), text_at(kind, "kind"))
            parameters = [each for each in alike if any(_is_meant(own, each) for own in _references(bindings))]
            policies.append(Policy(obj, bindings, parameters))
    return policies


def missing_policies(contents: Contents) -> set[str]:
    """Those that a binding names, and that were not given."""
    named = {text_at(binding.data, "spec", "policyName") for binding in contents.of_kind(GROUP, BINDING)}
    return named - {obj.name for obj in contents.of_kind(GROUP, POLICY)}


def violations(answer: Answer, creation: Creation, policies: list[Policy]) -> Iterator[Violation]:
    if denial := DENIED.search("" if answer.accepted else answer.message):
        yield _violation(denial, answer.message, creation, policies)
    for warning in filter(None, map(WARNED.match, answer.warnings)):
        yield replace(_violation(warning, warning[0], creation, policies), outcome="tolerated")


def _violation(said: re.Match[str], message: str, creation: Creation, policies: list[Policy]) -> Violation:
    """A policy does not say which value breaks it, so that is found by taking values away."""
    own = (
        each for policy in policies if policy.obj.name == said[1] for each in sequence(policy.spec.get("validations"))
    )
    validations = list(map(mapping, own))
    failed = [each for each in validations if str(each.get("message") or each.get("expression")).strip() in said[2]]
    expressions = " ".join(str(each.get("expression")) for each in failed[:1] or validations)
    field = _field_in(expressions, value_at(creation.owner.data, creation.at))
    return creation.refusal("policy", message, f"{said[1]}: {said[2]}", field, joint=True)


def _field_in(expression: str, data: Any) -> KeyPath:
    """The deepest that the expression names and the object has."""
    paths = [tuple(name.replace("?", "").split(".")[1:]) for name in OBJECT_FIELD.findall(expression)]
    starts = (path[:length] for path in paths for length in range(1, len(path) + 1))
    return max((start for start in starts if value_at(data, start) is not MISSING), key=len, default=())
