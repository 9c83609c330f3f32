"""Keys and objects that are written twice, which each deployer takes differently."""

from collections.abc import Iterator

from playground.cluster.crds.definitions import Definition
from playground.cluster.server.catalog import Catalog
from playground.cluster.violation import Objection, Outcome, Submission
from playground.manifests.document import Document
from playground.manifests.kube_object import GroupKind, Subject, text_at

POST_RENDER = "error while running post render on files: "


def is_post_rendered(document: Document, submission: Submission) -> bool:
    """By Flux's kustomize step. Helm 3 keeps hooks from it."""
    rendered = submission.deployer == "flux" and document not in submission.crds
    return rendered and (submission.helm_major >= 4 or not document.hooks)


def repeated_keys(document: Document, submission: Submission) -> Iterator[Objection]:
    for path, entries in document.repeated_keys.items():
        first, second = (document.line_at(key.start) for key, _ in entries[:2])
        detail = f'mapping key "{path[-1]}" already defined at line {first}'
        message = f"{POST_RENDER}map[string]interface {{}}(nil): yaml: unmarshal errors:\n  line {second}: {detail}"
        outcome: Outcome = "refused" if is_post_rendered(document, submission) else "tolerated"
        yield Objection("duplicate-key", message, document, path, outcome, detail, modelled=True)


def repeated_objects(
    subjects: list[Subject], catalog: Catalog, definitions: dict[GroupKind, Definition], submission: Submission
) -> Iterator[Objection]:
    seen: dict[tuple[GroupKind, str, str], Subject] = {}
    for subject in subjects:
        group_kind = subject.group_kind
        scope = catalog.resource(subject) or definitions.get(group_kind)
        namespace = "" if scope and not scope.namespaced else subject.namespace or submission.namespace
        if subject.name and (twin := seen.get((group_kind, namespace, subject.name))):
            message, outcome = _verdict(subject, twin, _plural(subject, catalog, definitions), submission)
            field = (*subject.at, "metadata", "name")
            yield Objection(
                "duplicate-object",
                message,
                subject.document,
                field,
                outcome,
                "already exists",
                twin=twin.document,
                modelled=True,
            )
        seen[group_kind, namespace, subject.name] = subject


def _verdict(subject: Subject, twin: Subject, plural: str, submission: Submission) -> tuple[str, Outcome]:
    group, kind = subject.group_kind
    same_id = (subject.api_version, subject.namespace or "default") == (twin.api_version, twin.namespace or "default")
    if submission.deployer == "flux" and same_id:
        version = subject.api_version.rpartition("/")[2]
        name = f"{kind}.{version}.{group or '[noGrp]'}/{subject.name}.{subject.namespace or '[noNs]'}"
        return f"{POST_RENDER}may not add resource with an already registered id: {name}", "refused"
    last_wins: Outcome = "tolerated" if subject.data == twin.data else "ignored"
    if submission.deployer == "argocd":
        name = f"{group}/{kind}/{subject.namespace or submission.namespace}/{subject.name}"
        return f"RepeatedResourceWarning: Resource {name} appeared 2 times among application resources.", last_wins
    return f'{plural} "{subject.name}" already exists', last_wins if submission.server_side else "refused"


def _plural(subject: Subject, catalog: Catalog, definitions: dict[GroupKind, Definition]) -> str:
    if resource := catalog.resource(subject):
        return resource.qualified
    definition = definitions.get(subject.group_kind)
    plural = text_at(definition.spec, "names", "plural") if definition else f"{subject.kind.lower()}s"
    return f"{plural}.{subject.group_kind[0]}"
