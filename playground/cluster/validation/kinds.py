"""Why the server has no such kind: it was removed, it is misspelt, or it belongs to an add-on that we lack."""

from playground.cluster.server.catalog import Catalog
from playground.cluster.violation import Kind, Violation
from playground.common.names import SAME_WORD, nearest_names
from playground.deployers.submission import Submission
from playground.manifests.kube_object import KubeObject, group_of

# Built-in groups that some of our servers do not serve.
OTHER_BUILT_IN_GROUPS = (
    *("flowcontrol.apiserver.k8s.io", "internal.apiserver.k8s.io", "resource.k8s.io", "settings.k8s.io"),
    *("discovery.k8s.io", "storagemigration.k8s.io"),
)


def is_built_in(group: str, catalog: Catalog) -> bool:
    return "." not in group or group in (*map(group_of, catalog.group_versions), *OTHER_BUILT_IN_GROUPS)


def unserved(obj: KubeObject, catalog: Catalog, submission: Submission, why_undefined: str = "") -> Violation:
    group, alternatives = group_of(obj.api_version), catalog.serving(obj.kind)
    if not is_built_in(group, catalog):
        if nearest_names(group, map(group_of, alternatives), SAME_WORD):
            return no_match("unknown-kind", obj, submission, alternatives)
        why = why_undefined or "neither the chart nor the cluster's objects have its CRD"
        detail = f"{obj.api_version} {obj.kind} comes from an add-on, and {why}"
        return Violation("not-checked", _no_match(obj), None, ("apiVersion",), "tolerated", detail)
    kinds = tuple(kind for api_version, kind in catalog.resources if api_version == obj.api_version)
    if kinds and not alternatives and obj.kind != "PodSecurityPolicy":
        return no_match("unknown-kind", obj, submission, kinds, "kind")
    return no_match("removed-api", obj, submission, alternatives)


def no_match(
    kind: Kind, obj: KubeObject, submission: Submission, alternatives: tuple[str, ...], field: str = "apiVersion"
) -> Violation:
    message = (
        f'{submission.client.build_error}resource mapping not found for name: "{obj.name}" '
        f'namespace: "{obj.namespace}" from "": {_no_match(obj)}\nensure CRDs are installed first'
    )
    return Violation(kind, message, None, (field,), detail=_no_match(obj), alternatives=alternatives, modelled=True)


def _no_match(obj: KubeObject) -> str:
    return f'no matches for kind "{obj.kind}" in version "{obj.api_version}"'
