"""The changes of an upgrade that cannot be tried, because a stored CRD would bear on other visitors' verdicts."""

from collections.abc import Iterator, Sequence

from playground.cluster.crds.cel import RULES, uses_old_value
from playground.cluster.crds.definitions import Definition, definitions_in
from playground.cluster.validation.install import placed
from playground.cluster.violation import Violation
from playground.common.values import KeyPath, dotted, value_at
from playground.deployers.submission import Submission
from playground.manifests.cluster_objects import CRD
from playground.manifests.document import Document
from playground.manifests.kube_object import KubeObject, sequence


def shipped_definitions(old_crds: Sequence[Document], submission: Submission) -> Iterator[Violation]:
    """Those in crds/, which only Argo CD applies on every upgrade."""
    existing = definitions_in(old_crds)
    for group_kind, after in definitions_in(submission.crds).items():
        before = existing.get(group_kind)
        if not submission.client.upgrades_shipped_crds and (not before or before.spec != after.spec):
            detail = (
                f"it {'differs from the installed one' if before else 'is new'}, and Helm does not apply crds/ "
                "on an upgrade, so the check takes it to be applied in some other way"
            )
            yield from placed([_not_checked(after.obj, (), detail)], after.obj)
        elif before:
            yield from placed(change(before.obj, after.obj, None), after.obj)


def change(before: KubeObject, after: KubeObject, definition: Definition | None) -> Iterator[Violation]:
    if after.kind == CRD and Definition(before).spec != Definition(after).spec:
        detail = "its change was not tried against the installed definition and the resources stored under it"
        yield _not_checked(after, ("spec",), detail)
    elif definition and (ruled := _under_transition_rules(before, after, definition)):
        fields = ", ".join(dotted(path) or "the object" for path in ruled[:5])
        yield _not_checked(after, ruled[0], f"the CEL rules on changing {fields} were not checked")


def _under_transition_rules(before: KubeObject, after: KubeObject, definition: Definition) -> list[KeyPath]:
    """The changed fields whose rules compare them with their old value."""
    schema = definition.schema(after.api_version)
    return [
        visit.path
        for visit in (schema.walk(after.data) if schema else ())
        if visit.schema and visit.value != value_at(before.data, visit.path)
        if any(map(uses_old_value, sequence(visit.schema.rules.get(RULES))))
    ]


def _not_checked(obj: KubeObject, field: KeyPath, detail: str) -> Violation:
    return Violation("not-checked", f"{obj.kind} {obj.name}: {detail}", None, field, "tolerated", detail)
