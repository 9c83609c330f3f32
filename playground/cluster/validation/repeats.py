"""Keys and objects that are written twice, which each deployer takes differently."""

from collections.abc import Iterator

from playground.cluster.crds.definitions import Definition
from playground.cluster.server.catalog import Catalog
from playground.cluster.violation import Outcome, Submission, Violation
from playground.manifests.document import Document
from playground.manifests.kube_object import GroupKind, KubeObject, text_at

POST_RENDER = "error while running post render on files: "


def is_post_rendered(document: Document, submission: Submission) -> bool:
    """By Flux's kustomize step. Helm 3 keeps hooks from it."""
    rendered = submission.deployer == "flux" and document not in submission.crds
    return rendered and (submission.helm_major >= 4 or not document.hooks)


def repeated_keys(document: Document, submission: Submission) -> Iterator[Violation]:
    for path, entries in document.repeated_keys.items():
        first, second = (document.line_at(key.start) for key, _ in entries[:2])
        detail = f'mapping key "{path[-1]}" already defined at line {first}'
        message = f"{POST_RENDER}map[string]interface {{}}(nil): yaml: unmarshal errors:\n  line {second}: {detail}"
        outcome: Outcome = "refused" if is_post_rendered(document, submission) else "tolerated"
        yield Violation("duplicate-key", message, document, path, outcome, detail, modelled=True)


def repeated_objects(
    objects: list[KubeObject], catalog: Catalog, definitions: dict[GroupKind, Definition], submission: Submission
) -> Iterator[Violation]:
    seen: dict[tuple[GroupKind, str, str], KubeObject] = {}
    for obj in objects:
        group_kind = obj.group_kind
        scope = catalog.resource(obj) or definitions.get(group_kind)
        namespace = "" if scope and not scope.namespaced else obj.namespace or submission.namespace
        if obj.name and (twin := seen.get((group_kind, namespace, obj.name))):
            message, outcome = _verdict(obj, twin, _plural(obj, catalog, definitions), submission)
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


def _verdict(obj: KubeObject, twin: KubeObject, plural: str, submission: Submission) -> tuple[str, Outcome]:
    group, kind = obj.group_kind
    same_id = (obj.api_version, obj.namespace or "default") == (twin.api_version, twin.namespace or "default")
    if submission.deployer == "flux" and same_id:
        version = obj.api_version.rpartition("/")[2]
        name = f"{kind}.{version}.{group or '[noGrp]'}/{obj.name}.{obj.namespace or '[noNs]'}"
        return f"{POST_RENDER}may not add resource with an already registered id: {name}", "refused"
    last_wins: Outcome = "tolerated" if obj.data == twin.data else "ignored"
    if submission.deployer == "argocd":
        name = f"{group}/{kind}/{obj.namespace or submission.namespace}/{obj.name}"
        return f"RepeatedResourceWarning: Resource {name} appeared 2 times among application resources.", last_wins
    return f'{plural} "{obj.name}" already exists', last_wins if submission.server_side else "refused"


def _plural(obj: KubeObject, catalog: Catalog, definitions: dict[GroupKind, Definition]) -> str:
    if resource := catalog.resource(obj):
        return resource.qualified
    definition = definitions.get(obj.group_kind)
    plural = text_at(definition.spec, "names", "plural") if definition else f"{obj.kind.lower()}s"
    return f"{plural}.{obj.group_kind[0]}"
