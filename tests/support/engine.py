from dataclasses import replace

import pytest

from playground.charts.access import Access
from playground.charts.source import Charts
from playground.charts.store import DiskStore
from playground.check import check
from playground.common.text import edit_files
from playground.evaluate import Run, Services
from playground.request import CheckRequest, File
from playground.rules import registry
from playground.rules.guides import guide

CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n"


def on_sample(text, chart=None, name="values.yaml", **options):
    """A request for the rules' sample chart, with these files laid over it."""
    files = {file.name: file.text for file in guide("unread-key").example.chart_files}
    files |= {f"chart/{path}": content for path, content in (chart or {}).items()}
    return CheckRequest((File(name, text),), chart_files=tuple(File(*file) for file in files.items()), **options)


def faults(report):
    return [finding for finding in report.findings if finding.severity != "info"]


def spots(finding):
    return [f"{place.file}:{place.line}" for place in finding.locations]


def assert_same_fixes_with_rules_reversed(engine, request):
    """Costs little right after a check of the request, whose renders are then cached."""

    def best_fixes():
        return [(each.ambiguous, [fix.edits for fix in each.fixes[:1]]) for each in engine.check(request).findings]

    expected = best_fixes()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(registry, "RULES", dict(reversed(registry.RULES.items())))
        assert best_fixes() == expected


class Engine:
    def __init__(self, services):
        self.services = services

    def check(self, request):
        return check(request, self.services)

    def evaluate(self, request):
        return Run(self.services).evaluate(request)

    def applied(self, request, fix):
        chart = self.evaluate(request).chart
        names = {file.name for file in request.chart_files} | {e.file for e in fix.edits if e.file.startswith("chart/")}
        files = [chart.file(name.removeprefix("chart/")) for name in sorted(names)]
        return replace(request, inputs=edit_files(request.inputs, fix.edits), chart_files=edit_files(files, fix.edits))


@pytest.fixture(scope="session")
def engine(clusters, tmp_path_factory):
    access = Access(local_paths=True, artifact_hub="")
    return Engine(Services(Charts(DiskStore(tmp_path_factory.mktemp("charts")), access), clusters))
