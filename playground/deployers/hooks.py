"""The names of Helm's hooks."""

from typing import Literal

# When a deployer submits an object: with the release, in a hook of the install, in a later hook, or not at all.
Moment = Literal["release", "install-hook", "later", "never"]

ANNOTATION = "helm.sh/hook"
ON_INSTALL = frozenset({"pre-install", "post-install"})
ON_UPGRADE = frozenset({"pre-upgrade", "post-upgrade"})
ON_DELETE = frozenset({"pre-delete", "post-delete"})
KNOWN = ON_INSTALL | ON_UPGRADE | ON_DELETE | {"pre-rollback", "post-rollback", "test", "test-success"}
HELM_2_HOOKS = ("crd-install", "test-failure")  # kept on purpose by charts that serve Helm 2 as well
