"""From a request to all that a link would hold: redact, check again, and freeze the outcome."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version

from playground import check, explore
from playground.charts.archive import pack
from playground.charts.chart import Chart
from playground.common.errors import BadRequest, PlaygroundError
from playground.evaluate import Evaluation, Services, evaluated
from playground.inputs import with_remote_bases
from playground.report import Finding, Report
from playground.request import CheckRequest
from playground.sharing import findings, markdown, script
from playground.sharing.bases import Pinned, evaluations, origin_of, serving
from playground.sharing.cluster import in_request_as_sent, with_less_cluster
from playground.sharing.disclosure import Disclosure, disclosure_of
from playground.sharing.findings import FindingId
from playground.sharing.frozen import INSTALLED, MAIN, Draft, Frozen, FrozenChart, plain
from playground.sharing.minimising import minimise
from playground.sharing.one_release import request_for
from playground.sharing.redaction import Redaction, has_private_base, redact
from playground.sharing.redaction.concessions import with_concessions
from playground.sharing.redaction.generated import Generated
from playground.sharing.redaction.masking import Masker
from playground.sharing.references import is_temporary
from playground.sharing.withholding import without_bases, without_chart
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
    minimise: FindingId | int | None = None


def freeze(wish: Wish, services: Services) -> Draft:
    services = replace(services, charts=Pinned(services.charts))
    wish = replace(wish, check=with_remote_bases(wish.check, services.charts))
    original = check.check(wish.check, services)
    chosen = None if wish.minimise is None else findings.chosen_finding(original, wish.minimise)
    if original.releases:
        choice = FindingId.of(chosen) if chosen else None
        return freeze(replace(wish, check=request_for(wish.check, original, chosen), minimise=choice), services)
    _require_no_outage(original, wish.check, services)
    shared = with_less_cluster(wish.check, services)
    redaction = redact(shared, services, wish.mask, wish.keep, wish.publish_chart)
    outcome = _keeping_findings(redaction, original, services)
    disclosure, same_findings = disclosure_of(outcome.redaction), not findings.distance(original, outcome.report)
    if chosen:  # only now, since a removed line may be what shows another to be a secret
        before = outcome.request.inputs
        outcome = outcome.minimised(findings.counterpart(chosen, original, outcome.report))
        disclosure = disclosure.without_removed(before, outcome.request.inputs)
    archives = {chart.digest: pack(chart.files) for chart in outcome.charts.values()}
    return Draft(
        outcome.frozen(disclosure, same_findings),
        archives,
        tuple(in_request_as_sent(disclosure.texts, shared, wish.check)),
    )


def _checked(request: CheckRequest, services: Services) -> Report:
    report = check.check(request, services)
    _require_no_outage(report, request, services)
    return report


def _require_no_outage(report: Report, request: CheckRequest, services: Services) -> None:
    """An outage is raised, not reported: it may have kept a secret from being found."""
    for _, evaluation in evaluations(request, services) if report.status == "failed" else ():
        with suppress(BadRequest):
            _ = evaluation.violations


def _keeping_findings(redaction: Redaction, original: Report, services: Services) -> "_Outcome":
    outcomes: dict[object, _Outcome] = {}

    def outcome_with(masker: Masker) -> _Outcome:
        if masker.concessions not in outcomes:
            attempt = replace(redaction, masker=masker)
            offline = serving(attempt.bases, attempt.request, services)
            outcomes[masker.concessions] = _Outcome(
                attempt, attempt.request, _checked(attempt.request, offline), offline
            )
        return outcomes[masker.concessions]

    def distance(masker: Masker) -> int:
        return findings.distance(original, outcome_with(masker).report)

    return outcome_with(with_concessions(redaction.masker, [mask for _, mask in redaction.masks()], distance))


@dataclass(frozen=True)
class _Outcome:
    """A redacted request, and its check."""

    redaction: Redaction
    request: CheckRequest
    report: Report
    services: Services
    chosen: Finding | None = None  # what it has been minimised for

    def minimised(self, finding: Finding) -> "_Outcome":
        request = replace(self.request, inputs=minimise(self.request, finding, self.services, MINIMISE_SECONDS).inputs)
        report = _checked(request, self.services)
        return replace(self, request=request, report=report, chosen=findings.survivor(finding, report))

    @cached_property
    def _bases(self) -> dict[str, Chart]:
        return {role: base for role, base in self.redaction.bases.items() if isinstance(base, Chart)}

    @property
    def charts(self) -> dict[str, Chart]:
        return {} if self.redaction.withheld else self._bases

    @property
    def _hides_bases(self) -> bool:
        """A private one may name the others, so none is published."""
        return has_private_base(self.redaction.original)

    def _published_request(self) -> CheckRequest:
        def reference(role: str, given: str | None) -> str | None:
            chart = self._bases.get(role)
            return (origin_of(chart) or None) if is_temporary(given or "") or (chart and chart.private) else given

        request = self.request
        return replace(
            request,
            chart=reference(MAIN, request.chart),
            upgrade_from=reference(INSTALLED, request.upgrade_from),
            chart_files=() if self.redaction.withheld else request.chart_files,
            remote_bases=() if self._hides_bases else request.remote_bases,
        )

    def frozen(self, disclosure: Disclosure, same_findings: bool) -> Frozen:
        evaluation, withheld = self._evaluation(), self.redaction.withheld
        generated = Generated(evaluation if self.report.status != "failed" else None)
        report = replace(self.report, setup=replace(self.report.setup, chart=origin_of(self._bases.get(MAIN))))
        report = without_chart(report) if withheld else generated.in_report(report)
        report = without_bases(report) if self._hides_bases else report
        finding = self._main_finding(report)
        name = f"{report.setup.chart_name} {report.setup.version}".strip() or "A Helm chart"
        name += f", one of {count} releases" if (count := len(report.setup.resources)) > 1 else ""
        messages = (each.message for each in (finding, report.deciding, *report.findings) if each)
        return Frozen(
            title=f"{name}: {VERDICTS[report.verdict]}" + (f" ({finding.rule})" if finding else ""),
            summary=next(messages, "It renders, and Kubernetes accepts it.")[:300],
            verdict=report.verdict,
            request=plain(self._published_request()),
            report=plain(report),
            rendered=None if withheld else self._rendered(generated),
            tools=_tools(report, self.services),
            masked=disclosure.masked,
            needed=disclosure.needed,
            same_findings=same_findings,
            private_chart=self.redaction.private,
            chart_withheld=withheld,
            markdown=markdown.bug_report(report, finding, self._minimal_request(finding), self.charts),
            charts={
                role: FrozenChart(each.digest, origin_of(each), each.version) for role, each in self.charts.items()
            },
            download=script.withheld()
            if self._hides_bases
            else script.files_for(evaluation, finding, MAIN in self.charts, report),
        )

    def _main_finding(self, published: Report) -> Finding | None:
        """The one that was chosen, or else the first error or warning."""
        if self.chosen:
            return published.findings[self.report.findings.index(self.chosen)]
        return next((each for each in published.findings if each.severity != "info"), None)

    def _evaluation(self) -> Evaluation | None:
        with suppress(PlaygroundError):
            return evaluated(self.request, self.services)
        return None

    def _rendered(self, generated: Generated) -> dict[str, object] | None:
        with suppress(PlaygroundError):
            return plain(generated.in_rendered(explore.rendered(self.request, self.services)))
        return None

    def _minimal_request(self, finding: Finding | None) -> CheckRequest:
        request = self._published_request()
        if not finding or self.chosen or self.redaction.withheld or self.report.status == "failed":
            return request
        return replace(request, inputs=minimise(self.request, finding, self.services, REPORT_INPUT_SECONDS).inputs)


def _tools(report: Report, services: Services) -> dict[str, str]:
    setup, tools = report.setup, {"chart-playground": version("chart-playground")}
    if setup.helm_version:
        tools |= {
            "helm": setup.helm_version,
            "kube-apiserver": services.clusters.server_for(setup.kube_version).version,
        }
    return tools | ({"opentofu": programs.TOFU.version} if setup.syntax == "terraform" else {})
