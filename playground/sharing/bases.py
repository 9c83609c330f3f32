"""The charts that a request is rendered with, before any edited files are laid over them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from playground.charts.chart import Chart
from playground.charts.locations import InGit
from playground.charts.reference import ChartReference, ChartSource, Selection, Selector
from playground.common.errors import BadRequest, PlaygroundError
from playground.evaluate import SCRATCH_CHART, Evaluation, Services, evaluated
from playground.request import CheckRequest
from playground.sharing.frozen import INSTALLED, MAIN
from playground.sharing.references import LINK

Answer = Chart | PlaygroundError


@dataclass(frozen=True)
class Pinned:
    """Gives each reference one answer, so that secrets are looked for with the very chart that is then rendered."""

    others: ChartSource | None  # without them, nothing is fetched
    answers: dict[ChartReference, Answer] = field(default_factory=dict)
    files: dict[str, bytes | PlaygroundError] = field(default_factory=dict)  # by URL

    def resolve(self, reference: ChartReference) -> Chart:
        if reference not in self.answers and self.others:
            try:
                self.answers[reference] = self.others.resolve(reference)
            except PlaygroundError as error:
                self.answers[reference] = error
        answer = self.answers.get(reference, BadRequest("The chart's reference is masked."))
        if isinstance(answer, Chart):
            return answer
        raise type(answer)(str(answer))

    def download(self, url: str) -> bytes:
        if url not in self.files and self.others:
            try:
                self.files[url] = self.others.download(url)
            except PlaygroundError as error:
                self.files[url] = error
        answer = self.files.get(url, BadRequest("Its address is masked."))
        if isinstance(answer, bytes):
            return answer
        raise type(answer)(str(answer))

    def file_at(self, url: str) -> Selection:
        return self._others().file_at(url)

    def files_in(self, location: InGit, select: Selector) -> Selection:
        return self._others().files_in(location, select)

    def _others(self) -> ChartSource:
        """A request holds its remote bases once they are fetched, so they need no pinning."""
        if not self.others:
            raise BadRequest("Its address is masked.")
        return self.others

    def versions(self, reference: ChartReference) -> list[str]:
        return self.others.versions(reference) if self.others else []


def bases_of(request: CheckRequest, services: Services) -> dict[str, Answer]:
    """By role. Where there is no chart to be had, the error that says why."""
    found: dict[str, Answer] = {}
    for role, evaluation in evaluations(request, services):
        reference = evaluation.release.chart
        try:
            is_own = evaluation.published_chart and reference not in evaluation.run.charts
        except PlaygroundError as error:
            found[role] = error
        else:  # edited files that are a whole chart are private if the paste names them as a folder
            scratch = replace(SCRATCH_CHART, private=bool(reference))
            found[role] = evaluation.run.charts[reference] if reference and not is_own else scratch
    return found


def serving(bases: Mapping[str, Answer], request: CheckRequest, services: Services) -> Services:
    """Services that answer the request's references with these. A masked one names a stranger's host, or none."""
    source = Pinned(None)
    if isinstance(known := services.charts, Pinned):  # add-ons and schemas, where masking has left their address
        source.files.update(known.files)
        source.answers.update(
            {each: own for each, own in known.answers.items() if not (isinstance(own, Chart) and own.private)}
        )
    offline = replace(services, charts=source)
    references = {role: evaluation.release.chart for role, evaluation in evaluations(request, offline)}
    source.answers.update({each: bases[role] for role, each in references.items() if each and role in bases})
    return offline


def evaluations(request: CheckRequest, services: Services) -> Iterator[tuple[str, Evaluation]]:
    with suppress(BadRequest):
        evaluation = evaluated(request, services)
        yield MAIN, evaluation
        if evaluation.installed:
            yield INSTALLED, evaluation.installed


def origin_of(chart: Chart | None) -> str:
    """Its public reference, if it has one."""
    return "" if not chart or chart.private or LINK.fullmatch(chart.reference) else chart.reference
