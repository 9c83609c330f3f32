"""A finding as a bug report. Whatever came from a user or a chart stays text."""

from collections.abc import Iterable, Mapping

from playground.charts.chart import Chart
from playground.common.markdown import block, code, prose
from playground.deployers import PRODUCTS
from playground.evaluate import SCRATCH_CHART
from playground.fixes.edits import git_diff
from playground.report import CHART_PREFIX, Finding, Report
from playground.request import CheckRequest, File
from playground.sharing.bases import origin_of
from playground.sharing.frozen import INSTALLED, MAIN

LANGUAGES = {
    "values": "yaml",
    "flux": "yaml",
    "kustomize": "yaml",
    "argocd": "yaml",
    "helmfile": "yaml",
    "k3s": "yaml",
    "ansible": "yaml",
    "terraform": "hcl",
    "command": "sh",
}
CULPRITS = {
    "input": "the input",
    "chart": "the chart",
    "deployer": "the deployer",
    "kubernetes": "the Kubernetes version",
    "repository": "the chart's repository",
    "playground": "Chart Playground",
}


def bug_report(report: Report, finding: Finding | None, request: CheckRequest, charts: Mapping[str, Chart]) -> str:
    """`charts` are those that are published, before the request's edited files are laid over them."""
    setup, installed = report.setup, charts.get(INSTALLED)
    upgraded = request.upgrade_from_version or "the same" * (request.upgrade_from_values is not None)
    versions = {
        "Chart": _chart(setup.chart_name, setup.version, setup.chart),
        "Installed chart": _chart(installed.name, installed.version, origin_of(installed))
        if installed
        else prose(upgraded),
        "Deployer": next((product.label for name, product in PRODUCTS.items() if name == setup.deployer), ""),
        "Helm": code(setup.helm_version),
        "Kubernetes": code(setup.kube_version),
        "Pod Security": request.pod_security,
        "Add-ons": ", ".join(map(code, request.add_ons)),
        "Further APIs": ", ".join(map(code, request.api_versions)),
        "Release": setup.release and f"{code(setup.release)} in the namespace {code(setup.namespace)}",
        "Checked": f"only {code(setup.resource)}, of {len(setup.resources)} releases" if setup.resources[1:] else "",
    }
    sections = {
        "Versions": ["\n".join(f"- {name}: {value}" for name, value in versions.items() if value)],
        "Input": _files(request.inputs, LANGUAGES.get(setup.syntax, "")),
        "Values from elsewhere": [
            part for name, text in request.stand_ins.items() for part in (code(name), block(text))
        ],
        "Installed values": _files(request.upgrade_from_values or (), ""),
        "Cluster": _files(request.cluster, "yaml"),
        "Edited chart files": [part for file in request.chart_files for part in _edited(file, charts.get(MAIN))],
    }
    parts = [part for title, content in sections.items() if content for part in (f"### {title}", *content)]
    if finding:
        parts += _finding(finding)
    elif report.verdict == "clean":
        parts += ["### Result", "No error or warning was found."]
    if gaps := [f"- {prose(each.message)}" for each in report.findings if each.unchecked and each is not finding]:
        parts += ["### Not checked", "\n".join(gaps)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _chart(name: str, version: str, origin: str) -> str:
    return code(f"{name} {version}") + (f" from {code(origin)}" if origin else "")


def _files(files: Iterable[File], language: str) -> list[str]:
    """`language` is the first one's. The others are values files."""
    blocks = ((code(file.name), block(file.text, "yaml" if index else language)) for index, file in enumerate(files))
    return [part for pair in blocks for part in pair]


def _edited(file: File, chart: Chart | None) -> list[str]:
    path = file.name.removeprefix(CHART_PREFIX)
    if not chart or path not in chart.files or chart.digest == SCRATCH_CHART.digest:
        return [code(file.name), block(file.text)]
    return [code(file.name), block(git_diff(chart.file(path), file), "diff")] if chart.file(path) != file else []


def _finding(finding: Finding) -> list[str]:
    parts = ["### Error", block(finding.tool_message)] if finding.tool_message else []
    parts += ["### Cause", prose(finding.message), prose(finding.explanation)]
    places = [place for place in finding.locations if place.role in ("template", "default")][:2]
    parts += [f"The fault lies with {CULPRITS[finding.culprit]}."]
    parts += [f"See {code(f'{place.file}:{place.line}')}." for place in places]
    for fix in finding.fixes[:1]:
        parts += ["### Proven fix", prose(fix.title), block(fix.patch, "diff")]
    return [*parts, prose(finding.advice)]


def with_link(markdown: str, url: str) -> str:
    return f"{markdown}\n### Repro\n\n{url}\n"
