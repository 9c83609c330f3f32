"""The answer to a bug report, as the triage desk drafts it."""

from playground.cli.formats.markdown import MARKER, within_limit
from playground.report import Report
from playground.request import CheckRequest
from playground.sharing.frozen import Frozen, plain
from playground.sharing.one_release import worst_part
from playground.tools import programs
from playground.triage.reply_text import paragraphs


def reply(request: CheckRequest, report: Report) -> str:
    request, report = worst_part(request, report)
    kube_version = report.setup.kube_version
    frozen = Frozen(
        title="",
        summary="",
        verdict=report.verdict,
        request=plain(request),
        report=plain(report),
        rendered=None,
        tools={"kube-apiserver": programs.api_server(kube_version).version} if kube_version else {},
        masked=(),
        same_findings=True,
        private_chart=report.setup.private,
        chart_withheld=False,
        markdown="",
    )
    return within_limit(MARKER, (("paragraph", each) for each in paragraphs(frozen)))
