"""Whether a webhook or a policy engine's rule may be asked about a request. Whatever is not understood, may."""

import re
from fnmatch import fnmatchcase
from typing import Any

from playground.cluster.admission.matching import rules_match
from playground.cluster.admission.requests import IS_PATTERN, Request
from playground.manifests.kube_object import mapping, sequence, text_at

# The only CEL that is read: a whole condition on the object's name or namespace.
ON_NAME = re.compile(
    r"""\s*(?:object\.metadata|request)\.(name|namespace)\s*(?:==\s*(["'])([\w.:-]+)\2"""
    r"""|\.startsWith\((["'])([\w.:-]+)\4\))\s*"""
)


def of_webhook(hook: Any, request: Request) -> bool:
    hook = mapping(hook)
    return _of_rules(hook.get("rules"), hook, hook.get("matchConditions"), request)


def of_cel_policy(spec: dict[str, Any], request: Request) -> bool:
    """A MutatingAdmissionPolicy, or one of Kyverno's that are written like it."""
    match = mapping(spec.get("matchConstraints"))
    rules = match.get("resourceRules")
    return not rules or _of_rules(rules, match, spec.get("matchConditions"), request)


def of_kyverno(spec: dict[str, Any], request: Request) -> bool:
    """What it generates for a pod's controllers needs no reading, since their pods are among the requests."""
    if "matchConstraints" in spec:
        return of_cel_policy(spec, request)
    rules = map(mapping, sequence(spec.get("rules")) or [spec])
    return any(_matches(rule.get("match"), request) and not _excludes(rule.get("exclude"), request) for rule in rules)


def of_gatekeeper(spec: dict[str, Any], request: Request) -> bool:
    match, namespace = mapping(spec.get("match")), request.name if request.kind == "Namespace" else request.namespace

    def lists_kind(entries: Any, groups: str) -> bool:
        own = map(mapping, sequence(entries) or [{}])
        return any(_may_list(e.get(groups), request.group) and _may_list(e.get("kinds"), request.kind) for e in own)

    return (
        lists_kind(match.get("kinds"), "apiGroups")
        and lists_kind(spec.get("applyTo"), "groups")
        and match.get("scope") != ("Cluster" if request.namespace else "Namespaced")
        and (not namespace or _may_list(match.get("namespaces"), namespace))
        and not (namespace and _lists(match.get("excludedNamespaces"), namespace))
        and (not request.name or _may_list([match.get("name") or "*"], request.name))
        and request.may_be_selected(match.get("labelSelector"), match.get("namespaceSelector"))
    )


def _of_rules(rules: Any, selectors: dict[str, Any], conditions: Any, request: Request) -> bool:
    return (
        rules_match(rules, request.resource)
        and request.may_be_selected(selectors.get("objectSelector"), selectors.get("namespaceSelector"))
        and all(_may_hold(text_at(each, "expression"), request) for each in sequence(conditions))
    )


def _may_hold(expression: str, request: Request) -> bool:
    if not (condition := ON_NAME.fullmatch(expression)):
        return True
    own = request.name if condition[1] == "name" else request.namespace
    return not own or (own == condition[3] if condition[3] else own.startswith(condition[5]))


def _matches(match: Any, request: Request) -> bool:
    match = mapping(match)
    if choices := sequence(match.get("any")):
        return any(_describes(each, request) for each in choices)
    return all(_describes(each, request) for each in sequence(match.get("all")) or [match])


def _describes(entry: Any, request: Request) -> bool:
    wanted = mapping(mapping(entry).get("resources"))
    names = [*sequence(wanted.get("names")), *filter(None, [wanted.get("name")])]
    return (
        _may_list([_kind_in(str(each)).lower() for each in sequence(wanted.get("kinds"))], request.kind.lower())
        and (not request.namespace or _may_list(wanted.get("namespaces"), request.namespace))
        and (not request.name or _may_list(names, request.name))
        and request.may_be_selected(wanted.get("selector"), wanted.get("namespaceSelector"))
    )


def _excludes(exclude: Any, request: Request) -> bool:
    """Only an entry that names namespaces, and nothing else, is sure to."""
    exclude = mapping(exclude)
    entries = map(mapping, sequence(exclude.get("any")) or [exclude])
    wanted = (mapping(each["resources"]) for each in entries if each.keys() == {"resources"})
    own = (each["namespaces"] for each in wanted if each.keys() == {"namespaces"})
    return bool(request.namespace) and any(_lists(each, request.namespace) for each in own)


def _kind_in(selector: str) -> str:
    """Of `Pod`, `batch/v1/Job` or `Pod/exec`."""
    return next((step for step in re.split("[/.]", selector) if step[:1].isupper()), "*")


def _may_list(patterns: Any, text: str) -> bool:
    """An empty list admits all, and a variable may stand for anything."""
    own = list(map(str, sequence(patterns)))
    return not own or _lists(own, text) or any("{" in each and IS_PATTERN.search(each) for each in own)


def _lists(patterns: Any, text: str) -> bool:
    return any(fnmatchcase(text, str(each)) for each in sequence(patterns))
