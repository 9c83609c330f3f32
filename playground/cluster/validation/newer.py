"""Where the user's Kubernetes is newer than the server that judges, what the server does not know may well exist.

A name that is a slip away from a known one is still taken for a slip.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from playground.cluster.schema import Schema
from playground.cluster.server.catalog import Catalog
from playground.cluster.validation import schema_errors
from playground.cluster.violation import Violation
from playground.common.names import SAME_WORD, nearest_names
from playground.common.values import MISSING, KeyPath, value_at, with_value
from playground.manifests.kube_object import KubeObject, group_of, object_of

STABLE = re.compile(r"\bv\d+$")
SUPPORTED = re.compile(r"^Unsupported value: .*supported values: (.*)")


def without_new_fields(obj: KubeObject, catalog: Catalog) -> tuple[KubeObject, list[Violation]]:
    """The rest of the object can then be judged."""
    data, found = obj.data, []
    for visit in schema_errors.unknown_fields(catalog.schema(obj) or Schema({}), obj.data):
        if not _is_slip(str(visit.path[-1]), visit.parent.properties):
            data = with_value(data, visit.path, MISSING)
            found.append(_not_checked(visit.path, "this field", catalog))
    return object_of(obj.document, obj.at, data), found


def excused(violation: Violation, obj: KubeObject, catalog: Catalog) -> Violation:
    """The violation or, if it is about a kind or a choice that may be new, the note that it was not checked."""
    if violation.kind in ("unknown-kind", "removed-api") and _may_be_new(obj, violation):
        return _not_checked(("apiVersion",), f"{obj.api_version} {obj.kind}", catalog)
    choices = SUPPORTED.match(violation.detail)
    if choices and not _is_slip(str(value_at(obj.data, violation.field)), re.findall(r'"([^"]*)"', choices[1])):
        return replace(_not_checked(violation.field, "this value", catalog), message=violation.message)
    return violation


def _may_be_new(obj: KubeObject, violation: Violation) -> bool:
    if violation.field == ("kind",):
        return not _is_slip(obj.kind, violation.alternatives)
    if not violation.alternatives:
        return obj.kind != "PodSecurityPolicy"
    # A kind that has a stable version gets no further beta, and moves to no other group.
    is_settled = any(STABLE.search(served) for served in violation.alternatives)
    return not is_settled and group_of(obj.api_version) in map(group_of, violation.alternatives)


def _is_slip(name: str, known: Iterable[str]) -> bool:
    return bool(nearest_names(name, known, SAME_WORD))


def _not_checked(field: KeyPath, what: str, catalog: Catalog) -> Violation:
    detail = f"{what} may be newer than Kubernetes {catalog.api.version}, which judged the release"
    return Violation("not-checked", detail, None, field, "tolerated", detail)
