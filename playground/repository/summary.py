"""One report on a folder."""

from collections.abc import Sequence
from dataclasses import replace

from playground import verdict
from playground.combining import side_by_side
from playground.common.errors import Unavailable
from playground.failure import failed
from playground.report import Report

NONE_FOUND = (
    "No release was found: no chart, and no Terraform, Flux, Argo CD, kustomize, helmfile or script that deploys one. "
    "A values file alone needs its chart: check it by name, with --chart."
)


def report_on(named: Sequence[tuple[str, Report]], base: str | None) -> Report:
    if not named and not base:
        return failed(Unavailable(NONE_FOUND))
    if not named:
        return Report("complete", compared=f"No release has changed since {base}.", coverage=verdict.WHOLE)
    report = side_by_side(named)
    return replace(report, compared=f"What has changed since {base}, and nothing else.") if base else report
