"""The add-ons that one check takes the cluster to have."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from playground.addons import catalog
from playground.addons.catalog import AddOn, ReleaseAsset
from playground.addons.choices import Choices
from playground.addons.published import Published, published
from playground.charts.reference import ChartReference, ChartSource
from playground.cluster.crds.definitions import Definition
from playground.common.errors import BadRequest, PlaygroundError
from playground.common.names import SAME_WORD, nearest_names
from playground.manifests.kube_object import GroupKind, KubeObject


@dataclass(frozen=True)
class Found:
    """The answer for one kind: a definition and where it is from, or else why there is none."""

    definition: Definition | None = None
    source: Published | None = None
    name: str = ""  # by which the user pins or switches off the add-on
    is_chosen: bool = False  # the user named the version or the chart
    reason: str = ""


@dataclass
class AddOns:
    """Each source is tried once, so that one which fails does not hold up every render."""

    charts: ChartSource
    choices: Choices
    _fetched: dict[tuple[ChartReference | ReleaseAsset, str], Published | PlaygroundError] = field(default_factory=dict)

    def chosen(self) -> dict[str, Published]:
        """Those whose chart or version the user gave. A mistake in either ends the check, and an outage does not."""
        sources = {name: (catalog.BY_NAME[name].source, version) for name, version in self.choices.pinned.items()}
        sources |= {chart.chart: (chart, chart.version) for chart in self.choices.charts}
        found = {name: self._fetch(*source) for name, source in sources.items()}
        for name, result in found.items():
            if isinstance(result, BadRequest) or (isinstance(result, PlaygroundError) and name not in catalog.BY_NAME):
                raise type(result)(f"The CRDs of the add-on {name[:200]} could not be had. {result}")
        return {name: result for name, result in found.items() if isinstance(result, Published)}

    def public_names(self) -> Iterator[str]:
        """The address and version of each that the user has chosen, and that anyone could fetch."""
        private = {chart.chart for chart in self.choices.charts if self.charts.resolve(chart).private}
        for name, source in self.chosen().items():
            yield from () if name in private else [f"{name.partition('?')[0]} {source.name} {source.version}"]

    def find(self, objects: Collection[KubeObject], own_kinds: Iterable[GroupKind]) -> Found:
        """For objects of one kind. `own_kinds` are those that the release defines."""
        kind, apis = next(iter(objects)).group_kind, {obj.api_version for obj in objects}
        for name, source in reversed(self.chosen().items()):
            if definition := _definition(source, kind):
                return Found(definition, source, name, is_chosen=True)
        if not (add_on := catalog.maker_of(kind)):
            return Found()
        if self.choices.lacks(add_on):
            return Found(reason=f"{add_on.name} is switched off")
        if any(map(add_on.has, own_kinds)):
            return Found(reason=f"the release installs {add_on.name} without its CRD")
        return self._from_catalog(add_on, kind, apis)

    def _from_catalog(self, add_on: AddOn, kind: GroupKind, apis: set[str]) -> Found:
        """The user's version is not known, so an API that the newest lacks is no error."""
        pinned = self.choices.pinned.get(add_on.name, "")
        is_old = bool(add_on.older) and not apis <= set(add_on.apis)
        tried = []
        for version in [pinned] if pinned else dict.fromkeys([add_on.older if is_old else "", add_on.older]):
            source = self._fetch(add_on.source, version)
            if isinstance(source, PlaygroundError):
                return Found(reason=f"the CRDs of {add_on.name} could not be had. {source}")
            definition = _definition(source, kind)
            if definition and apis <= definition.served.keys():
                if not all(_describes_spec(definition, api) for api in apis):
                    return Found(reason=f"{source.name} {source.version} publishes its CRD without a schema")
                return Found(definition, source, add_on.name)
            tried.append(source.version)
        lacking = f"{add_on.name} {' or '.join(tried)} does not serve it"
        return Found(reason=lacking if pinned else f"{lacking}. Pin the version of {add_on.name} that your cluster has")

    def _fetch(self, source: ChartReference | ReleaseAsset, version: str) -> Published | PlaygroundError:
        if (source, version) not in self._fetched:
            try:
                self._fetched[source, version] = published(self.charts, source, version)
            except PlaygroundError as error:
                self._fetched[source, version] = error.with_traceback(None)
        return self._fetched[source, version]


def _describes_spec(definition: Definition, api_version: str) -> bool:
    spec = (schema := definition.schema(api_version)) and schema.child("spec")
    return not spec or bool(spec.properties) or not spec.rules.get("x-kubernetes-preserve-unknown-fields")


def _definition(source: Published, kind: GroupKind) -> Definition | None:
    """Of the kind or, if it is misspelt, of the one that was meant."""
    group, name = kind
    meant = nearest_names(name, (own for its, own in source.crds if its == group), SAME_WORD)
    crd = source.crds.get(kind) or (source.crds[group, meant[0]] if meant else None)
    return Definition(crd.whole, "add-on") if crd else None
