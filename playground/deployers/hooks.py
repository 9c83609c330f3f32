"""When, if ever, a deployer submits an object."""

from typing import Literal

from playground.cluster.violation import Submission, Violation
from playground.manifests.kube_object import KubeObject

Moment = Literal["release", "install-hook", "later", "never"]
ON_INSTALL = frozenset({"pre-install", "post-install"})
ON_UPGRADE = frozenset({"pre-upgrade", "post-upgrade"})
ON_DELETE = frozenset({"pre-delete", "post-delete"})
KNOWN = ON_INSTALL | ON_UPGRADE | ON_DELETE | {"pre-rollback", "post-rollback", "test", "test-success"}
HELM_2_HOOKS = ("crd-install", "test-failure")


def moment(obj: KubeObject, submission: Submission) -> Moment:
    hooks = obj.document.hooks
    if not KNOWN.issuperset(hooks):
        return "never"
    if not submission.by_helm and (phase := obj.annotation("argocd.argoproj.io/hook")):
        return "never" if phase == "Skip" else "install-hook" if "Sync" in phase and phase != "SyncFail" else "later"
    if not hooks:
        return "release"
    if not submission.run_hooks:
        return "never"
    now, later = (ON_INSTALL, KNOWN - ON_INSTALL) if submission.by_helm else (ON_INSTALL | ON_UPGRADE, ON_DELETE)
    return "install-hook" if now.intersection(hooks) else "later" if later.intersection(hooks) else "never"


def unknown_hook(obj: KubeObject) -> list[Violation]:
    """Helm drops the object while rendering, whoever deploys."""
    unknown = [name for name in obj.document.hooks if name not in KNOWN]
    if not unknown:
        return []
    written = ",".join(obj.document.hooks)
    return [
        Violation(
            "unknown-hook",
            f'info: skipping unknown hook: "{written}"',
            obj.document,
            ("metadata", "annotations", "helm.sh/hook"),
            "tolerated" if unknown[0] in HELM_2_HOOKS else "ignored",  # kept on purpose by charts that serve both
            detail=f'unknown hook "{unknown[0]}"',
            alternatives=tuple(sorted(KNOWN)),
        )
    ]
