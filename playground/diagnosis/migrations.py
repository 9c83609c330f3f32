"""Patches that bring a template's fields up to the API version that replaced theirs."""

import re
from collections.abc import Callable, Iterator

from playground.charts.chart import Chart
from playground.common.values import leaves, value_at
from playground.diagnosis import patches
from playground.diagnosis.rule import Candidate
from playground.manifests.document import Document
from playground.render.subcharts import file_of

Change = tuple[int, int, list[str]]  # a span of whole lines, and the lines to put there
NAME, PORT = (rf"^( +)service{field}: *(.+?)\r?\n" for field in ("Name", "Port"))
BACKEND = re.compile(f"{NAME}{PORT}|{PORT}{NAME}", re.MULTILINE)
PATH = re.compile(r"^( *-? +)path: .*\n", re.MULTILINE)
DEFAULT_BACKEND = re.compile(r"^  backend: *\r?\n", re.MULTILINE)
TARGET = re.compile(r"^( +)target(AverageUtilization|AverageValue): *(.+?)\r?\n", re.MULTILINE)
POD_TEMPLATE = re.compile(r"^  template: *\r?\n", re.MULTILINE)


def migrations(chart: Chart, document: Document) -> Iterator[Candidate]:
    """Parts of one patch. They hold only for the present API version of the document's kind."""
    file = file_of(chart, document.source)
    source = chart.file(file).text
    end = patches.line_break(source)
    changes = MIGRATIONS.get(document.kind)
    for start, stop, lines in changes(document, source) if changes else ():
        yield patches.splice("", file, start, stop, "".join(line + end for line in lines))


def _ingress(document: Document, source: str) -> Iterator[Change]:
    if "pathType" in source and re.search(r"^ +service: *\r?$", source, re.MULTILINE):
        return  # it has a branch for the new version already, and the fault is in what chooses the branch
    ports = [value for path, value in leaves(document.data) if path[-1] == "servicePort"]
    field = "name" if any(isinstance(port, str) for port in ports) else "number"
    for match in BACKEND.finditer(source):
        indent, name, port = (match[1], match[2], match[4]) if match[1] else (match[5], match[8], match[6])
        lines = ["service:", f"  name: {name}", "  port:", f"    {field}: {port}"]
        yield *match.span(), [indent + line for line in lines]
    for match in PATH.finditer(source) if "pathType" not in source else ():
        # This is what a path without a type meant.
        yield match.end(), match.end(), [" " * len(match[1]) + "pathType: ImplementationSpecific"]
    for match in DEFAULT_BACKEND.finditer(source):
        yield *match.span(), ["  defaultBackend:"]


def _autoscaler(_: Document, source: str) -> Iterator[Change]:
    for match in TARGET.finditer(source):
        kind = "Utilization" if match[2] == "AverageUtilization" else match[2]
        yield (
            *match.span(),
            [match[1] + line for line in ("target:", f"  type: {kind}", f"  a{match[2][1:]}: {match[3]}")],
        )


def _workload(document: Document, source: str) -> Iterator[Change]:
    """The selector used to default to the pod's labels."""
    labels = re.search(r"^ {6}labels:.*\n((?: {8}.*\n| *\{\{(?!-? *(?:if|with|end)).*\n)+)", source, re.MULTILINE)
    template = POD_TEMPLATE.search(source)
    if labels and template and not isinstance(value_at(document.data, ("spec", "selector")), dict):
        yield template.start(), template.start(), ["  selector:", "    matchLabels:", *labels[1].splitlines()]


MIGRATIONS: dict[str, Callable[[Document, str], Iterator[Change]]] = {
    "Ingress": _ingress,
    "HorizontalPodAutoscaler": _autoscaler,
    **dict.fromkeys(("Deployment", "DaemonSet", "StatefulSet", "ReplicaSet"), _workload),
}
