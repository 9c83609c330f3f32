"""Everything that can be said against one object, seen alone. Paths start at the object."""

from dataclasses import replace

from playground.cluster.crds import custom_resources
from playground.cluster.crds.definitions import Definition
from playground.cluster.schema import Schema
from playground.cluster.server.catalog import Catalog
from playground.cluster.validation import clientside, kinds, schema_errors
from playground.cluster.validation.dryrun import DryRun, nameless
from playground.cluster.violation import Objection, Submission
from playground.manifests.kube_object import Subject, subject_of


def review(
    catalog: Catalog, written: Subject, submission: Submission, definition: Definition | None
) -> list[Objection]:
    submission = _for_object(written, submission)
    subject = subject_of(written.document, written.at, clientside.as_sent(written, submission))
    if unreadable := _unreadable(subject, submission):
        return unreadable
    if resource := catalog.resource(subject):
        schema = catalog.schema(subject) if _client_validates(catalog, subject, submission) else None
        return (
            _client_refusals(schema, subject, submission)
            or nameless(subject, submission)
            or DryRun(catalog, resource, subject, submission).objections()
        )
    if not definition:
        unserved = kinds.unserved(subject, catalog, submission)
        return [unserved] if unserved.outcome == "refused" else [unserved, *_metadata(catalog, subject, submission)]
    if subject.api_version not in definition.served:
        return [kinds.no_match("removed-api", subject, submission, tuple(definition.served))]
    validated = _client_validates(catalog, subject, submission) and definition.prunes
    if refusals := _client_refusals(
        definition.published(subject.api_version) if validated else None, subject, submission
    ):
        return [replace(refusal, modelled=True) for refusal in refusals]
    return [
        *_metadata(catalog, subject, submission),
        *custom_resources.objections(catalog.api, subject, definition, submission),
    ]


def _for_object(subject: Subject, submission: Submission) -> Submission:
    """Helm validates every hook, and Argo CD lets an object have sync options of its own."""
    if submission.by_helm:
        return replace(submission, validates=True) if subject.document.hooks else submission
    options = {option.strip() for option in subject.annotation("argocd.argoproj.io/sync-options").split(",")}
    return replace(
        submission,
        server_side=(submission.server_side or "ServerSideApply=true" in options)
        and "ServerSideApply=false" not in options,
        validates=submission.validates and "Validate=false" not in options,
        replaces=submission.replaces or "Replace=true" in options,
    )


def _unreadable(subject: Subject, submission: Submission) -> list[Objection]:
    text = subject.document.text
    may_be_infinite = any(word in text for word in (".inf", ".Inf", ".INF", ".nan", ".NaN", ".NAN"))
    return clientside.malformed(subject.data, submission) or (
        clientside.not_finite(subject.data) if may_be_infinite else []
    )


def _client_validates(catalog: Catalog, subject: Subject, submission: Submission) -> bool:
    """Clients do where the server cannot, which includes a `List`. Helm installs crds/ unvalidated."""
    if subject.document in submission.crds or not submission.validates:
        return False
    return not catalog.validates_fields or (subject.document.kind == "List" and submission.by_helm)


def _client_refusals(schema: Schema | None, subject: Subject, submission: Submission) -> list[Objection]:
    if not schema or not (found := clientside.validate(schema, subject.data, submission)):
        return []
    reported = {objection.field for objection in found}
    hidden = [fault for fault in schema_errors.undecodable(schema, subject.data) if fault.field not in reported]
    return [
        *found,
        *(replace(f, message=f"{schema_errors.server_path(f.field)}: {f.detail}", modelled=True) for f in hidden),
    ]


def _metadata(catalog: Catalog, subject: Subject, submission: Submission) -> list[Objection]:
    """A ConfigMap's name, labels and annotations obey the same rules as a custom resource's, so one stands in."""
    data = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": subject.data.get("metadata")}
    stand_in = subject_of(subject.document, subject.at, data)
    found = (
        nameless(subject, submission)
        or DryRun(catalog, catalog.resources["v1", "ConfigMap"], stand_in, submission).objections()
    )
    kind = f"{subject.kind}.{subject.group_kind[0]}"
    real_kind = f"{subject.api_version}, Kind={subject.kind}"
    return [
        replace(
            each, message=each.message.replace("/v1, Kind=ConfigMap", real_kind).replace('ConfigMap "', f'{kind} "')
        )
        for each in found
    ]
