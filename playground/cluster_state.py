"""The user's cluster as one check sees it: the objects that were given, and the add-ons that it is taken to have."""

import base64
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from playground.addons import catalog
from playground.addons.asked import asked_by
from playground.addons.assumed import AddOns, Found
from playground.addons.published import kind_defined_by
from playground.charts.chart import Chart
from playground.cluster import Cluster, Contents, Submission, crd_api_versions
from playground.cluster.admission import policies
from playground.cluster.crds.definitions import Definition, definitions_in
from playground.cluster.validation import ownership
from playground.common.values import MISSING, with_value
from playground.manifests.cluster_objects import CRD, ObjectText
from playground.manifests.document import Document
from playground.manifests.kube_object import GroupKind, KubeObject, mapping, object_of, objects_in, text_at
from playground.manifests.secrets import with_decoded
from playground.render import lookups
from playground.render.helm import Render, Target
from playground.render.renderer import Renderer
from playground.report import Assumption

SECRET = ("", "Secret")


@dataclass(frozen=True)
class Installed:
    """The release that is upgraded."""

    documents: Sequence[Document]
    crds: Sequence[Document]  # from its crds/ folders
    submission: Submission


@dataclass(frozen=True, eq=False)
class ClusterState:
    server: Cluster
    add_ons: AddOns
    given: Sequence[ObjectText]
    namespace: str  # the release's
    pod_security: str = ""
    stated_apis: tuple[str, ...] = ()  # by `--api-versions`
    name_is_assumed: bool = False  # the release's
    # Asked only when it matters, since the two sides of an upgrade otherwise render at the same time.
    read_installed: Callable[[], Installed | None] = lambda: None

    @cached_property
    def installed(self) -> Installed | None:
        return self.read_installed()

    @cached_property
    def objects(self) -> list[KubeObject]:
        """Those that were given, as the server would hand them out."""
        return [self._as_stored(each.head, self.namespace) for each in self.given]

    def target(self, bare: Target, chart: Chart, crds: Sequence[Document]) -> Target:
        """With what the templates learn of this cluster. `crds` are those of the chart's crds/ folders."""
        own_groups = asked_by(chart).own_groups
        assumed = [api for group, own in self._assumed(chart, crds).items() if group not in own_groups for api in own]
        apis = (*bare.api_versions, *self._known_apis(chart), *assumed)
        # A deployer that does not render against the cluster looks nothing up.
        findable = lookups.findable(self.findable(chart, self.objects)) if bare.exact_apis else None
        return replace(bare, api_versions=tuple(dict.fromkeys(apis)), findable=findable)

    def settled(self, renderer: Renderer, chart: Chart, crds: Sequence[Document]) -> Renderer:
        """A chart that could install an API's CRD itself gets the API only if, with these values, it does not."""
        if not (own_groups := asked_by(chart).own_groups):
            return renderer
        withheld = {group: own for group, own in self._assumed(chart, crds).items() if group in own_groups}
        if not (granted := withheld.keys() - _groups_defined(renderer.actual) if withheld else set()):
            return renderer
        apis = (*renderer.target.api_versions, *(api for group in sorted(granted) for api in withheld[group]))
        other = replace(renderer, target=replace(renderer.target, api_versions=apis))
        return renderer if granted & _groups_defined(other.actual) else other

    def denies(self, group: str) -> bool:
        """Whether the user has switched this API group off, or said which version of its add-on there is."""
        chosen = {own for each in self.add_ons.chosen().values() for own, _ in each.crds}
        return group in chosen or self.add_ons.choices.lacks_group(group)

    def _known_apis(self, chart: Chart) -> tuple[str, ...]:
        """Besides Kubernetes' own."""
        crds = [
            *self._given_crds.values(),
            *(crd for each in self.add_ons.chosen().values() for crd in each.crds.values()),
        ]
        asks = any(not self.server.is_built_in(group) for group in asked_by(chart).apis)
        installed = [each.obj.document for each in self._installed_crds.values()] if asks else []
        return (*crd_api_versions([*(crd.head.document for crd in crds), *installed]), *self.stated_apis)

    def _assumed(self, chart: Chart, crds: Sequence[Document]) -> dict[str, tuple[str, ...]]:
        """By group: the APIs that the chart asks for, and gets though nothing says that they are there."""
        asked = {group: own for group, own in asked_by(chart).apis.items() if not self.server.is_built_in(group)}
        if not asked:
            return {}
        shipped, known = {group for group, _ in definitions_in(crds)}, set(self._known_apis(chart))
        assumed = {}
        for group, apis in asked.items():
            versions = {api.split("/")[1] for api in known if api.startswith(f"{group}/")}
            # One CRD of a group tells which versions there are, but not which other kinds.
            new = tuple(api for api in apis if api not in known and (not versions or api.split("/")[1] in versions))
            if new and group not in shipped and not self.denies(group):
                assumed[group] = new
        return assumed

    def findable(self, chart: Chart, given: list[KubeObject]) -> list[KubeObject]:
        """What the chart's `lookup` may find. An object that was given counts before the installed release's copy."""
        if not lookups.kinds_looked_up(chart):
            return []
        found = {(obj.group_kind, obj.namespace, obj.name): obj for obj in (*self._installed_objects, *given)}
        return lookups.within_reach(chart, found.values())

    def secrets_in(self, chart: Chart, render: Render) -> Iterator[str]:
        """The data of the given Secrets that `lookup` has brought into the output, or that a policy may quote."""
        secrets = [obj for obj in self.objects if obj.group_kind == SECRET]
        printed = render.output + render.error if secrets else ""
        for secret in (
            [*lookups.within_reach(chart, secrets), *(each for each in self._parameters if each in secrets)]
            if secrets
            else ()
        ):
            for encoded in map(str, mapping(secret.data.get("data")).values()):
                forms = with_decoded(encoded)
                if secret in self._parameters or any(
                    line.strip() in printed for form in forms for line in form.split("\n") if line.strip()
                ):
                    yield from forms

    def contents(self, documents: Sequence[Document], crds: Sequence[Document]) -> Contents:
        """For judging these documents, beside the CRDs of the chart's crds/ folders."""
        found = self._found(documents, crds)
        kinds = {obj.group_kind for obj in (*objects_in(documents), *self._parameters)}
        definitions = {kind: each.definition for kind, each in found.items() if each.definition}
        definitions |= {kind: each for kind, each in self._installed_crds.items() if kind in kinds}
        definitions |= {
            kind: Definition(crd.whole, "cluster") for kind, crd in self._given_crds.items() if kind in kinds
        }
        undefined = {kind: each.reason for kind, each in found.items() if each.reason}
        installed = self.installed.documents if self.installed else None
        return Contents(self.objects, definitions, undefined, installed, self.pod_security, self.name_is_assumed)

    def assumptions(self, renderer: Renderer, chart: Chart, crds: Sequence[Document]) -> Iterator[Assumption]:
        """What the render and its verdict take for granted."""
        found = {} if renderer.actual.error else self._found(renderer.actual.documents, crds)
        judged = {(each.name, each.source.name, each.source.version): each for each in found.values() if each.source}
        for (name, source, version), each in judged.items():
            kinds = ", ".join(kind for (_, kind), own in found.items() if own.source is each.source)
            have = "" if each.is_chosen else f"The cluster is taken to have {name}. "
            yield Assumption(f"{have}The CRDs of {source} {version} judge {kinds}.", add_on=name, value=version)
        for group, apis in self._assumed(chart, crds).items():
            add_ons = catalog.in_group(group)
            name = add_ons[0].name if len(add_ons) == 1 else group
            if apis[0] in renderer.target.api_versions and not any(each.name == name for each in judged.values()):
                yield Assumption(f"The chart asks whether the cluster has {group}, and it is taken to.", add_on=name)
        yield from map(Assumption, self._notes())

    def _notes(self) -> Iterator[str]:
        contents = Contents(self.objects)
        if self.given:
            kinds = ", ".join(sorted({obj.kind for obj in self.objects}))
            yield f"The cluster is taken to hold the given objects, and no others: {kinds}."
        namespaces = [obj.name for obj in contents.of_kind("", "Namespace")]
        bound = [policy.obj.name for policy in policies.bound_policies(contents)]
        if (namespaces or bound) and self.namespace not in namespaces:
            yield f"The release's namespace, {self.namespace}, is not among them, so it is taken to have no labels."
        if unbound := [obj.name for obj in contents.of_kind(policies.GROUP, policies.POLICY) if obj.name not in bound]:
            yield f"No binding makes {', '.join(unbound[:5])} deny or warn, so it has no effect."

    def _found(self, documents: Sequence[Document], crds: Sequence[Document]) -> dict[GroupKind, Found]:
        """For each custom kind in the documents that nothing else defines."""
        custom: dict[GroupKind, list[KubeObject]] = {}
        for obj in objects_in(documents):
            if obj.kind and self.server.scope_of(obj.group_kind) is None:
                custom.setdefault(obj.group_kind, []).append(obj)
        own = definitions_in([*documents, *crds]) if custom else {}
        known = {*own, *self._given_crds, *self._installed_crds}
        return {kind: self.add_ons.find(objects, own) for kind, objects in custom.items() if kind not in known}

    @cached_property
    def _given_crds(self) -> dict[GroupKind, ObjectText]:
        return {kind_defined_by(each): each for each in self.given if each.head.kind == CRD}

    @cached_property
    def _parameters(self) -> list[KubeObject]:
        return [obj for policy in policies.bound_policies(Contents(self.objects)) for obj in policy.parameters]

    @cached_property
    def _installed_crds(self) -> dict[GroupKind, Definition]:
        documents = [*self.installed.documents, *self.installed.crds] if self.installed else []
        return {kind: replace(each, origin="installed") for kind, each in definitions_in(documents).items()}

    @cached_property
    def _installed_objects(self) -> list[KubeObject]:
        """A hook's too, unless Helm deletes it: charts keep their generated passwords in hooks."""
        if not self.installed:
            return []
        submission, found = self.installed.submission, []
        for obj in objects_in(self.installed.documents):
            moment = submission.client.moment(obj, submission) if obj.name else "never"
            if moment == "release":
                found.append(object_of(obj.document, obj.at, ownership.owned(obj.data, submission)))
            elif moment == "install-hook" and "hook-succeeded" not in obj.annotation("helm.sh/hook-delete-policy"):
                found.append(obj)
        return [self._as_stored(obj, submission.namespace) for obj in found]

    def _as_stored(self, obj: KubeObject, namespace: str) -> KubeObject:
        """One of a kind that we do not know has a namespace only if it says so."""
        is_namespaced = self.server.scope_of(obj.group_kind)
        if is_namespaced is None and (crd := self._given_crds.get(obj.group_kind)):
            is_namespaced = text_at(crd.head.data, "spec", "scope") != "Cluster"
        data = _without_string_data(obj.data) if obj.group_kind == SECRET else obj.data
        if is_namespaced is not None:
            data = with_value(
                data, ("metadata", "namespace"), (obj.namespace or namespace) if is_namespaced else MISSING
            )
        return object_of(obj.document, obj.at, data)


def _groups_defined(render: Render) -> set[str]:
    return set() if render.error else {group for group, _ in definitions_in(render.documents)}


def _without_string_data(secret: dict[str, Any]) -> dict[str, Any]:
    plain = {key: str(value).encode(errors="replace") for key, value in mapping(secret.get("stringData")).items()}
    data = mapping(secret.get("data")) | {key: base64.b64encode(value).decode() for key, value in plain.items()}
    return {"type": "Opaque"} | {key: value for key, value in secret.items() if key != "stringData"} | {"data": data}
