"""The verdict on a first install: each object's own, then what only shows among them."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from playground.cluster.crds.definitions import Definition, definitions_of
from playground.cluster.server.catalog import Catalog
from playground.cluster.validation import hooks, kinds, release_size, repeats, services
from playground.cluster.validation.review import review
from playground.cluster.violation import Objection, Submission, bytes_of
from playground.common import limits
from playground.common.caches import Cache
from playground.manifests.document import Document
from playground.manifests.kube_object import Subject, objects_in

FEWEST_AT_ONCE, REVIEWERS = 6, 3
_reviews: Cache[list[Objection]] = Cache(16 * limits.MIB, weigh=bytes_of)


def judge(catalog: Catalog, documents: Sequence[Document], submission: Submission) -> list[Objection]:
    shipped, rendered = objects_in(submission.crds), objects_in(documents)
    limits.OBJECTS.enforce(len(shipped) + len(rendered))
    timed = [(subject, hooks.moment(subject, submission)) for subject in rendered]
    installed_first = definitions_of(shipped)
    definitions = definitions_of(subject for subject, moment in timed if moment != "never") | installed_first

    sent = [(subject, definitions.get(subject.group_kind)) for subject, moment in timed if moment != "never"]
    reviews = iter(_reviewed(catalog, [*((subject, None) for subject in shipped), *sent], submission))

    found = [objection for subject in shipped for objection in placed(next(reviews), subject)]
    for subject, moment in timed:
        if moment == "never":
            found += hooks.unknown_hook(subject)
            continue
        definition = definitions.get(subject.group_kind)
        own = list(placed(next(reviews), subject))
        if (
            definition
            and subject.group_kind not in installed_first
            and _comes_too_late(definition, subject, submission)
        ):
            own += placed([_missing_definition(subject, submission)], subject)
        found += map(_postponed, own) if moment == "later" else own

    released = [subject for subject, moment in timed if moment == "release"]
    found += (objection for document in documents for objection in repeats.repeated_keys(document, submission))
    found += repeats.repeated_objects(released, catalog, definitions, submission)
    found += services.shared_node_ports(released)
    found += release_size.too_large(documents, submission)
    order = {document: index for index, document in enumerate(documents)} if found else {}
    return sorted(found, key=lambda objection: order.get(objection.document, -1) if objection.document else -1)


def placed(objections: Iterable[Objection], subject: Subject) -> Iterator[Objection]:
    """Turns paths into the object into paths into its document."""
    for objection in objections:
        others = tuple((*subject.at, *other) for other in objection.others)
        yield replace(objection, document=subject.document, field=(*subject.at, *objection.field), others=others)


def _reviewed(
    catalog: Catalog, subjects: list[tuple[Subject, Definition | None]], submission: Submission
) -> list[list[Objection]]:
    way = catalog.api.version, replace(submission, release="", crds=())

    def key_of(subject: Subject, definition: Definition | None) -> Hashable:
        defined_by = definition and (definition.subject.document.digest, definition.subject.at)
        return way, subject.document.digest, subject.at, defined_by, subject.document in submission.crds

    def get(pair: tuple[Subject, Definition | None]) -> list[Objection]:
        subject, definition = pair
        return _reviews.get(key_of(*pair), lambda: review(catalog, subject, submission, definition))

    if sum(key_of(*pair) not in _reviews for pair in subjects) < FEWEST_AT_ONCE:
        return list(map(get, subjects))
    with ThreadPoolExecutor(REVIEWERS) as pool:  # one prepares an object while the server judges another
        return list(pool.map(get, subjects))


def _comes_too_late(definition: Definition, subject: Subject, submission: Submission) -> bool:
    """Helm looks up every kind of the release before it creates anything, and a hook's when the hook fires."""
    own_hooks = subject.document.hooks
    before_release = "pre-install" in own_hooks and "pre-install" not in definition.subject.document.hooks
    return submission.by_helm and (not own_hooks or before_release)


def _missing_definition(subject: Subject, submission: Submission) -> Objection:
    objection = kinds.no_match("unknown-kind", subject, submission, (), "kind")
    return replace(objection, detail=f"{objection.detail}: its CRD is in templates/, so it is not installed first")


def _postponed(objection: Objection) -> Objection:
    return replace(objection, outcome="tolerated")
