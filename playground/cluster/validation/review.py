"""Everything that can be said against one object, seen alone. Paths start at the object."""

from dataclasses import replace

from playground.cluster.crds import custom_resources, metadata
from playground.cluster.crds.definitions import Definition
from playground.cluster.schema import Schema
from playground.cluster.server.catalog import Catalog
from playground.cluster.validation import clientside, kinds, newer, schema_errors
from playground.cluster.validation.dryrun import DryRun, nameless
from playground.cluster.violation import Violation
from playground.deployers.submission import Submission
from playground.manifests.kube_object import KubeObject, object_of


def review(
    catalog: Catalog,
    written: KubeObject,
    submission: Submission,
    definition: Definition | None,
    why_undefined: str = "",
) -> list[Violation]:
    submission = submission.client.for_object(written, submission)
    obj = object_of(written.document, written.at, submission.client.as_sent(written, submission))
    if unreadable := _unreadable(obj, submission):
        return _modelled(unreadable)
    if submission.kube_minor <= catalog.minor or definition:
        return _readable(catalog, obj, submission, definition, why_undefined)
    obj, unknown = newer.without_new_fields(obj, catalog)
    found = _readable(catalog, obj, submission, None, why_undefined)
    return [*unknown, *(newer.excused(violation, obj, catalog) for violation in found)]


def _readable(
    catalog: Catalog, obj: KubeObject, submission: Submission, definition: Definition | None, why_undefined: str
) -> list[Violation]:
    if resource := catalog.resource(obj):
        schema = catalog.schema(obj) if _client_validates(catalog, obj, submission) else None
        return (
            _client_refusals(schema, obj, submission)
            or nameless(obj, submission)
            or DryRun(catalog, resource, obj, submission).violations()
        )
    if not definition:
        unserved = kinds.unserved(obj, catalog, submission, why_undefined)
        return (
            [unserved] if unserved.outcome == "refused" else [unserved, *metadata.judge(catalog, obj, submission, None)]
        )
    if obj.kind != definition.group_kind[1]:
        return [kinds.no_match("unknown-kind", obj, submission, definition.group_kind[1:], "kind")]
    if obj.api_version not in definition.served:
        return [kinds.no_match("removed-api", obj, submission, tuple(definition.served))]
    validated = _client_validates(catalog, obj, submission) and definition.prunes
    if refusals := _client_refusals(definition.published(obj.api_version) if validated else None, obj, submission):
        return refusals
    return [
        *metadata.judge(catalog, obj, submission, definition),
        *custom_resources.judge(catalog.api, obj, definition, submission),
    ]


def _unreadable(obj: KubeObject, submission: Submission) -> list[Violation]:
    text = obj.document.text
    may_be_infinite = any(word in text for word in (".inf", ".Inf", ".INF", ".nan", ".NaN", ".NAN"))
    return clientside.malformed(obj.data, submission) or (clientside.not_finite(obj.data) if may_be_infinite else [])


def _client_validates(catalog: Catalog, obj: KubeObject, submission: Submission) -> bool:
    """Clients do where the server cannot, which includes a `List`. Helm installs crds/ unvalidated."""
    if obj.document in submission.crds or not submission.validates:
        return False
    return not catalog.validates_fields or (obj.document.kind == "List" and submission.client.validates_lists)


def _client_refusals(schema: Schema | None, obj: KubeObject, submission: Submission) -> list[Violation]:
    if not schema or not (found := clientside.validate(schema, obj.data, submission)):
        return []
    reported = {violation.field for violation in found}
    hidden = [fault for fault in schema_errors.undecodable(schema, obj.data) if fault.field not in reported]
    return _modelled(
        [*found, *(replace(f, message=f"{schema_errors.server_path(f.field)}: {f.detail}") for f in hidden)]
    )


def _modelled(violations: list[Violation]) -> list[Violation]:
    """`helm template` never builds or validates objects, so what a client says of them is written by us."""
    return [replace(violation, modelled=True) for violation in violations]
