"""Which deployer is meant, and which Helm it embeds."""

import re

from playground.deployers import PRODUCTS
from playground.inputs.draft import Draft
from playground.request import DeployerName
from playground.tools import programs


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
    return (draft.deployer_version if name == draft.deployer else "") or PRODUCTS[name].usual_version


def wanted_helm(draft: Draft) -> str:
    version, embedded = deployer_version(draft), PRODUCTS[deployer_name(draft)].embedded_helm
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
    product = f"{PRODUCTS[name].title} {deployer_version(draft)}"
    if not (draft.request.deployer or draft.request.helm_version or draft.deployer_version):
        draft.assume(f"The deployer is taken to be {product}.")
    if numbers(wanted)[1:2] not in ((), numbers(pinned)[1:2]):
        draft.assume(f"Helm {wanted} is not available, so the nearest renders instead: {pinned}.")
