"""Everything that can be said against one object, seen alone. Paths start at the object."""

from dataclasses import replace

from playground.cluster.crds import custom_resources
from playground.cluster.crds.definitions import Definition
from playground.cluster.schema import Schema
from playground.cluster.server.catalog import Catalog
from playground.cluster.validation import clientside, kinds, schema_errors
from playground.cluster.validation.dryrun import DryRun, nameless
from playground.cluster.violation import Violation
from playground.deployers.submission import Submission
from playground.manifests.kube_object import KubeObject, object_of


def review(
    catalog: Catalog, written: KubeObject, submission: Submission, definition: Definition | None
) -> list[Violation]:
    submission = submission.client.for_object(written, submission)
    obj = object_of(written.document, written.at, submission.client.as_sent(written, submission))
    if unreadable := _unreadable(obj, submission):
        return unreadable
    if resource := catalog.resource(obj):
        schema = catalog.schema(obj) if _client_validates(catalog, obj, submission) else None
        return (
            _client_refusals(schema, obj, submission)
            or nameless(obj, submission)
            or DryRun(catalog, resource, obj, submission).violations()
        )
    if not definition:
        unserved = kinds.unserved(obj, catalog, submission)
        return [unserved] if unserved.outcome == "refused" else [unserved, *_metadata(catalog, obj, submission)]
    if obj.api_version not in definition.served:
        return [kinds.no_match("removed-api", obj, submission, tuple(definition.served))]
    validated = _client_validates(catalog, obj, submission) and definition.prunes
    if refusals := _client_refusals(definition.published(obj.api_version) if validated else None, obj, submission):
        return [replace(refusal, modelled=True) for refusal in refusals]
    return [
        *_metadata(catalog, obj, submission),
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
    return [
        *found,
        *(replace(f, message=f"{schema_errors.server_path(f.field)}: {f.detail}", modelled=True) for f in hidden),
    ]


def _metadata(catalog: Catalog, obj: KubeObject, submission: Submission) -> list[Violation]:
    """A ConfigMap's name, labels and annotations obey the same rules as a custom resource's, so one stands in."""
    data = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": obj.data.get("metadata")}
    stand_in = object_of(obj.document, obj.at, data)
    found = (
        nameless(obj, submission)
        or DryRun(catalog, catalog.resources["v1", "ConfigMap"], stand_in, submission).violations()
    )
    kind = f"{obj.kind}.{obj.group_kind[0]}"
    real_kind = f"{obj.api_version}, Kind={obj.kind}"
    return [
        replace(
            each, message=each.message.replace("/v1, Kind=ConfigMap", real_kind).replace('ConfigMap "', f'{kind} "')
        )
        for each in found
    ]
