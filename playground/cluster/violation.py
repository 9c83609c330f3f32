"""What a deployer or an API server has to say against the rendered objects."""

from dataclasses import dataclass
from typing import Literal

from playground.common.values import KeyPath
from playground.manifests.document import Document

Kind = Literal[
    "malformed",  # not an object: no apiVersion, kind or name
    "type",
    "unknown-field",
    "invalid",
    "duplicate-key",
    "duplicate-entry",
    "duplicate-object",
    "removed-api",
    "unknown-kind",
    "deprecated",
    "immutable",
    "release-too-large",
    "not-owned",  # it exists, and belongs to no release or to another
    "pod-security",  # a pod asks for what its namespace's level forbids
    "unhardened",  # a pod lacks what that level demands
    "policy",
    "limit-range",
    "quota",
    "not-checked",
]
Outcome = Literal["refused", "ignored", "tolerated"]


@dataclass(frozen=True)
class Violation:
    """One thing wrong with one object. An object with three wrong fields gives three."""

    kind: Kind
    message: str  # the real tool's words, whole
    document: Document | None
    # Into the document, list indexes included. It may name a field that is missing.
    field: KeyPath = ()
    # `refused`: the deployment fails. `ignored`: it succeeds, and this field or object, or its pods, are lost.
    # `tolerated`: it succeeds here, though another deployer or version would refuse, or the hook fires later.
    outcome: Outcome = "refused"
    detail: str = ""  # the part of the message about this field, without the field's name
    others: tuple[KeyPath, ...] = ()  # the entries that `field` repeats
    twin: Document | None = None  # the earlier copy of a repeated object
    expected: str = ""  # for `type`: string, integer, number, boolean, array or object
    # Served apiVersions for `removed-api` and `deprecated`; the sibling fields that exist for `unknown-field`.
    # For `unknown-kind`: apiVersions if `field` is the apiVersion, the group's kinds if it is the kind.
    alternatives: tuple[str, ...] = ()
    modelled: bool = False
    joint: bool = False  # a rule on a whole map or list, which does not say what entry breaks it
    label: str = ""  # for its lines, where the outcome's name would mislead


def bytes_of(violations: list[Violation]) -> int:
    """Roughly. An object's violations often share one message."""
    return 500 * len(violations) + sum(map(len, {violation.message for violation in violations}))
