"""A render that leaves out the templates that a change cannot reach equals the render of the whole chart."""

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.charts.chart import Chart
from playground.common.values import merged
from playground.render import slices
from playground.render.helm import Target
from playground.render.renderer import Budget, Renderer, helm_values
from tests.support.engine import CONFIG_MAP, on_sample
from tests.support.overlays import data, defaults

DEFAULTS = {
    "lamp": {"colour": "red", "glow": "red", "size": 1, "shade": {"tone": "dark"}},
    "door": {"colour": "oak", "lock": {"kind": "bolt"}},
    "text": "{{ .Values.lamp.glow }}",
    "global": {"zone": "north", "labels": {"team": "a"}},
    "sub": {"enabled": True},
}
FILES = {
    "Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n"
    "dependencies: [{name: sub, version: 1.0.0, condition: sub.enabled}]\n",
    "values.yaml": yaml.safe_dump(DEFAULTS),
    "files/colour.txt": "{{ .Values.lamp.colour }}",
    "templates/_part.txt": "{{ .Values.lamp.colour }}",
    "templates/_helpers.tpl": """
{{- define "colour" }}{{ .Values.lamp.colour }}{{ end }}
{{- define "through" }}{{ include "colour" . }}{{ end }}
{{- define "inner" }}{{ .colour }}{{ end }}
{{- define "wrapped" }}{{ include "colour" .top }}{{ end }}
{{- define "run" }}{{ tpl .text .top }}{{ end }}
{{- define "escaped" }}{{ "{{" }} include "colour" . }}{{ end }}
{{- define "paint" }}{{ $_ := set .on "colour" .with }}{{ end }}
{{- define "copy" }}{{ $_ := set .Values.door "colour" .Values.lamp.colour }}{{ end }}
""",
    "charts/sub/Chart.yaml": "apiVersion: v2\nname: sub\nversion: 1.0.0\n",
    "charts/sub/values.yaml": "port: 80\n",
    "charts/sub/crds/port.yaml": "kind: Theirs\n",
    "crds/lamp.yaml": "kind: Ours\n",
    "charts/sub/templates/port.yaml": "kind: Port\nport: {{ .Values.port }}\n",
    "charts/sub/templates/zone.yaml": "kind: Zone\nzone: {{ toJson .Values.global }}\n",
}
# Each prints the lamp's colour.
READERS = [
    "{{ .Values.lamp.colour }}",
    "{{ $.Values.lamp.colour }}",
    "{{ (.Values.lamp).colour }}",
    "{{ (.Values).lamp.colour }}",
    "{{ toJson .Values.lamp }}",
    "{{ with .Values.lamp }}{{ .colour }}{{ end }}",
    "{{ with .Values.absent }}{{ else }}{{ (index . `Values`).lamp.colour }}{{ end }}",
    "{{ with . }}{{ (get . `Values`).lamp.colour }}{{ end }}",
    "{{ range $key, $value := .Values }}{{ if eq $key `lamp` }}{{ $value.colour }}{{ end }}{{ end }}",
    "{{ $values := .Values }}{{ $values.lamp.colour }}",
    "{{ $top := . }}{{ index $top `Values` `lamp` `colour` }}",
    "{{ $top := dict }}{{ $top = $ }}{{ index $top `Values` `lamp` `colour` }}",
    '{{ index .Values "lamp" "colour" }}',
    '{{ index .Values (print "la" "mp") "colour" }}',
    '{{ dig "lamp" "colour" "" .Values.AsMap }}',
    '{{ .Values.PathValue "lamp.colour" }}',
    '{{ include "through" . }}',
    '{{ template "colour" $ }}',
    '{{ . | include "colour" }}',
    '{{ include "inner" .Values.lamp }}',
    '{{ include "wrapped" (dict "top" $) }}',
    '{{ include (print "col" "our") . }}',
    '{{ include (print $.Template.BasePath "/_part.txt") . }}',
    '{{ include "app/templates/_part.txt" . }}',
    '{{ tpl "{{ .Values.lamp.colour }}" . }}',
    '{{ tpl (printf "{{ .Values.%s.colour }}" "lamp") . }}',
    '{{ tpl (printf "{{ .Values.la%s.colour }}" "mp") . }}',
    '{{ tpl (print "{{ .Values.la" "mp.colour }}") . }}',
    '{{ tpl (print "{" "{ include `colour` . }" "}") . }}',
    '{{ tpl (replace "door" "lamp" "{{ .Values.door.colour }}") . }}',
    '{{ tpl ("e3sgLlZhbHVlcy5sYW1wLmNvbG91ciB9fQ==" | b64dec) . }}',
    '{{ $text := print "{{ .Values.la" "mp.colour }}" }}{{ tpl $text . }}',
    '{{ include "run" (dict "top" $ "text" ("{{ .Values.door.colour }}" | replace "door" "lamp")) }}',
    '{{ tpl (include "escaped" .) . }}',
    '{{ tpl (.Files.Get "files/colour.txt") . }}',
]
# Each puts the lamp's colour into the door, for the templates that run after it.
WRITERS = [
    '{{ $_ := set .Values.door "colour" .Values.lamp.colour }}',
    '{{ with .Values.door }}{{ $_ := set . "colour" $.Values.lamp.colour }}{{ end }}',
    "{{ $_ := mergeOverwrite .Values.door .Values.lamp }}",
    '{{ $_ := mergeOverwrite (dict) .Values.door (dict "lock" .Values.lamp) }}',
    '{{ $_ := set .Values "door" .Values.lamp }}',
    '{{ $_ := set . "Values" (dict "door" .Values.lamp "lamp" .Values.lamp "text" "" "global" dict) }}',
    '{{ include "paint" (dict "on" .Values.door "with" .Values.lamp.colour) }}',
    '{{ include "copy" . }}',
    '{{ tpl "{{ $_ := set .Values.door `colour` .Values.lamp.colour }}" . }}',
]
OTHERS = [
    "{{ toJson .Values.door }}",
    "{{ .Values.lamp.size }}",
    "{{ tpl .Values.text . }}",
    "{{ toJson .Values.lamp.shade }}",
    "{{ .Values.global.zone }}",
    "{{ with .Subcharts.sub }}{{ .Values.port }}{{ end }}",
    '{{ $_ := set .Values.global.labels "size" .Values.lamp.size }}',
    '{{ if eq (toString .Values.lamp.size) "2" }}{{ fail "too large" }}{{ end }}',
    "{{ if .Values.extra }}\n---\nkind: Extra\ntext: |\n  {{ .Values.extra }}{{ end }}",
]
BLUE = {"lamp": {"colour": "blue"}}
CHANGES = [
    *(BLUE, {"lamp": {"size": 2}}, {"lamp": {"size": "1"}}, {"lamp": {"shade": None}}, {"extra": "more"}),
    *({"door": {"lock": {"pins": 5}}}, {"text": "{{ .Values.lamp.size }}"}, {"global": {"zone": "south"}}),
    *({"sub": {"enabled": False}}, {"sub": {"port": 81}}, {"sub": {"global": {"own": 1}}}),
]


@pytest.fixture(autouse=True, scope="module")
def small_charts_are_sliced():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(slices, "FEWEST_SPARED_BYTES", 0)
        yield


def renderer_of(actions, values=None, **others):
    """Helm runs the last template first."""
    templates = {f"templates/{at}.yaml": f"kind: Note\ntext: |\n  = {each}\n" for at, each in enumerate(actions)}
    chart = Chart({name: text.encode() for name, text in (FILES | templates | others).items()})
    return Renderer(
        chart, Target("3.19", "demo", "default", "1.34.0", ()), helm_values(values or {}), values or {}, Budget()
    )


def printed(render):
    return render.error or [(each.source, each.text.strip()) for each in render.by_template]


def assert_as_whole(renderer, values):
    whole = printed(renderer.with_values(values).actual)
    assert printed(renderer.varied(values).actual) == printed(renderer.probe(values)) == whole
    return whole


@pytest.mark.parametrize("action", READERS)
def test_a_template_that_reads_the_value_in_any_way_is_run(action):
    assert "blue" in dict(assert_as_whole(renderer_of([action]), BLUE))["app/templates/0.yaml"]


def test_a_value_that_is_a_template_reaches_what_it_reads():
    printed = dict(assert_as_whole(renderer_of(["{{ tpl .Values.text . }}"]), {"lamp": {"glow": "blue"}}))

    assert "blue" in printed["app/templates/0.yaml"]


@pytest.mark.parametrize("action", WRITERS)
def test_a_value_that_one_template_writes_reaches_the_others(action):
    renderer = renderer_of([OTHERS[0], action])

    assert "blue" in dict(assert_as_whole(renderer, BLUE))["app/templates/0.yaml"]
    assert_as_whole(renderer, {"door": {"lock": {"pins": 5}}})


def test_templates_out_of_reach_are_left_out():
    renderer = renderer_of([READERS[0], *OTHERS[:2], '{{ include "through" . }}'])

    assert renderer._spared(BLUE) == {
        *("templates/1.yaml", "templates/2.yaml"),
        *("charts/sub/templates/port.yaml", "charts/sub/templates/zone.yaml"),
        *("crds/lamp.yaml", "charts/sub/crds/port.yaml"),
    }


@pytest.mark.parametrize(
    ("action", "kind"),
    [
        ('{{ .Files.Get "crds/lamp.yaml" | trim }}', "Ours"),
        ('{{ (index . "Files").Get "crds/lamp.yaml" | trim }}', "Ours"),
        ('{{ tpl (print "{{ .Fi" "les.Get `crds/lamp.yaml` }}") . | trim }}', "Ours"),
        ('{{ .Subcharts.sub.Files.Get "crds/port.yaml" | trim }}', "Theirs"),
        ('{{ (index . "Subcharts" "sub" "Files").Get "crds/port.yaml" | trim }}', "Theirs"),
    ],
)
def test_a_template_that_reads_a_crd_gets_it(action, kind):
    printed = dict(assert_as_whole(renderer_of([READERS[0] + action, OTHERS[1]]), BLUE))

    assert f"bluekind: {kind}" in printed["app/templates/0.yaml"]


def test_an_imported_value_reaches_its_readers():
    metadata = FILES["Chart.yaml"].replace("condition:", "import-values: [{child: box, parent: taken}], condition:")
    files = {"Chart.yaml": metadata, "charts/sub/values.yaml": "box: {size: 1}\n"}

    spared = renderer_of(["{{ .Values.taken.size }}"], **files)._spared({"sub": {"box": {"size": 2}}})

    assert not any("templates/" in name for name in spared)


def test_random_lines_are_found_wherever_they_come_from():
    renderer = renderer_of([OTHERS[0], '{{ $_ := set .Values.door "colour" (randAlpha 12) }}', "{{ now }}", READERS[0]])

    assert sorted(each.source for each in renderer.volatile) == ["app/templates/0.yaml", "app/templates/2.yaml"]


@pytest.mark.parametrize("writer", WRITERS)
def test_a_line_has_the_same_origin_when_only_its_template_is_traced(writer):
    def origins(tracer, document):
        found = (each for line in range(1, len(document.lines) + 1) for each in tracer.origins(document, line))
        return [(each.piece.text, each.start, each.places()) for each in found]

    renderer = renderer_of([OTHERS[0], writer, '{{ include "through" . }}'], BLUE)
    alone = [origins(renderer, document) for document in renderer.actual.documents]

    assert all(alone)
    assert alone == [origins(renderer.trace, document) for document in renderer.actual.documents]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(READERS + WRITERS) | st.sampled_from(OTHERS), min_size=2, max_size=5),
    *[st.lists(st.sampled_from(CHANGES), max_size=2)] * 2,
)
def test_any_change_on_any_templates_renders_as_the_whole_chart_does(actions, before, after):
    def joined(changes):
        return merged(*[*changes, {}, {}][:2])

    assert_as_whole(renderer_of(actions, joined(before)), joined(after))


def test_a_sample_runs_a_few_of_the_templates_that_name_a_value():
    renderer = renderer_of([OTHERS[0], *[READERS[0]] * (slices.MOST_WITNESSES + 2)])

    sample = dict(printed(renderer.sample({("lamp", "colour"): "blue"})))

    assert sample.keys() == dict(printed(renderer.actual)).keys()
    assert sum("blue" in text for text in sample.values()) == slices.MOST_WITNESSES


def test_a_setting_that_shows_only_beyond_the_sample_still_has_an_effect(engine):
    silent = "{{ if .Values.zone }}{{ end }}"
    chart = {
        f"templates/{at}.yaml": CONFIG_MAP.replace("settings", f"n{at}") + silent for at in range(slices.MOST_WITNESSES)
    }
    chart |= data("  a: {{ .Values.zone | sha256sum }}") | defaults("zone: south")

    assert engine.check(on_sample("zone: north\n", chart)).verdict == "clean"
