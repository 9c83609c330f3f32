"""Which requests a webhook or a policy may be asked about."""

from typing import Any

from playground.cluster.server.catalog import Resource
from playground.manifests.kube_object import group_of, mapping, sequence


def rules_match(rules: Any, resource: Resource) -> bool:
    """Generously: the API's version, the scope and the names are not looked at."""
    wanted = {
        "apiGroups": {"*", group_of(resource.api_version)},
        "resources": {"*", "*/*", resource.plural, f"{resource.plural}/*"},
        "operations": {"*", "CREATE", "UPDATE"},
    }
    return any(
        all(not own.isdisjoint(map(str, sequence(mapping(rule).get(key)))) for key, own in wanted.items())
        for rule in sequence(rules)
    )


def selects(selector: Any, labels: dict[str, Any]) -> bool:
    selector = mapping(selector)
    if any(labels.get(key) != value for key, value in mapping(selector.get("matchLabels")).items()):
        return False
    return all(_meets(mapping(each), labels) for each in sequence(selector.get("matchExpressions")))


def _meets(requirement: dict[str, Any], labels: dict[str, Any]) -> bool:
    key, operator = str(requirement.get("key")), requirement.get("operator")
    is_listed = key in labels and labels[key] in sequence(requirement.get("values"))
    outcomes = {"In": is_listed, "NotIn": not is_listed, "Exists": key in labels, "DoesNotExist": key not in labels}
    return outcomes.get(str(operator), True)
