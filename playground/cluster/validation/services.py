"""Where a Service's dry run differs from the real thing: addresses and node ports are allocated by the cluster."""

import re
from collections.abc import Iterator
from typing import Any

from playground.cluster.server.api import Answer
from playground.cluster.validation.schema_errors import server_path
from playground.cluster.violation import Violation
from playground.common.values import MISSING, KeyPath, value_at, with_value
from playground.manifests.kube_object import KubeObject, sequence, text_at

SERVICE = ("", "Service")
ADDRESS = ("spec", "clusterIP")
NODE_PORTS = range(30000, 32768)
OUT_OF_RANGE = "provided port is not in the valid range. The range of valid ports is 30000-32767"
TAKEN = "provided port is already allocated"
FOREIGN_ADDRESS = re.compile(r"failed to allocated? (?:IP|ip)|provided IP|not configured on this cluster")


def refuses_address(answer: Answer) -> bool:
    return answer.status == 422 and bool(FOREIGN_ADDRESS.search(answer.message))


def allocation_faults(obj: KubeObject, known: list[Violation]) -> Iterator[Violation]:
    if obj.group_kind != SERVICE:
        return
    reported = {violation.field for violation in known}
    for path, port in node_ports(obj.data).items():
        if port not in NODE_PORTS and path not in reported:
            yield _refusal(obj, path, port, OUT_OF_RANGE)
    if text_at(obj.data, *ADDRESS) not in ("", "None") and ADDRESS not in reported:
        detail = "whether the address is free, and within the Service range, depends on the cluster"
        yield Violation("not-checked", f"spec.clusterIP: {detail}", None, ADDRESS, "tolerated", detail)


def without_addresses(data: Any) -> Any:
    for key in ("clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"):
        data = with_value(data, ("spec", key), MISSING)
    return data


def unallocated(data: dict[str, Any]) -> dict[str, Any]:
    """A Service without the address and ports that it asks for, which another may have taken."""
    if (data.get("apiVersion"), data.get("kind")) != ("v1", "Service"):
        return data
    for path in node_ports(data):
        data = with_value(data, path, MISSING)
    return data if text_at(data, *ADDRESS) in ("", "None") else without_addresses(data)


def node_ports(data: Any) -> dict[KeyPath, int]:
    if text_at(data, "kind") != "Service" or text_at(data, "spec", "type") not in ("NodePort", "LoadBalancer"):
        return {}
    count = len(sequence(value_at(data, ("spec", "ports"))))
    paths: list[KeyPath] = [("spec", "ports", index, "nodePort") for index in range(count)]
    paths.append(("spec", "healthCheckNodePort"))
    return {path: port for path in paths if type(port := value_at(data, path)) is int and port}


def shared_node_ports(objects: list[KubeObject]) -> Iterator[Violation]:
    owners: dict[int, KubeObject] = {}
    for obj in objects:
        for path, port in node_ports(obj.data).items():
            owner = owners.setdefault(port, obj)
            if (owner.name, owner.namespace) != (obj.name, obj.namespace):
                yield _refusal(obj, path, port, TAKEN, owner)


def frozen_address(before: KubeObject, after: KubeObject) -> list[Violation]:
    """Modelled, because a stored Service would take its address and ports away from other checks."""
    old, new = (text_at(each.data, *ADDRESS) for each in (before, after))
    old_type, new_type = (text_at(each.data, "spec", "type") for each in (before, after))
    if "ExternalName" in (old_type, new_type) or new == old:
        return []
    if old == "None" and not new and new_type in ("NodePort", "LoadBalancer"):
        field, value, detail = ("spec", "type"), '"None"', f"may not be set to 'None' for {new_type} services"
    elif new == "None" or (old and new):  # an address that the cluster chose may be the one now written down
        field, value, detail = ADDRESS, f'["{new}"]', "may not change once set"
    else:
        return []
    message = f'Service "{after.name}" is invalid: spec.clusterIPs[0]: Invalid value: {value}: {detail}'
    return [Violation("immutable", message, None, field, detail=detail, modelled=True)]


def _refusal(obj: KubeObject, path: KeyPath, port: int, reason: str, owner: KubeObject | None = None) -> Violation:
    detail = f"Invalid value: {port}: {reason}"
    message = f'Service "{obj.name}" is invalid: {server_path(path)}: {detail}'
    if not owner:
        return Violation("invalid", message, None, path, detail=detail, modelled=True)
    field = (*obj.at, *path)
    return Violation("invalid", message, obj.document, field, detail=detail, twin=owner.document, modelled=True)
