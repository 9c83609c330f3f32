"""Where a Service's dry run differs from the real thing: addresses and node ports are allocated by the cluster."""

import re
from collections.abc import Iterator
from typing import Any

from playground.cluster.server.api import Answer
from playground.cluster.validation.schema_errors import server_path
from playground.cluster.violation import Objection
from playground.common.values import MISSING, KeyPath, value_at, with_value
from playground.manifests.kube_object import Subject, sequence, text_at

SERVICE = ("", "Service")
ADDRESS = ("spec", "clusterIP")
NODE_PORTS = range(30000, 32768)
OUT_OF_RANGE = "provided port is not in the valid range. The range of valid ports is 30000-32767"
TAKEN = "provided port is already allocated"
FOREIGN_ADDRESS = re.compile(r"failed to allocated? (?:IP|ip)|provided IP|not configured on this cluster")


def refuses_address(answer: Answer) -> bool:
    return answer.status == 422 and bool(FOREIGN_ADDRESS.search(answer.message))


def allocation_faults(subject: Subject, known: list[Objection]) -> Iterator[Objection]:
    if subject.group_kind != SERVICE:
        return
    reported = {objection.field for objection in known}
    for path, port in node_ports(subject).items():
        if port not in NODE_PORTS and path not in reported:
            yield _refusal(subject, path, port, OUT_OF_RANGE)
    if text_at(subject.data, *ADDRESS) not in ("", "None") and ADDRESS not in reported:
        detail = "whether the address is free, and within the Service range, depends on the cluster"
        yield Objection("not-checked", f"spec.clusterIP: {detail}", None, ADDRESS, "tolerated", detail)


def without_addresses(data: Any) -> Any:
    for key in ("clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"):
        data = with_value(data, ("spec", key), MISSING)
    return data


def node_ports(subject: Subject) -> dict[KeyPath, int]:
    if subject.kind != "Service" or text_at(subject.data, "spec", "type") not in ("NodePort", "LoadBalancer"):
        return {}
    count = len(sequence(value_at(subject.data, ("spec", "ports"))))
    paths: list[KeyPath] = [("spec", "ports", index, "nodePort") for index in range(count)]
    paths.append(("spec", "healthCheckNodePort"))
    return {path: port for path in paths if type(port := value_at(subject.data, path)) is int and port}


def shared_node_ports(subjects: list[Subject]) -> Iterator[Objection]:
    owners: dict[int, Subject] = {}
    for subject in subjects:
        for path, port in node_ports(subject).items():
            owner = owners.setdefault(port, subject)
            if (owner.name, owner.namespace) != (subject.name, subject.namespace):
                yield _refusal(subject, path, port, TAKEN, owner)


def frozen_address(before: Subject, after: Subject) -> list[Objection]:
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
    return [Objection("immutable", message, None, field, detail=detail, modelled=True)]


def _refusal(subject: Subject, path: KeyPath, port: int, reason: str, owner: Subject | None = None) -> Objection:
    detail = f"Invalid value: {port}: {reason}"
    message = f'Service "{subject.name}" is invalid: {server_path(path)}: {detail}'
    if not owner:
        return Objection("invalid", message, None, path, detail=detail, modelled=True)
    field = (*subject.at, *path)
    return Objection("invalid", message, subject.document, field, detail=detail, twin=owner.document, modelled=True)
