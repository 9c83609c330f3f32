"""Helm does not take over an object that exists unless its label and annotations name this release."""

from collections.abc import Iterator
from typing import Any

from playground.cluster.contents import Contents
from playground.cluster.violation import Violation
from playground.common.values import MISSING, KeyPath, value_at, with_value
from playground.deployers.helm import MANAGED_BY
from playground.deployers.submission import Submission
from playground.manifests.cluster_objects import CRD
from playground.manifests.kube_object import KubeObject, objects_in

RELEASE_NAME = "meta.helm.sh/release-name"


def marks(submission: Submission) -> dict[KeyPath, str]:
    """What Helm writes on every object of the release."""
    return {
        MANAGED_BY: "Helm",
        ("metadata", "annotations", RELEASE_NAME): submission.release,
        ("metadata", "annotations", "meta.helm.sh/release-namespace"): submission.namespace,
    }


def owned(data: Any, submission: Submission) -> Any:
    for path, value in marks(submission).items():
        data = with_value(data, path, value)
    return data


def conflicts(released: list[KubeObject], contents: Contents, submission: Submission) -> Iterator[Violation]:
    if not contents.objects or submission.client.takes_ownership(submission):
        return
    existing = {(obj.group_kind, obj.namespace, obj.name): obj for obj in contents.objects}
    kept = {_identity(obj, submission) for obj in objects_in(contents.installed or ())}
    for obj in (obj for obj in released if _identity(obj, submission) not in kept):
        other = existing.get(_identity(obj, submission)) or existing.get((obj.group_kind, "", obj.name))
        if other and (faults := list(_wrong_marks(other, submission))):
            refusal = (
                f'{other.kind} "{other.name}" in namespace "{other.namespace}" exists and cannot be imported into the '
                f"current release: invalid ownership metadata; {'; '.join(faults)}"
            )
            message = submission.client.cannot_continue(submission, contents.installed is not None) + refusal
            detail = "it exists in the cluster, and does not belong to this release"
            # No value names a CRD, and without a field a chart's many are one finding.
            field = obj.at if obj.kind == CRD else (*obj.at, "metadata", "name")
            if contents.name_is_assumed and (owner := other.annotation(RELEASE_NAME)):
                detail = f"it belongs to the release {owner}, which may be this one: give the release's name"
                yield Violation("not-checked", message, obj.document, field, "tolerated", detail, modelled=True)
                continue
            yield Violation("not-owned", message, obj.document, field, detail=detail, modelled=True)


def _identity(obj: KubeObject, submission: Submission) -> tuple[tuple[str, str], str, str]:
    return obj.group_kind, obj.namespace or submission.namespace, obj.name


def _wrong_marks(obj: KubeObject, submission: Submission) -> Iterator[str]:
    for path, wanted in marks(submission).items():
        sort, key, actual = str(path[1]).removesuffix("s"), path[2], value_at(obj.data, path)
        if actual is MISSING:
            yield f'{sort} validation error: missing key "{key}": must be set to "{wanted}"'
        elif actual != wanted:
            yield f'{sort} validation error: key "{key}" must equal "{wanted}": current value is "{actual}"'
