"""A render that spares Helm a long spec equals the render of the whole chart."""

import uuid

import pytest

from playground.charts.chart import Chart
from playground.common import limits
from playground.common.errors import LimitExceeded
from playground.render import helm, long_specs
from playground.render.helm import HelmValues, Target

HEAD = "kind: Lantern\nmetadata:\n  name: {{ .Values.name }}\n"
CHECKSUM = 'kind: Pod\nsum: {{ if eq .Values.name "b" }}{{ include "app/templates/a.yaml" . | sha256sum }}{{ end }}\n'
# Each has the templates, and whether a second render is spared the spec.
CHARTS = {
    "plain": ({"templates/a.yaml": HEAD + "SPEC\n"}, True),
    "guarded": ({"templates/a.yaml": "{{- if .Values.name }}\n" + HEAD + "SPEC\n{{- end }}\n"}, True),
    "followed by an entry": ({"templates/a.yaml": HEAD + "SPEC\n\nstatus: {{ .Values.name }}\n"}, True),
    "two documents": ({"templates/a.yaml": f"{HEAD}SPEC\n---\n{HEAD}SPEC\n  more: 1\n"}, True),
    "Windows line ends": ({"templates/a.yaml": (HEAD + "SPEC\n").replace("\n", "\r\n")}, True),
    "a subchart": (
        {"charts/sub/Chart.yaml": "name: sub\nversion: 1.0.0\n", "charts/sub/templates/a.yaml": "kind: Pod\nSPEC"},
        True,
    ),
    "hashed": ({"templates/a.yaml": HEAD + "SPEC\n", "templates/b.yaml": CHECKSUM}, False),
    "named": ({"templates/a.yaml": '{{ define "x" }}' + HEAD + 'SPEC\n{{ end }}{{ include "x" . }}'}, False),
    "continued by an action": ({"templates/a.yaml": HEAD + "SPEC{{ .Values.name }}\n"}, False),
    "continued after a comment": ({"templates/a.yaml": HEAD + "SPEC\n# more\n  more: 1\n"}, False),
    "repeated": ({"templates/a.yaml": "{{ range until 2 }}\n---\nkind: Pod\nSPEC\n{{ end }}"}, False),
    "broken": ({"templates/a.yaml": HEAD + "SPEC\n  more: .inf\n"}, False),
    "failing below": (
        {"templates/a.yaml": HEAD + 'SPEC\nx: {{ if eq .Values.name "b" }}{{ fail "no" }}{{ end }}'},
        False,
    ),
    "changed by Helm": ({"templates/a.yaml": HEAD + "SPEC\n  more: <no value>\n"}, False),
}


def chart_of(templates):
    spec = "spec:" + "".join(f"\n  key{number}: {uuid.uuid4()}" for number in range(300))
    files = {"Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n", **templates}
    return Chart({name: text.replace("SPEC", spec).encode() for name, text in files.items()})


def run(chart, name, version="3.19"):
    target = Target(version, "demo", "default", "1.34.0", ())
    return helm._run(chart, target, HelmValues((f"name: {name}\n",)), frozenset())


@pytest.mark.parametrize("version", ["3.19", "4"])
@pytest.mark.parametrize(("templates", "is_spared"), CHARTS.values(), ids=CHARTS)
def test_the_output_and_the_error_are_those_of_the_whole_chart(monkeypatch, templates, is_spared, version):
    chart, runs, template = chart_of(templates), [], helm._template
    with monkeypatch.context() as patch:
        patch.setattr(long_specs, "known", lambda *_: [])
        run(chart, "a", version)
        whole = run(chart, "b", version)
    monkeypatch.setattr(helm, "_template", lambda *arguments: runs.append(arguments[4:]) or template(*arguments))

    assert run(chart, "b", version) == whole
    assert bool(runs[-1]) == is_spared


def test_the_limit_on_output_counts_the_spec(monkeypatch):
    chart = chart_of(CHARTS["plain"][0])
    run(chart, "a")
    monkeypatch.setenv(limits.OUTPUT_BYTES.variable, "5000")

    with pytest.raises(LimitExceeded):
        run(chart, "b")
