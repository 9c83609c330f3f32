"""Which deployer is meant, and which Helm it embeds."""

import re

from playground.inputs.draft import Draft
from playground.request import DeployerName
from playground.tools import programs

# The deployer's first version with each Helm, oldest first.
EMBEDDED: dict[DeployerName, dict[str, str]] = {
    "terraform2": {"2.0": "3.3", "2.6": "3.9", "2.9": "3.11", "2.10": "3.12", "2.12": "3.13", "2.14.1": "3.15"},
    "terraform3": {"3.0": "3.17", "3.1": "3.18"},
    "flux": {"2.0": "3.12", "2.2": "3.13", "2.3": "3.14", "2.4": "3.16", "2.5": "3.17", "2.7": "3.19", "2.8": "4.2"},
    "argocd": {
        "2.0": "3.12",
        "2.10": "3.14",
        "2.13": "3.15",
        "2.14": "3.16",
        "3.0": "3.17",
        "3.1": "3.18",
        "3.3": "3.19",
        "3.5": "4.2",
    },
}
USUAL: dict[DeployerName, tuple[str, str]] = {
    "helm3": ("Helm", "3"),
    "helm4": ("Helm", "4"),
    "terraform2": ("Terraform's Helm provider", "2.17"),
    "terraform3": ("Terraform's Helm provider", "3.1.2"),
    "flux": ("Flux", "2.7"),
    "argocd": ("Argo CD", "3.4"),
}


def numbers(version: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d{1,9}", version)[:3])


def deployer_name(draft: Draft) -> DeployerName:
    name = draft.request.deployer or draft.deployer or "helm3"
    if name in ("helm3", "helm4") and draft.request.helm_version:
        return "helm4" if programs.helm(draft.request.helm_version).version.startswith("4") else "helm3"
    return name


def deployer_version(draft: Draft) -> str:
    """What the paste says counts only while it is about the chosen deployer."""
    name = deployer_name(draft)
    return (draft.deployer_version if name == draft.deployer else "") or USUAL[name][1]


def wanted_helm(draft: Draft) -> str:
    version, embedded = deployer_version(draft), EMBEDDED.get(deployer_name(draft))
    if draft.request.helm_version or not embedded:
        return draft.request.helm_version or version
    reached = [helm for since, helm in embedded.items() if numbers(since) <= numbers(version)]
    return reached[-1] if reached else next(iter(embedded.values()))


def helm_version(draft: Draft) -> str:
    return programs.helm(wanted_helm(draft)).version


def is_helm4(draft: Draft) -> bool:
    return helm_version(draft).startswith("4")


def note_assumptions(draft: Draft) -> None:
    name, wanted, pinned = deployer_name(draft), wanted_helm(draft), helm_version(draft)
    product = f"{USUAL[name][0]} {deployer_version(draft)}"
    if not (draft.request.deployer or draft.request.helm_version or draft.deployer_version):
        draft.assume(f"The deployer is taken to be {product}.")
    if numbers(wanted)[1:2] not in ((), numbers(pinned)[1:2]):
        draft.assume(f"Helm {wanted} is not available, so the nearest renders instead: {pinned}.")
