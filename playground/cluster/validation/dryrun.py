"""Submits an object of a built-in kind as a dry run, and reads the server's answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from playground.cluster.crds import accepted_schemas
from playground.cluster.schema import Schema
from playground.cluster.server.api import Answer
from playground.cluster.server.catalog import Catalog, Resource
from playground.cluster.validation import schema_errors, services
from playground.cluster.validation.locate import locate
from playground.cluster.validation.warnings import dropped_fields, read_warnings
from playground.cluster.violation import Violation
from playground.common.values import MISSING, KeyPath, value_at, with_value
from playground.deployers.helm import NO_NAME
from playground.deployers.submission import Submission
from playground.manifests.kube_object import KubeObject, mapping

APPLY = "application/apply-patch+yaml"
NOT_A_PATH_SEGMENT = re.compile(r"[/%]|^\.{0,2}$")
APPLY_CAUSE = re.compile(r"(?:: |\n +)\.(?P<field>\w\S*): (?:element (?P<index>\d+): )?(?P<detail>.*)")
MOST_CAUSES = 200


@dataclass(frozen=True)
class DryRun:
    catalog: Catalog
    resource: Resource
    obj: KubeObject
    submission: Submission

    def violations(self) -> list[Violation]:
        data = self.obj.data
        if (self.obj.api_version, self.obj.kind) == accepted_schemas.DEFINITION:
            way = self.catalog.api.version, self._applies
            answer = accepted_schemas.submit(self._as_submitted(data), way, self._submit)
        else:
            answer = self.send(data)
        if services.refuses_address(answer):
            answer = self.send(data := services.without_addresses(data))
        refusals = [] if answer.accepted or answer.body.get("reason") == "AlreadyExists" else self._refusals(answer)
        found = [*refusals, *self._unknown_fields(answer, refusals), *self._repeats(refusals)]
        found += read_warnings(answer, self.obj, self.catalog)
        if answer.status == 201 and self.obj.kind != "CustomResourceDefinition":
            found += dropped_fields(data, answer.body, {violation.field for violation in found}, self.catalog)
        return [*found, *services.allocation_faults(self.obj, found)]

    @property
    def _schema(self) -> Schema:
        return self.catalog.schema(self.obj) or Schema({})

    @property
    def _namespace(self) -> str:
        return self.obj.namespace or self.submission.namespace

    @property
    def _applies(self) -> bool:
        """A name that cannot stand in a URL is left to a create, which refuses it in words."""
        return self.submission.server_side and not NOT_A_PATH_SEGMENT.search(self.obj.name)

    @property
    def _namespace_in_url(self) -> str:
        return re.sub(r"[/%]|^\.", "_", self._namespace)  # still invalid, but fit for a URL

    def send(self, data: Any) -> Answer:
        return self._submit(self._as_submitted(data))

    def _as_submitted(self, data: Any) -> Any:
        namespace = self._namespace_in_url if self.resource.namespaced else MISSING
        data = with_value(data, ("metadata", "namespace"), namespace)
        return self.submission.client.with_own_metadata(self.obj, data, self.submission)

    def _submit(self, data: Any) -> Answer:
        api, namespace = self.catalog.api, self._namespace_in_url
        if self._applies:
            path = self.resource.path(namespace, self.obj.name)
            answer = api.send("PATCH", f"{path}?dryRun=All&fieldManager=helm&force=true", data, APPLY)
        else:
            answer = api.send("POST", f"{self.resource.path(namespace)}?dryRun=All", data)
        return api.verdict(answer)

    def _refusals(self, answer: Answer) -> list[Violation]:
        message, data = self._worded(answer.message), self.obj.data
        if causes := answer.causes:
            found = [self._cause(field, detail, message) for field, detail in causes[:MOST_CAUSES]]
            return list({(violation.field, violation.detail): violation for violation in found}.values())
        found = schema_errors.undecodable(self._schema, data)
        if self._applies and "typed patch object" in message:
            found += [
                schema_errors.unknown_field(visit, "", refused=True)
                for visit in schema_errors.unknown_fields(self._schema, data)
            ]
            found += schema_errors.repeated_entries(self._schema, data) if "duplicate entries" in message else ()
        return [replace(fault, message=message) for fault in found] or [self._unexplained(answer, message)]

    def _cause(self, servers_field: str, detail: str, message: str) -> Violation:
        data = self.obj.data
        field = locate(data, servers_field, detail)
        if re.search("^Duplicate value|must be unique$", detail) and (others := _repeated(data, field)):
            return Violation("duplicate-entry", message, None, field, detail=detail, others=others)
        return Violation("invalid", message, None, field, detail=detail)

    def _unexplained(self, answer: Answer, message: str) -> Violation:
        if named := APPLY_CAUSE.search(answer.message):
            field = locate(self.obj.data, named["field"] + (f"[{named['index']}]" if named["index"] else ""))
            return Violation("invalid", message, None, field, detail=named["detail"])
        servers_own = re.search(r"\b(resourceVersion|uid|managedFields)\b", answer.message)
        return Violation(
            "invalid", message, None, ("metadata", servers_own[1]) if servers_own else (), detail=answer.message
        )

    def _worded(self, message: str) -> str:
        if not self._applies:
            return message
        return self.submission.client.apply_error(
            self.obj, self._namespace if self.resource.namespaced else "", message
        )

    def _unknown_fields(self, answer: Answer, refusals: list[Violation]) -> Iterator[Violation]:
        """The server's warnings are cut short when there are many, so they only tell us to look. Old ones give none."""
        undecoded = answer.status == 400 and bool(refusals) and not self._applies
        unwarned = not (self.submission.validates or self.catalog.validates_fields or self._applies)
        if undecoded or unwarned or answer.names_unknown_field:
            for visit in schema_errors.unknown_fields(self._schema, self.obj.data):
                message = f'unknown field "{schema_errors.server_path(visit.path)}"'
                unknown = schema_errors.unknown_field(visit, message, refused=False)
                yield replace(unknown, modelled=not answer.names_unknown_field)

    def _repeats(self, refusals: list[Violation]) -> Iterator[Violation]:
        if not self._applies and schema_errors.may_repeat_entries(self.obj.data):
            refused = {violation.field[:-1] for violation in refusals} | {violation.field for violation in refusals}
            for repeat in schema_errors.repeated_entries(self._schema, self.obj.data):
                if repeat.field not in refused:
                    yield replace(repeat, outcome="tolerated", modelled=True)


def nameless(obj: KubeObject, submission: Submission) -> list[Violation]:
    problem = "" if obj.name else submission.client.nameless_error(obj, submission)
    return (
        [Violation("malformed", problem, None, ("metadata", "name"), detail=NO_NAME, modelled=True)] if problem else []
    )


def _repeated(data: Any, field: KeyPath) -> tuple[KeyPath, ...]:
    """The earlier entries of the innermost list that have the same value at this field."""
    depth = max((depth for depth, step in enumerate(field) if isinstance(step, int)), default=None)
    if depth is None:
        return ()
    earlier = [(*field[:depth], index, *field[depth + 1 :]) for index in range(int(field[depth]))]
    value = value_at(data, field)
    if isinstance(value, dict):
        return tuple(path for path in earlier if mapping(value_at(data, path)).get("port") == value.get("port"))
    return tuple(path for path in earlier if value_at(data, path) == value)
