"""What the rest of the product asks of Kubernetes."""

import contextlib
import time
from collections.abc import Sequence
from pathlib import Path

from playground.cluster.contents import EMPTY, Contents
from playground.cluster.crds.definitions import definitions_in
from playground.cluster.schema import FieldSchema
from playground.cluster.server.api import Api
from playground.cluster.server.catalog import Catalog
from playground.cluster.server.rendezvous import Rendezvous
from playground.cluster.upgrade import updates
from playground.cluster.validation import install, kinds
from playground.cluster.validation.dryrun import DryRun
from playground.cluster.violation import Violation
from playground.common.errors import Unavailable
from playground.common.values import MISSING, KeyPath, is_within, value_at, with_value
from playground.deployers.submission import Submission
from playground.manifests.document import Document
from playground.manifests.kube_object import GroupKind, KubeObject, objects_in
from playground.tools import programs
from playground.tools.apiserver import socket_name

RETRY_SECONDS = 300  # or every render of a check would wait for a download that fails


class Cluster:
    """One Kubernetes version. Every method raises `Unavailable` rather than give a partial verdict."""

    def __init__(self, api: Api) -> None:
        self.version = api.version
        self._api = api
        self._catalog = Catalog(api)
        self.api_versions = self._catalog.api_versions

    def judge(
        self, documents: Sequence[Document], submission: Submission, contents: Contents = EMPTY
    ) -> list[Violation]:
        """What stands against creating the objects, in the order of the documents."""
        with self._api.in_use():
            return install.judge(self._catalog, documents, submission, contents)

    def judge_upgrade(
        self,
        old: Sequence[Document],
        new: Sequence[Document],
        submission: Submission,
        old_crds: Sequence[Document] = (),
        contents: Contents = EMPTY,
    ) -> list[Violation]:
        """The changes that the server refuses to make to existing objects."""
        with self._api.in_use():
            return updates.judge(self._catalog, old, new, submission, old_crds, contents)

    def is_built_in(self, group: str) -> bool:
        """Whether the API group is Kubernetes' own, in this version or another."""
        return kinds.is_built_in(group, self._catalog)

    def scope_of(self, group_kind: GroupKind) -> bool | None:
        """Whether it is namespaced; None for a kind that is not built in."""
        return self._catalog.scopes.get(group_kind)

    def is_namespaced(self, obj: KubeObject, crds: Sequence[Document]) -> bool:
        """A kind that nothing defines is taken to be."""
        scope = self._catalog.resource(obj) or definitions_in(crds).get(obj.group_kind)
        return not scope or scope.namespaced

    def keeps(self, document: Document, path: KeyPath, submission: Submission) -> bool:
        """Whether the object is stored otherwise without this field. Many a 0 or false is what it would be anyway."""
        obj = next(iter(objects_in([document])), None)
        resource = obj and not obj.at and self._catalog.resource(obj)
        if not (obj and resource):
            return False
        run = DryRun(self._catalog, resource, obj, submission)
        with self._api.in_use():
            given, omitted = (run.send(data) for data in (obj.data, with_value(obj.data, path, MISSING)))
        return given.accepted and value_at(given.body, path) != value_at(omitted.body, path)

    def openapi_text(self) -> str:
        """Every built-in kind and field, with the descriptions that list their allowed values."""
        with self._api.in_use():
            return self._api.get("/openapi/v2").content.decode()

    def field_schema(self, document: Document, path: KeyPath, crds: Sequence[Document] = ()) -> FieldSchema | None:
        """None where the kind or the field is unknown, or anything is allowed."""
        obj = next((found for found in objects_in([document]) if is_within(path, found.at)), None)
        if not obj:
            return None
        definition = definitions_in(crds).get(obj.group_kind)
        with self._api.in_use():
            schema = definition.schema(obj.api_version) if definition else self._catalog.schema(obj)
        return schema.describe(path[len(obj.at) :]) if schema else None


class Clusters:
    """The client of the `Supervisor` that runs on the same folder, in this process or another."""

    def __init__(self, folder: Path) -> None:
        self._rendezvous = Rendezvous(folder.absolute())
        self._known: dict[str, Cluster] = {}
        self._failed: dict[str, tuple[float, str]] = {}  # by version: when its download failed, and why

    def get(self, wanted_version: str) -> Cluster:
        version = self.server_for(wanted_version).version
        if version not in self._known or not (self._rendezvous.folder / socket_name(version)).exists():
            api = Api(self._rendezvous, version)
            with api.in_use():
                self._rendezvous.summon(version)
                self._known[version] = self._known.get(version) or Cluster(api)
        return self._known[version]

    def warm(self, wanted_version: str) -> None:
        """Has the server started in the background. Whatever goes wrong is left for `get` to report."""
        server = programs.api_server(wanted_version)
        if not programs.needs_download(server):
            with contextlib.suppress(OSError):
                self._rendezvous.call(server.version).close()

    def download_failure(self, wanted_version: str) -> str:
        """Why `get` answered with another server than the nearest; empty if it did not."""
        server = programs.api_server(wanted_version)
        return self._failed.get(server.version, (0, ""))[1] if programs.needs_download(server) else ""

    def server_for(self, wanted_version: str) -> programs.Program:
        """The nearest that we have and that can be installed."""
        server = programs.api_server(wanted_version)
        if not programs.needs_download(server):
            return server
        if server.version not in self._failed or time.monotonic() > self._failed[server.version][0] + RETRY_SECONDS:
            try:
                server.path()
                return server
            except Unavailable as error:
                self._failed[server.version] = time.monotonic(), str(error)
        if other := programs.api_server_at_hand(wanted_version):
            return other
        raise Unavailable(self._failed[server.version][1])
