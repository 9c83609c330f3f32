"""A template prints the chart's version where a `+` is not allowed, and Flux has added one to it.

A chart from an OCIRepository gets its digest added, as in `1.2.0+5f3c0a91be27`. `reconcileStrategy: Revision` adds the
commit, and `valuesFiles` a count. No label may hold a `+`, which is why `helm create` writes `replace "+" "_"`.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.rule import Diagnosis, Example, Rule

TITLE = "replace the `+` with `_`"
ADVICE = "Take the chart from a HelmRepository with `chart.spec`, which leaves its version as it is."
VERSION = re.compile(r"\$?\w*\.Chart\.Version\b")


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    renderer, suffix = context.evaluation.renderer, context.evaluation.release.version_suffix
    if not suffix or not context.fault.mentions("+" + renderer.chart.version.partition("+")[2][:6]):
        return
    uses = [use for use in dict.fromkeys(renderer.outline.with_callees(context.uses)) if VERSION.search(use.token.body)]
    mended = (
        patches.patch(TITLE, use.token, VERSION.sub(r'(\g<0> | replace "+" "_")', use.token.body)) for use in uses
    )
    yield Diagnosis(
        f"Flux makes the chart's version {renderer.chart.version}, and the chart prints it where a `+` is refused.",
        f"{suffix.reason} {context.fault.message}",
        [patches.together(TITLE, mended)] if uses else [],
        certain=True,
        culprit="chart",
        places=[replace(suffix.place, label="adds to the version")],
        paths=[],
        advice=ADVICE,
    )


RULE = Rule(
    explain,
    Example(
        """\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: demo}
spec:
  chartRef: {kind: OCIRepository, name: sample}
""",
        name="release.yaml",
        chart={
            "templates/settings.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n  labels:\n"
            "    chart: {{ .Chart.Name }}-{{ .Chart.Version }}\n"
        },
    ),
    explains=("invalid",),
)
