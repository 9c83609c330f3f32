"""What we assume of Helm, put to Helm."""

import json
import random

import pytest

from playground.charts.chart import Chart
from playground.common import yamltree
from playground.render.helm import HelmValues, Target, render
from playground.render.printing import go_text
from playground.render.renderer import Budget, Renderer

METADATA = b"apiVersion: v2\nname: top\nversion: 1.0.0\n"
HELMS = ("3.9", "3.19", "4.2")


def renderer_of(files, values="", helm="3.19", apis=()):
    chart = Chart({"Chart.yaml": METADATA} | {name: text.encode() for name, text in files.items()})
    return Renderer(chart, Target(helm, "demo", "default", "1.34.3", apis), HelmValues((values,)), {}, Budget())


def random_template(rng, names, depth=0):
    def action(body):
        return "{{" + rng.choice(["", " ", "- "]) + body + rng.choice(["", " ", " -"]) + "}}"

    parts = []
    for _ in range(rng.randint(1, 5)):
        inner = random_template(rng, names, depth + 1) if depth < 2 else "x"
        call = f'include "{rng.choice(names)}" $' if names else "toYaml $.Values.map"
        parts.append(
            rng.choice(
                [
                    rng.choice(["a: b", "\n", "\n  c:", "  ", "\r\n", "{ ", "} ", "é", "\n---\n"]),
                    action(rng.choice(['"}}"', "`a\n {{`", "$.Values.missing", "$.Values.text", "'}'", "$v := 1"])),
                    rng.choice(["{{/* }} */}}", "{{- /* a\nb */ -}}"]),
                    action(call + rng.choice(["", " | nindent 2", " | indent 4", " | sha256sum", " | trim"])),
                    action("if $.Values.text") + inner + action("else") + "no" + action("end"),
                    action("range $.Values.list") + inner + action("end"),
                    action("with $.Values.missing") + "no" + action("else") + inner + action("end"),
                ]
            )
        )
    return "".join(parts)


@pytest.mark.parametrize("helm", HELMS)
def test_the_trace_has_the_true_outputs_text(helm):
    rng = random.Random(helm)
    names = [f"part{number}" for number in range(5)]
    helpers = [f'{{{{define "{name}"}}}}{random_template(rng, names[:i])}{{{{end}}}}' for i, name in enumerate(names)]
    files = {f"templates/{number}.yaml": random_template(rng, names) for number in range(80)}
    files |= {"templates/_parts.tpl": "\n".join(helpers), "templates/broken.yaml": "a: b: c"}
    renderer = renderer_of(files, "{text: hello, list: [1, 2], map: {a: {b: c}}}", helm)

    # After a YAML error, Helm prints every file as the templates made it.
    assert renderer.actual.broken_yaml and len(renderer.actual.files) > 50
    for source, text in renderer.actual.files:
        assert renderer.trace.file(source).text.strip() == text.strip()


def test_a_line_is_traced_to_its_own_template_line():
    files = {
        "templates/a.yaml": "# note\n{{- if true }}\nkind: A\n\nlist:\n"
        "{{- range list 1 2 }}\n- {{ . }}\n{{- end }}\nlast: x\n{{- end }}"
    }
    renderer = renderer_of(files)
    (document,) = renderer.actual.documents
    traced = [renderer.trace.origins(document, line) for line in range(1, len(document.lines) + 1)]
    assert [origins[-1].places()[0].line for origins in traced if origins] == [1, 3, 5, 7, 7, 9]


def test_a_checksum_of_another_template_is_the_same_in_the_trace():
    checksum = 'sum: {{ include (print $.Template.BasePath "/b.yaml") . | sha256sum }}'
    renderer = renderer_of({"templates/a.yaml": checksum, "templates/b.yaml": "b: {{ .Release.Name }}"})
    assert renderer.trace.file("top/templates/a.yaml").text == renderer.actual.documents[0].text


@pytest.mark.parametrize("helm", HELMS)
def test_templates_see_exactly_the_given_apis_in_subcharts_too(helm):
    asking = (
        'old: {{ .Capabilities.APIVersions.Has "policy/v1beta1" }}\n'
        'kind: "{{ .Capabilities.APIVersions.Has "apps/v1/Deployment" }}"\n'
        "version: {{ .Capabilities.KubeVersion }} {{ .Capabilities.KubeVersion.GitVersion }} "
        "{{ .Capabilities.KubeVersion.Minor }} {{ tpl `{{ len .Capabilities.APIVersions }}` . }}"
    )
    files = {
        "templates/a.yaml": asking,
        "charts/sub/Chart.yaml": METADATA.decode().replace("top", "sub"),
        "charts/sub/templates/a.yaml": asking,
    }
    documents = renderer_of(files, helm=helm, apis=("apps/v1", "apps/v1/Deployment")).actual.documents
    assert [each.data for each in documents] == 2 * [{"old": False, "kind": "true", "version": "v1.34.3 v1.34.3 34 2"}]


def test_scalars_are_typed_and_printed_as_helm_does():
    rng = random.Random(1)
    pieces = ["0", "1", "7", "9", "00", "000000", ".", "e", "E", "-", "+", "_", "x", "o", "b", ":", "yes", "No", "~"]
    scalars = {"".join(rng.choices(pieces, k=rng.randint(1, 5))) for _ in range(3000)}
    scalars = sorted(text for text in scalars if not text.endswith(":") and text != "-" and not text.startswith("---"))
    values = "items:\n" + "".join(f"- {text}\n" for text in scalars)
    template = "{{- range .Values.items }}\n# {{ kindOf . }} {{ toString . | toJson }}{{ end }}\na: b"
    renderer = renderer_of({"templates/a.yaml": template}, values)
    kinds = {bool: "bool", str: "string", int: "float64", float: "float64", type(None): "invalid"}

    ours = [f"# {kinds[type(each)]} {json.dumps(go_text(each))}" for each in yamltree.parse(values).value["items"]]
    helms = [line.replace("\\u003c", "<").replace("\\u003e", ">") for line in renderer.actual.documents[0].lines[:-1]]
    assert [each for each in zip(scalars, ours, helms, strict=True) if each[1] != each[2]] == []


def test_a_helm_started_ahead_renders_the_chart_and_values_given_later():
    target = Target("3.19", "demo", "default", "1.34.3", ())
    for number in range(5):
        chart = Chart({"Chart.yaml": METADATA, "templates/a.yaml": b"n%d: {{ .Values.v }}" % number})
        assert render(chart, target, HelmValues((f"v: {number}",))).documents[0].data == {f"n{number}": number}
