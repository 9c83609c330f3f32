"""Keys and objects that are written twice, which each deployer takes differently."""

from collections.abc import Iterator

from playground.cluster.crds.definitions import Definition
from playground.cluster.server.catalog import Catalog
from playground.cluster.violation import Outcome, Violation
from playground.deployers.flux import POST_RENDER_ERROR
from playground.deployers.submission import Submission
from playground.manifests.document import Document
from playground.manifests.kube_object import GroupKind, KubeObject, text_at


def repeated_keys(document: Document, submission: Submission) -> Iterator[Violation]:
    for path, entries in document.repeated_keys.items():
        first, second = (document.line_at(key.start) for key, _ in entries[:2])
        detail = f'mapping key "{path[-1]}" already defined at line {first}'
        cause = f"map[string]interface {{}}(nil): yaml: unmarshal errors:\n  line {second}: {detail}"
        outcome: Outcome = "refused" if submission.client.post_renders(document, submission) else "tolerated"
        yield Violation("duplicate-key", POST_RENDER_ERROR + cause, document, path, outcome, detail, modelled=True)


def repeated_objects(
    objects: list[KubeObject], catalog: Catalog, definitions: dict[GroupKind, Definition], submission: Submission
) -> Iterator[Violation]:
    seen: dict[tuple[GroupKind, str, str], KubeObject] = {}
    for obj in objects:
        group_kind = obj.group_kind
        scope = catalog.resource(obj) or definitions.get(group_kind)
        namespace = "" if scope and not scope.namespaced else obj.namespace or submission.namespace
        if obj.name and (twin := seen.get((group_kind, namespace, obj.name))):
            plural = _plural(obj, catalog, definitions)
            message, is_refused = submission.client.repeated_object(obj, twin, plural, submission)
            outcome: Outcome = "refused" if is_refused else "tolerated" if obj.data == twin.data else "ignored"
            field = (*obj.at, "metadata", "name")
            yield Violation(
                "duplicate-object",
                message,
                obj.document,
                field,
                outcome,
                "already exists",
                twin=twin.document,
                modelled=True,
            )
        seen[group_kind, namespace, obj.name] = obj


def _plural(obj: KubeObject, catalog: Catalog, definitions: dict[GroupKind, Definition]) -> str:
    if resource := catalog.resource(obj):
        return resource.qualified
    definition = definitions.get(obj.group_kind)
    plural = text_at(definition.spec, "names", "plural") if definition else f"{obj.kind.lower()}s"
    return f"{plural}.{obj.group_kind[0]}"
