"""A wrapper chart's own values.yaml has a subchart's settings under another name, or under none.

A chart that only depends on others, as is common with Argo CD, is configured in its own values.yaml. Helm hands a
subchart only what is under that subchart's name or alias.
"""

from collections.abc import Iterator

from playground.common.text import edit_files
from playground.common.values import KeyPath
from playground.diagnosis import patches
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.counterfactual import differs_patched
from playground.diagnosis.faults import Fault
from playground.diagnosis.phrases import key, keys
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map
from playground.evaluate import Evaluation
from playground.inputs import read_release
from playground.inputs.release import Rename
from playground.render.defaults import default_places
from playground.render.subcharts import scopes
from playground.request import CheckRequest

MOST_OWN_TEMPLATES = 5  # a chart with more is an application, whose authors answer for its defaults


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    renames = list(_renames(evaluation))
    if renames and (patch := _patch(evaluation, renames)) and differs_patched(evaluation.renderer, patch):
        paths = [each.path for each in renames]
        message = f"The chart's own values.yaml has {keys(paths)}, which no subchart gets."
        yield Fault("wrapper-values", "warning", message, tuple(("wrapper-values", path) for path in paths))


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    renames, chart = list(_renames(context.evaluation)), context.evaluation.chart
    yield Diagnosis(
        context.fault.message,
        f"Helm hands the subchart only what is under {key(renames[0].to[:1])}.",
        list(filter(None, [_patch(context.evaluation, renames)])),
        certain=True,
        culprit="chart",
        places=[place for each in renames[:4] for place in default_places(chart, each.path, "never read")],
        paths=[],
        advice=f"Move it to {keys([each.to for each in renames])}.",
    )


def _renames(evaluation: Evaluation) -> Iterator[Rename]:
    """For each unread top-level key that just one subchart knows, or most of whose own keys it does."""
    chart, outline = evaluation.chart, evaluation.renderer.outline
    prefixes = [scope.prefix for scope in scopes(chart) if len(scope.prefix) == 1]
    own = [name for name in outline.templates if name.startswith("templates/") and name.endswith((".yaml", ".yml"))]
    root = chart.yaml("values.yaml") if prefixes and len(own) <= MOST_OWN_TEMPLATES else None
    if not root or not isinstance(root.value, dict):
        return
    used: list[KeyPath] = [
        ("global",),
        *prefixes,
        *outline.readers,
        *(s for each in scopes(chart) for s in each.switches),
    ]
    starts, text = {path[:1] for path in used}, chart.file("values.yaml").text
    for name, (start, node) in root.members().items():
        if (name,) in starts or ("*",) in starts or "&" in text[start.end : node.end]:
            continue
        inner = node.value if isinstance(node.value, dict) else {}
        as_key = [(*prefix, name) for prefix in prefixes if (*prefix, name) in outline.keys]
        as_name = [each for each in prefixes if 2 * sum((*each, key) in outline.keys for key in inner) > len(inner)]
        if len(targets := as_key or as_name) == 1:
            yield Rename((name,), targets[0])


def _patch(evaluation: Evaluation, renames: list[Rename]) -> Candidate | None:
    files = (old := evaluation.chart.file("values.yaml"),)
    for rename in renames:
        if not (repairs := read_release(CheckRequest(files)).write(rename)):
            return None
        (edited,) = edit_files(files, repairs[0].edits)
        files = (edited,)
    title = f"move {keys([each.path for each in renames])} to {keys([each.to for each in renames])}"
    return patches.splice(title, "values.yaml", 0, len(old.text), files[0].text)


RULE = Rule(
    explain,
    Example(
        "{}\n",
        chart={
            "Chart.yaml": "apiVersion: v2\nname: sample\nversion: 1.0.0\n"
            "dependencies:\n  - name: cache\n    version: 1.0.0\n",
            "values.yaml": "sample:\n  size: large\n",
            "templates/deployment.yaml": "",
            "templates/service.yaml": "",
            "charts/cache/Chart.yaml": "apiVersion: v2\nname: cache\nversion: 1.0.0\n",
            "charts/cache/values.yaml": "size: small\n",
            "charts/cache/templates/settings.yaml": config_map("  size: {{ .Values.size }}")["templates/settings.yaml"],
        },
    ),
    owns=("wrapper-values",),
    detect=detect,
)
