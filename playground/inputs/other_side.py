"""What the other side of a diff or an upgrade deploys, and where.

An option overrides a paste. So the other paste counts where it differs from the user's own, and otherwise follows it.
"""

from dataclasses import dataclass, replace

from playground.charts.reference import ChartReference
from playground.inputs.reader import read_release
from playground.inputs.release import Release
from playground.inputs.several import counterpart, with_own_files
from playground.request import CheckRequest, File


@dataclass(frozen=True)
class Identity:
    chart: ChartReference | None
    name: str
    namespace: str

    @property
    def is_folder(self) -> bool:
        return self.chart is not None and not self.chart.repository and self.chart.chart.startswith((".", "/", "~"))

    def names_chart(self, chart: ChartReference | None) -> bool:
        """In whatever version."""
        return _address(self.chart) == _address(chart)

    def given_to(self, other: Release, own: Release) -> Release:
        """Both sides are rendered by one deployer for one cluster, so that neither shows as a change."""
        if self.chart != other.chart:
            other = replace(other, chart=self.chart, chart_place=None, version_place=None)
        other = replace(other, name=self.name, namespace=self.namespace)
        return replace(
            other,
            deployer=own.deployer,
            kube_version=own.kube_version,
            cluster=own.cluster,
            api_versions=own.api_versions,
        )


def other_request(own: Release, request: CheckRequest, inputs: tuple[File, ...]) -> CheckRequest:
    """Of several releases in the other paste, it picks the user's."""
    if inputs == request.inputs:
        return request
    other = replace(request, inputs=inputs, resource=None)
    return with_own_files(replace(other, resource=counterpart(own, other)))


def other_identity(own: Release, request: CheckRequest, other: CheckRequest) -> Identity:
    if other is request or read_release(other).syntax == "values":
        return Identity(own.chart, own.name, own.namespace)
    mine, theirs, unsaid = map(_as_pasted, (request, other, CheckRequest()))

    def settled(field: str, option: str | None) -> str:
        pasted: str = getattr(theirs, field)
        is_only_assumed = mine.syntax == "values" and not option
        follows = is_only_assumed or pasted == getattr(mine, field) or (option and pasted == getattr(unsaid, field))
        return getattr(own, field) if follows else pasted

    chart = _chart(own.chart, mine.chart, theirs.chart)
    return Identity(chart, settled("name", request.release), settled("namespace", request.namespace))


def _as_pasted(request: CheckRequest) -> Release:
    return read_release(replace(request, chart=None, version=None, release=None, namespace=None))


def _chart(
    own: ChartReference | None, mine: ChartReference | None, theirs: ChartReference | None
) -> ChartReference | None:
    if not theirs or theirs == mine:
        return own
    if own and _address(theirs) == _address(mine):
        return replace(own, version=theirs.version)
    return theirs


def _address(chart: ChartReference | None) -> tuple[str, str] | None:
    return (chart.repository, chart.chart) if chart else None
