"""A subchart cannot be switched off, because its dependency has no `condition`.

`enabled: false` is only a convention: Helm looks at it if `Chart.yaml` names it as the dependency's condition.
"""

from collections.abc import Iterator

from playground.common.text import place_at
from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.key_meanings import SWITCHES
from playground.diagnosis.phrases import key
from playground.diagnosis.rule import Diagnosis, Example, Rule, config_map
from playground.render.subcharts import scopes


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    chart, path = context.evaluation.chart, context.fault.paths[0]
    scope = next((scope for scope in scopes(chart) if scope.prefix == path[:-1]), None)
    if (
        not (scope and scope.parent)
        or scope.conditions
        or path[-1] not in SWITCHES
        or context.written(path) is not False
    ):
        return
    name = scope.parent.folder + "Chart.yaml"
    file, condition = chart.file(name), f"condition: {path[-2]}.{path[-1]}"
    for field, entry, node in chart.yaml(name).walk():
        if field[:1] == ("dependencies",) and field[2:] in (("name",), ("alias",)) and node.text == path[-2]:
            lead = file.text[patches.line_span(file.text, entry.start)[0] : entry.start]
            gap = ", " if "{" in lead else patches.line_break(file.text) + " " * len(lead)
            yield Diagnosis(
                f"{key(path)} does not switch the subchart off: its dependency has no `condition`.",
                "Helm installs every subchart, unless Chart.yaml names the value that decides.",
                [patches.splice(f"add `{condition}`", name, node.end, node.end, gap + condition)],
                certain=True,
                culprit="chart",
                places=[*context.places_of(path), place_at(file, entry.start, node.end, "template", "no condition")],
            )


RULE = Rule(
    explain,
    Example(
        "cache:\n  enabled: false\n",
        chart={
            "Chart.yaml": "apiVersion: v2\nname: sample\nversion: 1.0.0\n"
            "dependencies:\n  - name: cache\n    version: 1.0.0\n",
            "charts/cache/Chart.yaml": "apiVersion: v2\nname: cache\nversion: 1.0.0\n",
            "charts/cache/templates/settings.yaml": config_map("  size: small")["templates/settings.yaml"],
        },
    ),
    explains=("no-effect",),
)
