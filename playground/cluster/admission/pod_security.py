"""Pod Security, judged by the shared server: its verdict depends on a namespace's level, and on nothing else in it.

So there is one namespace for each level and version, which holds nothing of any user's.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from playground.cluster.admission.creations import PODS, Creation
from playground.cluster.server.api import Answer
from playground.cluster.server.catalog import Catalog
from playground.cluster.violation import Violation
from playground.common.values import KeyPath, dotted, leaves, value_at, with_value
from playground.manifests.kube_object import sequence
from playground.tools.apiserver import DEPLOYER, POD_SECURITY_SINCE

LABEL = "pod-security.kubernetes.io/"
LEVELS = ("privileged", "baseline", "restricted")
VIOLATES = re.compile(r'violates PodSecurity "[^"]*": (.*)', re.DOTALL)
CHECK = re.compile(r'(?:^|, )([^(),]+?) \(((?:"[^"]*"|[^")])*)\)')
# The checks that a pod fails by leaving something out, with the field of a securityContext that passes each.
HARDENING: dict[str, tuple[KeyPath, Any]] = {
    "allowPrivilegeEscalation != false": (("allowPrivilegeEscalation",), False),
    "unrestricted capabilities": (("capabilities", "drop"), ["ALL"]),
    "runAsNonRoot != true": (("runAsNonRoot",), True),
    "seccompProfile": (("seccompProfile", "type"), "RuntimeDefault"),
}
Test = Callable[[KeyPath, Any, str], object]  # of a field's path, its value, and the server's words on the check
# By a word in the check's name: which fields ask for what it forbids.
FORBIDDEN: dict[str, Test] = {
    "host namespaces": lambda path, value, _: path[-1] in ("hostNetwork", "hostPID", "hostIPC") and value,
    "hostPort": lambda path, value, _: path[-1] == "hostPort" and value,
    "hostProcess": lambda path, value, _: path[-1] == "hostProcess" and value,
    "privileged": lambda path, value, _: path[-1] == "privileged" and value,
    "capabilities": lambda path, value, said: path[-3:-1] == ("capabilities", "add") and f'"{value}"' in said,
    "hostPath volumes": lambda path, _, __: path[0] == "volumes" and path[2:3] == ("hostPath",),
    "volume types": lambda path, _, said: path[0] == "volumes" and path[2:] and f'"{path[2]}"' in said,
    "runAsUser=0": lambda path, value, _: path[-1] == "runAsUser" and value == 0,
    "seccompProfile": lambda path, value, _: path[-2:] == ("seccompProfile", "type") and value == "Unconfined",
    "AppArmor": lambda path, value, _: path[-2:] == ("appArmorProfile", "type") and value == "Unconfined",
    "seLinuxOptions": lambda path, _, __: "seLinuxOptions" in path and path[-1] != "level",
    "procMount": lambda path, value, _: path[-1] == "procMount" and value != "Default",
    "sysctl": lambda path, value, said: "sysctls" in path and path[-1] == "name" and value in said,
    "lifecycle host": lambda path, value, _: path[-2:] in (("httpGet", "host"), ("tcpSocket", "host")) and value,
}


@dataclass(frozen=True)
class Standard:
    level: str
    version: str
    enforced: bool

    @staticmethod
    def of(labels: dict[str, Any]) -> list["Standard"]:
        """As the server reads a namespace's labels: a level that it does not know is the strictest."""
        found = []
        for mode in ("enforce", "warn"):
            level, version = labels.get(LABEL + mode, LEVELS[0]), str(labels.get(f"{LABEL}{mode}-version"))
            version = version if re.fullmatch(r"v1\.(?:0|[1-9]\d?)", version) else "latest"
            if level != LEVELS[0]:
                found.append(Standard(level if level in LEVELS else LEVELS[-1], version, mode == "enforce"))
        return found


def judge(catalog: Catalog, pod: Creation, standards: list[Standard]) -> list[Violation]:
    if catalog.minor < POD_SECURITY_SINCE:
        return [pod.not_checked(f"Kubernetes {catalog.api.version} has no Pod Security admission")]
    for standard in standards:
        answer = _submit(catalog, pod, standard)
        if breach := VIOLATES.search(answer.message if answer.status == 403 else ""):
            found = list(_violations(pod, answer.message, breach[1]))
            return (
                found
                if standard.enforced
                else [replace(found[0], outcome="tolerated", detail=breach[1], label="warned about")]
            )
        if not answer.accepted:
            return [pod.not_checked("the server refuses such a pod for another reason", answer.message)]
    return []


def containers(spec: Any) -> list[KeyPath]:
    lists = ("initContainers", "containers")
    return [(name, index) for name in lists for index in range(len(sequence(value_at(spec, (name,)))))]


def _submit(catalog: Catalog, pod: Creation, standard: Standard) -> Answer:
    api, namespace = catalog.api, f"pod-security-{standard.level}-{standard.version.replace('.', '-')}"
    labels = {f"{LABEL}enforce": standard.level, f"{LABEL}enforce-version": standard.version}
    api.verdict(api.send("POST", "/api/v1/namespaces", {"metadata": {"name": namespace, "labels": labels}}))
    data = with_value(pod.data, ("metadata", "namespace"), namespace)
    return api.verdict(api.send("POST", f"{PODS.path(namespace)}?dryRun=All", data, user=DEPLOYER), 404, 500)


def _violations(pod: Creation, message: str, breaches: str) -> Iterator[Violation]:
    """One for each check that forbids something the pod asks for, and one for all that it has left out."""
    spec, lacking = value_at(pod.owner.data, (*pod.at, "spec")), dict[str, str]()
    for check, said in CHECK.findall(breaches) or [(breaches, "")]:
        tests = [test for word, test in FORBIDDEN.items() if word in check]
        fields = [path for path, value in leaves(spec) if any(test(path, value, said) for test in tests)]
        # A hostPath is one fault, though it has a path and a type.
        fields = list(dict.fromkeys(path[:3] if path[0] == "volumes" else path for path in fields))
        is_lack = check in HARDENING and re.search(r"must set|runAsNonRoot=false", said)
        lacking |= {check: said} if is_lack else {}
        if fields or not is_lack:
            *others, last = [("spec", *field) for field in fields or [()]]
            refusal = pod.refusal("pod-security", message, f"{check} ({said})", last, joint=not fields)
            yield replace(refusal, others=tuple((*pod.at, *field) for field in others))
    if lacking:
        demands = (HARDENING[check] for check in lacking)
        detail = "the securityContext needs " + ", ".join(
            f"`{dotted(path)}: {json.dumps(value)}`" for path, value in demands
        )
        named = (
            path for path in containers(spec) if f'"{value_at(spec, (*path, "name"))}"' in " ".join(lacking.values())
        )
        yield pod.refusal("unhardened", message, detail, ("spec", *next(named, ()), "securityContext"))
