"""What the user's cluster holds, as far as a verdict depends on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from playground.cluster.crds.definitions import Definition
from playground.manifests.document import Document
from playground.manifests.kube_object import GroupKind, KubeObject


@dataclass(frozen=True)
class Contents:
    """By default, a cluster with nothing in it."""

    objects: Sequence[KubeObject] = ()  # each that is namespaced has its `namespace`; CRDs lack their schemas
    # Of the kinds that the release uses. A misspelt kind has the definition of the one that was meant.
    definitions: Mapping[GroupKind, Definition] = field(default_factory=dict)
    # Why an add-on's kind has no definition, where more is known than that nobody gave one.
    undefined: Mapping[GroupKind, str] = field(default_factory=dict)
    installed: Sequence[Document] | None = None  # the release that this one upgrades
    pod_security: str = ""  # the level of the release's namespace, whatever its labels say
    name_is_assumed: bool = False  # so the objects of any release may be this one's

    def of_kind(self, group: str, kind: str) -> list[KubeObject]:
        return [obj for obj in self.objects if obj.group_kind == (group, kind)]


EMPTY = Contents()
