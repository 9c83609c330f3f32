"""The jobs behind sharing. Only they see a request with its secrets."""

from dataclasses import dataclass

from playground import check
from playground.sharing import previews
from playground.sharing.findings import FindingId, chosen_finding
from playground.sharing.freezing import MINIMISE_SECONDS, Wish, freeze
from playground.sharing.frozen import MaskedText, Shown
from playground.sharing.minimising import Minimised, minimise
from playground.sharing.one_release import request_for
from playground.web.engine import services
from playground.web.jobs import Job, job_kind
from playground.web.questions import AboutCheck


@dataclass(frozen=True)
class Preview:
    id: str
    link: Shown
    masked_texts: tuple[MaskedText, ...]


@dataclass(frozen=True)
class AboutFinding(AboutCheck):
    finding: FindingId | int = 0


@job_kind(Wish)
def preview(wish: Wish, job: Job) -> Preview:
    draft = freeze(wish, services(job.signed_in))
    return Preview(previews.keep(draft), Shown(**draft.frozen.shown()), draft.masked_texts)


@job_kind(AboutFinding)
def minimised(about: AboutFinding, job: Job) -> Minimised:
    report = check.check(about.check, services(job.signed_in))
    finding = chosen_finding(report, about.finding)
    return minimise(request_for(about.check, report, finding), finding, services(job.signed_in), MINIMISE_SECONDS)
