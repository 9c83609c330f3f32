"""Why the server has no such kind: it was removed, it is misspelt, or it belongs to an add-on that we lack."""

import difflib

from playground.cluster.server.catalog import Catalog
from playground.cluster.validation import clientside
from playground.cluster.violation import Kind, Objection, Submission
from playground.manifests.kube_object import Subject, group_of

# Built-in groups that some of our servers do not serve.
OTHER_BUILT_IN_GROUPS = ("flowcontrol.apiserver.k8s.io", "resource.k8s.io", "settings.k8s.io", "discovery.k8s.io")
TYPO_LIKENESS = 0.92


def unserved(subject: Subject, catalog: Catalog, submission: Submission) -> Objection:
    group, alternatives = group_of(subject.api_version), catalog.serving(subject.kind)
    built_in = "." not in group or group in (*map(group_of, catalog.group_versions), *OTHER_BUILT_IN_GROUPS)
    if not built_in:
        if difflib.get_close_matches(group, map(group_of, alternatives), cutoff=TYPO_LIKENESS):
            return no_match("unknown-kind", subject, submission, alternatives)
        detail = f"{subject.api_version} {subject.kind} comes from an add-on, and the chart has no CRD for it"
        return Objection("not-checked", _no_match(subject), None, ("apiVersion",), "tolerated", detail)
    kinds = tuple(kind for api_version, kind in catalog.resources if api_version == subject.api_version)
    if kinds and not alternatives and subject.kind != "PodSecurityPolicy":
        return no_match("unknown-kind", subject, submission, kinds, "kind")
    return no_match("removed-api", subject, submission, alternatives)


def no_match(
    kind: Kind, subject: Subject, submission: Submission, alternatives: tuple[str, ...], field: str = "apiVersion"
) -> Objection:
    message = (
        f'{clientside.prefix(submission)}resource mapping not found for name: "{subject.name}" '
        f'namespace: "{subject.namespace}" from "": {_no_match(subject)}\nensure CRDs are installed first'
    )
    return Objection(kind, message, None, (field,), detail=_no_match(subject), alternatives=alternatives)


def _no_match(subject: Subject) -> str:
    return f'no matches for kind "{subject.kind}" in version "{subject.api_version}"'
