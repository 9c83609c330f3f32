"""From a request to all that a link would hold: redact, check again, and freeze the outcome."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib.metadata import version

from playground import check, explore
from playground.charts.archive import pack
from playground.charts.chart import Chart
from playground.charts.reference import ChartReference, ChartSource
from playground.common.errors import PlaygroundError
from playground.evaluate import SCRATCH_CHART, Evaluation, Run, Services
from playground.report import CHART_PREFIX, Finding, Report
from playground.request import CheckRequest, File
from playground.sharing import charts, download, markdown, redaction
from playground.sharing.frozen import INSTALLED, MAIN, Draft, Frozen, FrozenChart, Masked, plain
from playground.sharing.minimising import chosen_finding, minimise
from playground.sharing.redaction.generated import Generated
from playground.sharing.redaction.vault import Vault
from playground.sharing.withholding import without_chart
from playground.tools import programs

MINIMISE_SECONDS = 30
REPORT_INPUT_SECONDS = 5  # nobody has asked for the bug report yet, so its input gets less time
VERDICTS = {"error": "Error", "warning": "Warning", "unchecked": "Not fully checked", "clean": "No problem found"}


@dataclass(frozen=True)
class Wish:
    """What someone asks to have shared."""

    check: CheckRequest
    mask: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    publish_chart: bool = False
    minimise: int | None = None


@dataclass(frozen=True)
class _Pinned:
    """Gives each reference one answer, so that secrets are looked for with the very chart that is then rendered."""

    others: ChartSource
    answers: dict[ChartReference, Chart | PlaygroundError] = field(default_factory=dict)

    def resolve(self, reference: ChartReference) -> Chart:
        if reference not in self.answers:
            try:
                self.answers[reference] = self.others.resolve(reference)
            except PlaygroundError as error:
                self.answers[reference] = error
        if isinstance(answer := self.answers[reference], Chart):
            return answer
        raise type(answer)(str(answer))

    def versions(self, reference: ChartReference) -> list[str]:
        return self.others.versions(reference)


def freeze(wish: Wish, services: Services) -> Draft:
    services = replace(services, charts=(source := _Pinned(services.charts)))
    original = check.check(wish.check, services)
    vault = redaction.find_secrets(wish.check, services, wish.mask, wish.keep)
    bases = _base_charts(wish.check, services, vault, wish.publish_chart)
    request = redaction.redacted(wish.check, vault)
    # A reference that held a secret no longer fetches anything.
    source.answers.update({ref: bases[role] for role, ref in _references(request, services) if ref and role in bases})
    report = check.check(request, services)
    same_findings = _gist(report) == _gist(original)
    # Edited files of a chart that cannot be had may be a private one's.
    private = any(chart.private for chart in bases.values()) or bool(request.chart_files and MAIN not in bases)
    masked = tuple(redaction.masked_places(wish.check, vault))
    if wish.minimise is not None:  # only now, since a removed line may be what shows another to be a secret
        inputs = minimise(request, chosen_finding(report, wish.minimise), services, MINIMISE_SECONDS).inputs
        request, masked = replace(request, inputs=inputs), tuple(_still_there(masked, inputs))
        report = check.check(request, services)
    outcome = _Outcome(request, report, services, bases, withheld=private and not wish.publish_chart)
    archives = {chart.digest: pack(chart.files) for chart in outcome.charts.values()}
    return Draft(outcome.frozen(private, masked, same_findings), archives)


def _still_there(masked: tuple[Masked, ...], inputs: tuple[File, ...]) -> Iterator[Masked]:
    texts = {file.name: file.text for file in inputs}
    for each in dict.fromkeys(replace(each, line=1) for each in masked):
        before, found, _ = texts.get(each.file, "").partition(each.stand_in or "\0")
        if found or not each.file:
            yield replace(each, line=before.count("\n") + 1)


def _references(request: CheckRequest, services: Services) -> Iterator[tuple[str, ChartReference | None]]:
    with suppress(PlaygroundError):
        evaluation = Run(services).evaluate(request)
        yield MAIN, evaluation.release.chart
        if evaluation.installed:
            yield INSTALLED, evaluation.installed.release.chart


def _base_charts(request: CheckRequest, services: Services, vault: Vault, publish: bool) -> dict[str, Chart]:
    """Before any edited files are laid over them."""
    found = {}
    for role, reference in _references(request, services):
        with suppress(PlaygroundError):
            if reference or request.chart_files:
                found[role] = services.charts.resolve(reference) if reference else SCRATCH_CHART
    vault.scan(chart.reference for chart in found.values())
    for role, chart in found.items():
        if chart.private or vault.masked(chart.reference, common_too=False) != chart.reference:
            found[role] = replace(chart, reference="", private=True)
            if publish:
                redaction.scan_chart(chart, vault)
    return {role: redaction.redacted_chart(c, vault) if c.private and publish else c for role, c in found.items()}


def _gist(report: Report) -> Counter[object]:
    """Messages quote values, so they differ; masking keeps every line where it was."""
    return Counter(
        (each.rule, each.severity, *[place.line for place in each.locations if place.role != "rendered"][:1])
        for each in report.findings
    )


@dataclass(frozen=True)
class _Outcome:
    request: CheckRequest
    report: Report
    services: Services
    bases: dict[str, Chart]
    withheld: bool

    @property
    def charts(self) -> dict[str, Chart]:
        return {} if self.withheld else self.bases

    def _published_request(self) -> CheckRequest:
        """An upload's reference is a key to it, and another link's may be deleted."""

        def reference(role: str, given: str | None) -> str | None:
            chart = self.bases.get(role)
            is_passing = given and (given.strip().startswith("upload:") or charts.REFERENCE.fullmatch(given.strip()))
            return (_origin(chart) or None) if is_passing or (chart and chart.private) else given

        request = self.request
        return replace(
            request,
            chart=reference(MAIN, request.chart),
            upgrade_from=reference(INSTALLED, request.upgrade_from),
            chart_files=() if self.withheld else request.chart_files,
        )

    def frozen(self, private: bool, masked: tuple[Masked, ...], same_findings: bool) -> Frozen:
        evaluation, origin = self._evaluation(), _origin(self.bases.get(MAIN))
        generated = Generated(evaluation if self.report.status != "failed" else None)
        report = replace(self.report, setup=replace(self.report.setup, chart=origin))
        report = without_chart(report) if self.withheld else generated.in_report(report)
        finding = next((each for each in report.findings if each.severity != "info"), None)
        name = f"{report.setup.chart_name} {report.setup.version}".strip() or "A Helm chart"
        return Frozen(
            title=f"{name}: {VERDICTS[report.verdict]}" + (f" ({finding.rule})" if finding else ""),
            summary=next((each.message for each in report.findings), "It renders, and Kubernetes accepts it.")[:300],
            verdict=report.verdict,
            request=plain(self._published_request()),
            report=plain(report),
            rendered=None if self.withheld else self._rendered(generated),
            tools=_tools(report),
            masked=tuple(each for each in masked if not (self.withheld and each.file.startswith(CHART_PREFIX))),
            same_findings=same_findings,
            private_chart=private,
            chart_withheld=self.withheld,
            markdown=self._markdown(report, finding, origin),
            charts={role: FrozenChart(c.digest, _origin(c), c.version) for role, c in self.charts.items()},
            download=download.files_for(evaluation, with_chart=MAIN in self.charts and report.status != "failed"),
        )

    def _evaluation(self) -> Evaluation | None:
        with suppress(PlaygroundError):
            return Run(self.services).evaluate(self.request)
        return None

    def _rendered(self, generated: Generated) -> dict[str, object] | None:
        with suppress(PlaygroundError):
            return plain(generated.in_rendered(explore.rendered(self.request, self.services)))
        return None

    def _markdown(self, report: Report, finding: Finding | None, origin: str) -> str:
        inputs = self.request.inputs
        if finding and not self.withheld and report.status != "failed":
            inputs = minimise(self.request, finding, self.services, REPORT_INPUT_SECONDS).inputs
        return markdown.bug_report(report, finding, inputs, origin)


def _origin(chart: Chart | None) -> str:
    return "" if not chart or chart.private or charts.REFERENCE.fullmatch(chart.reference) else chart.reference


def _tools(report: Report) -> dict[str, str]:
    setup, tools = report.setup, {"chart-playground": version("chart-playground")}
    if setup.helm_version:
        tools |= {"helm": setup.helm_version, "kube-apiserver": programs.api_server(setup.kube_version).version}
    return tools | ({"opentofu": programs.TOFU.version} if setup.syntax == "terraform" else {})
