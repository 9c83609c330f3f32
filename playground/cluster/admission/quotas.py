"""ResourceQuotas. What they count is really created, one by one, in a fresh namespace that has copies of them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import Any

from playground.cluster.admission.creations import Creation
from playground.cluster.admission.replica import LIMIT_RANGES, QUOTAS, Replica, storable
from playground.cluster.server.api import MERGE_PATCH, Answer
from playground.cluster.validation import services
from playground.cluster.violation import Violation
from playground.common import limits
from playground.common.errors import BadRequest
from playground.common.values import value_at, with_value
from playground.manifests.kube_object import KubeObject, mapping

BY_QUOTA = re.compile(r"(?:exceeded|failed|insufficient) quota.*", re.DOTALL)
QUANTITY = re.compile(r"([+-]?[\d.]+(?:[eE][+-]?\d{1,3})?)([KMGTPE]i|[numkMGTPE]|)")
UNITS = {unit: Decimal(1000) ** power for power, unit in enumerate([*"num", "", *"kMGTPE"], -3)}
UNITS |= {f"{unit}i": Decimal(1024) ** power for power, unit in enumerate("KMGTPE", 1)}
BOUNDLESS = "1P"
Usage = dict[str, dict[str, Any]]  # by quota and resource


@dataclass(frozen=True)
class Quotas:
    """Those of one namespace."""

    namespace: str
    objects: list[KubeObject]
    limit_ranges: list[KubeObject]  # their defaults count too

    def count(self, creation: Creation) -> bool:
        names = (name for quota in self.objects for name in _hard(quota))
        return creation.namespace == self.namespace and creation.resource.qualified in map(_counted_by, names)

    def judge(
        self, replica: Replica, created: list[Creation], hooks: list[Creation], installed: list[Creation]
    ) -> Iterator[tuple[Creation, Violation]]:
        """What the installed release uses is given back first, since the new one takes its place.

        Hooks come and go, so each has only to fit by itself.
        """
        returned = self._usage_of(replica, installed) if installed else {}
        scratch = self._copied(
            replica, {quota.name: _used(quota, returned.get(quota.name, {})) for quota in self.objects}
        )
        stored = 0
        for number, creation in enumerate([*hooks, *created]):
            for made, answer in enumerate(_create(replica, scratch, creation, number, creation in hooks)):
                if refusal := BY_QUOTA.search(answer.message if answer.status == 403 else ""):
                    message = answer.message.replace(_suffix(number, made), "")
                    share = f"only {made} of {creation.count} fit: " if made else ""
                    yield creation, creation.refusal("quota", message, share + refusal[0], ("spec",), joint=True)
                elif (stored := stored + 1) > limits.ADMISSION_OBJECTS.value:
                    yield (
                        creation,
                        creation.not_checked(str(limits.ADMISSION_OBJECTS.exceeded()).replace("Over", "over")),
                    )
                    return

    def _usage_of(self, replica: Replica, installed: list[Creation]) -> Usage:
        scratch = self._copied(replica, None)
        answers = (each for number, own in enumerate(installed) for each in _create(replica, scratch, own, number))
        list(islice(answers, limits.ADMISSION_OBJECTS.value))
        stored = replica.send("GET", QUOTAS.path(scratch)).body["items"]
        return {quota["metadata"]["name"]: quota["status"]["used"] for quota in stored}

    def _copied(self, replica: Replica, used: Usage | None) -> str:
        """With no `used`, the copies only measure."""
        scratch = replica.scratch_namespace()
        for limit_range in self.limit_ranges:
            replica.store_given(LIMIT_RANGES, scratch, limit_range)
        for quota in self.objects:
            replica.store_given(QUOTAS, scratch, quota)
            hard = _hard(quota) if used else dict.fromkeys(_hard(quota), BOUNDLESS)
            _set_status(replica, scratch, quota.name, hard, used[quota.name] if used else dict.fromkeys(hard, "0"))
        if self.limit_ranges:
            replica.await_marker(replica.mark_limit_ranges)
        replica.await_marker(lambda namespace: _mark(replica, namespace))
        return scratch


def _create(replica: Replica, scratch: str, creation: Creation, number: int, dry_run: bool = False) -> Iterator[Answer]:
    """Up to the first that is refused."""
    data = storable(services.unallocated(creation.data), scratch)
    path = creation.resource.path(scratch) + ("?dryRun=All" if dry_run else "")
    for made in range(creation.count):
        named = with_value(data, ("metadata", "name"), creation.name + _suffix(number, made)) if creation.at else data
        yield (answer := replica.send("POST", path, named))
        if not answer.accepted:
            return


def _suffix(number: int, made: int) -> str:
    return f"-copy-{number}-{made}"


def _mark(replica: Replica, namespace: str) -> None:
    none = {"persistentvolumeclaims": "0"}
    replica.store(QUOTAS, namespace, {"metadata": {"name": "marker"}, "spec": {"hard": none}})
    _set_status(replica, namespace, "marker", none, none)


def _set_status(replica: Replica, namespace: str, name: str, hard: dict[str, Any], used: dict[str, Any]) -> None:
    """In a cluster, a controller does."""
    status = {"status": {"hard": hard, "used": used}}
    if not replica.send("PATCH", f"{QUOTAS.path(namespace, name)}/status", status, MERGE_PATCH).accepted:
        raise BadRequest(f"Kubernetes refuses the cluster's ResourceQuota {name}: check status.used.")


def _hard(quota: KubeObject) -> dict[str, Any]:
    return mapping(value_at(quota.data, ("spec", "hard")))


def _used(quota: KubeObject, returned: dict[str, Any]) -> dict[str, Any]:
    given = mapping(value_at(quota.data, ("status", "used")))
    used = {name: given.get(name, "0") for name in _hard(quota)}
    return used | {name: f"{max(amount(used[name]) - amount(own), Decimal(0)):f}" for name, own in returned.items()}


def amount(quantity: Any) -> Decimal:
    """One that Kubernetes would refuse counts as none."""
    match = QUANTITY.fullmatch(str(quantity).strip())
    return Decimal(match[1]) * UNITS[match[2]] if match and match[1].count(".") < 2 and match[1] != "." else Decimal(0)


def _counted_by(name: str) -> str:
    """The resource whose creation a quota's entry limits."""
    if name.startswith("count/"):
        return name.removeprefix("count/")
    if name.endswith(("requests.storage", "persistentvolumeclaims")):
        return "persistentvolumeclaims"
    counts = ("services", "configmaps", "secrets", "replicationcontrollers", "resourcequotas")
    return own if (own := name.partition(".")[0]) in counts else "pods"
