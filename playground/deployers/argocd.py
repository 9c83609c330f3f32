"""Argo CD, which only renders with Helm, always as an install, and applies the objects as kubectl does."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

import msgspec

from playground.common.values import with_value
from playground.deployers import hooks
from playground.deployers.helm import NO_NAME, Helm, Product
from playground.manifests.kube_object import KubeObject, text_at
from playground.request import DeployerName

if TYPE_CHECKING:
    from playground.deployers.submission import Submission

EMBEDDED_HELM = {
    "2.0": "3.5",
    "2.1": "3.6",
    "2.2": "3.7",
    "2.3": "3.8",
    "2.5": "3.10",
    "2.7": "3.11",
    "2.8": "3.12",
    "2.10": "3.14",
    "2.12": "3.15",
    "2.14": "3.16",
    "3.0": "3.17",
    "3.1": "3.18",
    "3.3": "3.19",
    "3.5": "4.2",
}
HOOK = "argocd.argoproj.io/hook"
LAST_APPLIED = ("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")
ANNOTATION_BYTES = 256 * 1024


class ArgoCD(Helm):
    family = "argocd"
    products: ClassVar[dict[DeployerName, Product]] = {"argocd": Product("Argo CD", "Argo CD", "3.4", EMBEDDED_HELM)}
    renders_against_cluster = False
    stores_release = False
    upgrades_shipped_crds = True
    validates_lists = False
    build_error = ""

    def applies_server_side(self, helm_major: int, asked: bool | None) -> bool:
        return bool(asked)

    def moment(self, obj: KubeObject, submission: "Submission") -> hooks.Moment:
        phase = obj.annotation(HOOK)
        if not phase or not hooks.KNOWN.issuperset(obj.document.hooks):
            return self._hook_moment(obj, submission, hooks.ON_INSTALL | hooks.ON_UPGRADE, hooks.ON_DELETE)
        return "never" if phase == "Skip" else "install-hook" if "Sync" in phase and phase != "SyncFail" else "later"

    def for_object(self, obj: KubeObject, submission: "Submission") -> "Submission":
        """An object may have sync options of its own."""
        options = {option.strip() for option in obj.annotation("argocd.argoproj.io/sync-options").split(",")}
        server_side = submission.server_side or "ServerSideApply=true" in options
        return replace(
            submission,
            server_side=server_side and "ServerSideApply=false" not in options,
            validates=submission.validates and "Validate=false" not in options,
            replaces=submission.replaces or "Replace=true" in options,
        )

    def as_sent(self, obj: KubeObject, submission: "Submission") -> Any:
        return obj.data if submission.server_side else _without_nulls(obj.data)

    def with_own_metadata(self, obj: KubeObject, data: Any, submission: "Submission") -> Any:
        keeps_copy = not (submission.server_side or submission.replaces)
        if keeps_copy and len(copy := msgspec.json.encode(data)) > ANNOTATION_BYTES // 2:
            return with_value(data, LAST_APPLIED, copy.decode())
        return data

    def takes_ownership(self, submission: "Submission") -> bool:
        return True

    def needs_kind_before(self, obj: KubeObject, crd: KubeObject) -> bool:
        return False

    def nameless_error(self, obj: KubeObject, submission: "Submission") -> str:
        """A hook is created, not applied, and so can do with a `generateName`."""
        is_hook = obj.document.hooks or obj.annotation(HOOK)
        return "" if is_hook and text_at(obj.data, "metadata", "generateName") else NO_NAME

    def repeated_object(
        self, obj: KubeObject, earlier: KubeObject, plural: str, submission: "Submission"
    ) -> tuple[str, bool]:
        name = "/".join([*obj.group_kind, obj.namespace or submission.namespace, obj.name])
        return f"RepeatedResourceWarning: Resource {name} appeared 2 times among application resources.", False

    def apply_error(self, obj: KubeObject, namespace: str, refusal: str) -> str:
        return refusal

    def patch_error(self, obj: KubeObject, refusal: str) -> str:
        return refusal


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(child) for key, child in value.items() if child is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
