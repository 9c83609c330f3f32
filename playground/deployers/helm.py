"""What Helm's command line does with a release. The other deployers override where they differ."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar

from playground.common.values import MISSING, value_at, with_value
from playground.deployers import hooks
from playground.manifests.document import Document
from playground.manifests.kube_object import KubeObject
from playground.request import DeployerName

if TYPE_CHECKING:
    from playground.deployers.submission import Submission

MANAGED_BY = ("metadata", "labels", "app.kubernetes.io/managed-by")
NO_NAME = "resource name may not be empty"


@dataclass(frozen=True)
class Product:
    """A deployer that the user can choose."""

    title: str  # in a sentence about one of its versions
    label: str  # standing alone
    usual_version: str
    embedded_helm: dict[str, str] = field(default_factory=dict)  # by its first version with that Helm, oldest first


class Helm:
    family = "helm"
    products: ClassVar[dict[DeployerName, Product]] = {
        "helm3": Product("Helm", "Helm 3", "3"),
        "helm4": Product("Helm", "Helm 4", "4"),
    }
    # Templates see the cluster: its exact APIs and version, `lookup`, and whether this is an upgrade.
    renders_against_cluster = True
    stores_release = True  # in a Secret, which limits its size
    upgrades_shipped_crds = False  # those in crds/
    validates_lists = True  # by itself, even where the server validates fields
    build_error = "unable to build kubernetes objects from release manifest: "

    def applies_server_side(self, helm_major: int, asked: bool | None) -> bool:
        return helm_major >= 4 and asked is not False

    def moment(self, obj: KubeObject, submission: "Submission") -> hooks.Moment:
        return self._hook_moment(obj, submission, hooks.ON_INSTALL, hooks.KNOWN)

    def for_object(self, obj: KubeObject, submission: "Submission") -> "Submission":
        """The options that hold for this object. Helm validates every hook."""
        return replace(submission, validates=True) if obj.document.hooks else submission

    def as_sent(self, obj: KubeObject, submission: "Submission") -> Any:
        """The object's data once the deployer has parsed it."""
        return obj.data

    def with_own_metadata(self, obj: KubeObject, data: Any, submission: "Submission") -> Any:
        """With the labels and annotations that the deployer writes, where they can change the server's verdict."""
        is_overwritten = not obj.document.hooks and value_at(data, MANAGED_BY) is not MISSING
        return with_value(data, MANAGED_BY, "Helm") if is_overwritten else data

    def needs_kind_before(self, obj: KubeObject, crd: KubeObject) -> bool:
        """Whether the object's kind is looked up before this CRD, a template of the same release, is created."""
        is_earlier_hook = "pre-install" in obj.document.hooks and "pre-install" not in crd.document.hooks
        return not obj.document.hooks or is_earlier_hook

    def nameless_error(self, obj: KubeObject, submission: "Submission") -> str:
        """The refusal of an object with no name; empty if it is accepted."""
        if obj.document.hooks:
            return NO_NAME
        resource = f'{obj.kind} "" in namespace "{obj.namespace or submission.namespace}"'
        return f"{self.cannot_continue(submission)}could not get information about the resource {resource}: {NO_NAME}"

    def takes_ownership(self, submission: "Submission") -> bool:
        """Whether an object that exists becomes the release's, whoever made it."""
        return bool(submission.takes_ownership)

    def cannot_continue(self, submission: "Submission", is_upgrade: bool = False) -> str:
        """What comes before a refusal that Helm finds by looking at the objects that exist."""
        unable = "unable" if submission.helm_major >= 4 else "Unable"
        return f"{unable} to continue with {'update' if is_upgrade else 'install'}: "

    def post_renders(self, document: Document, submission: "Submission") -> bool:
        """Whether the document passes through kustomize, which refuses a repeated key."""
        return False

    def repeated_object(
        self, obj: KubeObject, earlier: KubeObject, plural: str, submission: "Submission"
    ) -> tuple[str, bool]:
        """The message about an object that is rendered twice, and whether it is a refusal."""
        return f'{plural} "{obj.name}" already exists', not submission.server_side

    def apply_error(self, obj: KubeObject, namespace: str, refusal: str) -> str:
        """The server's refusal of a server-side apply, in the deployer's words."""
        return f"server-side apply failed for object {namespace}/{obj.name} {obj.gvk}: {refusal}"

    def patch_error(self, obj: KubeObject, refusal: str) -> str:
        """The server's refusal of a client-side update, in the deployer's words."""
        return f'cannot patch "{obj.name}" with kind {obj.kind}: {refusal}'

    def _hook_moment(
        self, obj: KubeObject, submission: "Submission", now: frozenset[str], ever: frozenset[str]
    ) -> hooks.Moment:
        names = obj.document.hooks
        if not names:
            return "release"
        if not submission.run_hooks or not hooks.KNOWN.issuperset(names):
            return "never"
        return "install-hook" if now.intersection(names) else "later" if ever.intersection(names) else "never"
