"""A finding as a bug report. Whatever came from a user or a chart stays text."""

import re
from collections.abc import Iterable

from playground.deployers import PRODUCTS
from playground.report import Finding, Report
from playground.request import File

LANGUAGES = {"values": "yaml", "flux": "yaml", "argocd": "yaml", "terraform": "hcl", "command": "sh"}
CULPRITS = {
    "input": "the input",
    "chart": "the chart",
    "deployer": "the deployer",
    "kubernetes": "the Kubernetes version",
    "playground": "Chart Playground",
}
# Besides markup: what would mention someone, refer to an issue or become a link.
ACTIVE = re.compile(r"[\\`*_\[\]<>|~&!$]|^[-+=]|(?<=^\d)[.)](?= )")
LINKING = re.compile(r"(\S*(?:[@#]|://|www\.)\S*)")


def code(text: str) -> str:
    text = " ".join(text.split())
    ticks = _ticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`" if text else ""


def block(text: str, language: str = "") -> str:
    ticks = _ticks(text, 3)
    return f"{ticks}{language}\n{text.strip(chr(10) + chr(13))}\n{ticks}"


def prose(text: str) -> str:
    """One paragraph. The `code` in a message stays code."""
    parts = re.split(r"`([^`]+)`", " ".join(text.split()))
    return _joined(code(part) if index % 2 else _plain(part) for index, part in enumerate(parts))


def _plain(text: str) -> str:
    parts = LINKING.split(text)
    return _joined(code(part) if index % 2 else ACTIVE.sub(r"\\\g<0>", part) for index, part in enumerate(parts))


def _joined(parts: Iterable[str]) -> str:
    """Backticks that touched would be read as one longer run."""
    text = ""
    for part in parts:
        text += " " + part if text.endswith("`") and part.startswith("`") else part
    return text


def _ticks(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])


def bug_report(report: Report, finding: Finding | None, minimal: tuple[File, ...], chart_origin: str) -> str:
    setup = report.setup
    versions = {
        "Chart": code(f"{setup.chart_name} {setup.version}") + (f" from {code(chart_origin)}" if chart_origin else ""),
        "Deployer": next((product.label for name, product in PRODUCTS.items() if name == setup.deployer), ""),
        "Helm": code(setup.helm_version),
        "Kubernetes": code(setup.kube_version),
    }
    parts = ["### Versions", "\n".join(f"- {name}: {value}" for name, value in versions.items() if value)]
    parts += ["### Input"] if minimal else []
    for index, file in enumerate(minimal):
        parts += [code(file.name), block(file.text, "yaml" if index else LANGUAGES.get(setup.syntax, ""))]
    parts += _finding(finding) if finding else ["### Result", "No error or warning was found."]
    return "\n\n".join(filter(None, parts)) + "\n"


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
