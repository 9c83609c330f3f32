"""What a paste says by itself, before a request's options are laid over it."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from playground.charts import semver, spelling
from playground.charts.chart import Chart
from playground.charts.reference import ChartReference
from playground.common.errors import PlaygroundError
from playground.evaluate import Services, evaluated
from playground.inputs import read_release, with_remote_bases
from playground.inputs.release import Release
from playground.request import CheckRequest

Option = Literal["chart", "version", "release", "namespace", "deployer", "kube_version"]
# A bug report's version shows only beside a chart. This one is never fetched.
ANY_CHART = "repository/chart"


@dataclass(frozen=True)
class PastedChart:
    reference: ChartReference | None  # None also for a folder on its author's machine
    version: str

    @property
    def address(self) -> str:
        parts = (self.reference.repository.rstrip("/"), self.reference.chart) if self.reference else ()
        return "/".join(filter(None, parts))

    @property
    def has_url(self) -> bool:
        """Otherwise it has a name at most, and a repository's alias that only its author's Helm knows."""
        return bool(spelling.SCHEME.match(self.address))

    def is_named(self, name: str) -> bool:
        return re.split("[@:]", self.address.rpartition("/")[2])[0] == name


@dataclass(frozen=True)
class PastedOption:
    option: Option
    value: str
    overridden: bool  # the check uses something else


def pasted_chart(request: CheckRequest) -> PastedChart:
    bare = _without_options(request)
    own, beside = read_release(bare).chart, read_release(replace(bare, chart=ANY_CHART)).chart
    version = next((each.version for each in (own, beside) if each and each.version), "")
    is_folder = own and not own.repository and own.chart.startswith((".", "/", "~"))
    return PastedChart(None if is_folder else own, version)


def pasted_options(request: CheckRequest, services: Services) -> list[PastedOption]:
    request = with_remote_bases(request, services.charts)
    pasted, chart = pasted_chart(request), _checked_chart(request, services)
    used = _settings(read_release(request))
    said = _settings(read_release(_without_options(request)))
    defaults = _settings(read_release(CheckRequest()))
    options = [
        PastedOption("chart", pasted.address, _is_another_chart(pasted, request, chart)),
        PastedOption("version", pasted.version, _is_another_version(pasted.version, request, chart)),
        *(PastedOption(name, said[name], said[name] != used[name]) for name in said if said[name] != defaults[name]),
    ]
    return [each for each in options if each.value]


def _without_options(request: CheckRequest) -> CheckRequest:
    return CheckRequest(
        request.inputs, resource=request.resource, stand_ins=request.stand_ins, remote_bases=request.remote_bases
    )


def _settings(release: Release) -> dict[Option, str]:
    return {
        "release": release.name,
        "namespace": release.namespace,
        "deployer": release.deployer.client.family,
        "kube_version": ".".join(release.kube_version.lstrip("vV").split(".")[:2]),
    }


def _checked_chart(request: CheckRequest, services: Services) -> Chart | None:
    with suppress(PlaygroundError):
        return evaluated(replace(request, chart_files=()), services).published_chart
    return None


def _is_another_chart(pasted: PastedChart, request: CheckRequest, chart: Chart | None) -> bool:
    if not request.chart or pasted.address in (request.chart, chart and chart.reference):
        return False
    return pasted.has_url or not (chart and pasted.is_named(chart.name))


def _is_another_version(pasted: str, request: CheckRequest, chart: Chart | None) -> bool:
    if not (request.chart or request.version) or pasted == request.version:
        return False
    with suppress(PlaygroundError):  # a git revision is no constraint
        return not (chart and semver.choose([chart.version], pasted))
    return True
