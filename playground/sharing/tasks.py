"""The jobs behind sharing. Only they see a request with its secrets."""

from dataclasses import dataclass

from playground import check
from playground.sharing import links
from playground.sharing.freezing import MINIMISE_SECONDS, Wish, freeze
from playground.sharing.frozen import Shown
from playground.sharing.minimising import Minimised, chosen_finding, minimise
from playground.web.engine import services
from playground.web.jobs import Job, job_kind
from playground.web.questions import AboutCheck


@dataclass(frozen=True)
class Preview:
    id: str
    link: Shown


@dataclass(frozen=True)
class AboutFinding(AboutCheck):
    finding: int = 0


@job_kind(Wish)
def preview(wish: Wish, job: Job) -> Preview:
    draft = freeze(wish, services(job.signed_in))
    return Preview(links.keep_preview(draft), Shown(**draft.frozen.shown()))


@job_kind(AboutFinding)
def minimised(about: AboutFinding, job: Job) -> Minimised:
    finding = chosen_finding(check.check(about.check, services(job.signed_in)), about.finding)
    return minimise(about.check, finding, services(job.signed_in), MINIMISE_SECONDS)
