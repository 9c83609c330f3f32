"""The verdict on a first install: each object's own, then what only shows among them."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from playground.cluster.admission.verdict import Admission
from playground.cluster.contents import Contents
from playground.cluster.crds.definitions import Definition, definitions_of
from playground.cluster.server.catalog import Catalog
from playground.cluster.validation import kinds, ownership, release_size, repeats, services
from playground.cluster.validation.review import review
from playground.cluster.violation import Violation, bytes_of
from playground.common import limits
from playground.common.caches import Cache
from playground.deployers.submission import Submission
from playground.manifests.document import Document
from playground.manifests.kube_object import GroupKind, KubeObject, objects_in

FEWEST_AT_ONCE, REVIEWERS = 6, 3
_reviews: Cache[list[Violation]] = Cache(16 * limits.MIB, weigh=bytes_of)


def judge(
    catalog: Catalog, documents: Sequence[Document], submission: Submission, contents: Contents
) -> list[Violation]:
    shipped, rendered = objects_in(submission.crds), objects_in(documents)
    limits.OBJECTS.enforce(len(shipped) + len(rendered))
    timed = [(obj, submission.client.moment(obj, submission)) for obj in rendered]
    templated = definitions_of(obj for obj, moment in timed if moment != "never")
    installed_first = _installed_first(shipped, contents, submission)
    definitions = {**contents.definitions, **templated, **installed_first}

    sent = [(obj, definitions.get(obj.group_kind)) for obj, moment in timed if moment != "never"]
    reviews = iter(_reviewed(catalog, [*((obj, None) for obj in shipped), *sent], submission, contents))

    found = [violation for obj in shipped for violation in placed(next(reviews), obj)]
    accepted = []
    for obj, moment in timed:
        if moment == "never":
            continue
        definition = definitions.get(obj.group_kind)
        own = list(placed(next(reviews), obj))
        exists = obj.group_kind in installed_first or obj.group_kind in contents.definitions
        if definition and not exists and submission.client.needs_kind_before(obj, definition.obj):
            own += placed([_missing_definition(obj, submission)], obj)
        found += map(_postponed, own) if moment == "later" else own
        accepted += [] if any(violation.outcome == "refused" for violation in own) else [obj]

    admission = Admission(catalog, accepted, submission, contents, definitions)
    for obj, violation in admission.violations():
        is_later = submission.client.moment(obj, submission) == "later"
        found += placed([_postponed(violation) if is_later else violation], obj)
    found += admission.not_run()

    released = [obj for obj, moment in timed if moment == "release"]
    found += (violation for document in documents for violation in repeats.repeated_keys(document, submission))
    found += repeats.repeated_objects(released, catalog, definitions, submission)
    found += services.shared_node_ports(released)
    found += ownership.conflicts(released, contents, submission)
    found += release_size.too_large(documents, submission)
    order = {document: index for index, document in enumerate(documents)} if found else {}
    return sorted(found, key=lambda violation: order.get(violation.document, -1) if violation.document else -1)


def placed(violations: Iterable[Violation], obj: KubeObject) -> Iterator[Violation]:
    """Turns paths into the object into paths into its document."""
    for violation in violations:
        others = tuple((*obj.at, *other) for other in violation.others)
        yield replace(violation, document=obj.document, field=(*obj.at, *violation.field), others=others)


def _installed_first(
    shipped: list[KubeObject], contents: Contents, submission: Submission
) -> dict[GroupKind, Definition]:
    """Helm passes over a CRD in crds/ that the cluster has already."""
    held = {kind for kind, definition in contents.definitions.items() if definition.origin == "cluster"}
    skipped = set() if submission.client.upgrades_shipped_crds else held
    return {kind: definition for kind, definition in definitions_of(shipped).items() if kind not in skipped}


def _reviewed(
    catalog: Catalog, objects: list[tuple[KubeObject, Definition | None]], submission: Submission, contents: Contents
) -> list[list[Violation]]:
    way = catalog.api.version, replace(submission, release="", namespace="", crds=())

    def why(obj: KubeObject) -> str:
        return contents.undefined.get(obj.group_kind, "") if contents.undefined else ""

    def key_of(obj: KubeObject, definition: Definition | None) -> Hashable:
        defined_by = definition and (definition.obj.document.digest, definition.obj.at)
        namespace = "" if obj.kind == "CustomResourceDefinition" else submission.namespace
        return way, namespace, obj.document.digest, obj.at, defined_by, obj.document in submission.crds, why(obj)

    def get(pair: tuple[KubeObject, Definition | None]) -> list[Violation]:
        obj, definition = pair
        return _reviews.get(key_of(*pair), lambda: review(catalog, obj, submission, definition, why(obj)))

    if sum(key_of(*pair) not in _reviews for pair in objects) < FEWEST_AT_ONCE:
        return list(map(get, objects))
    with ThreadPoolExecutor(REVIEWERS) as pool:  # one prepares an object while the server judges another
        return list(pool.map(get, objects))


def _missing_definition(obj: KubeObject, submission: Submission) -> Violation:
    violation = kinds.no_match("unknown-kind", obj, submission, (), "kind")
    return replace(violation, detail=f"{violation.detail}: its CRD is in templates/, so it is not installed first")


def _postponed(violation: Violation) -> Violation:
    return replace(violation, outcome="tolerated")
