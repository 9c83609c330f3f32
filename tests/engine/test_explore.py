from dataclasses import replace

import pytest

from playground import explore, tracing
from playground.request import File
from tests.support.engine import CONFIG_MAP, on_sample
from tests.support.overlays import CACHE, data


def line_of(engine, request, name, text):
    (manifest,) = (each for each in explore.rendered(request, engine.services).manifests if each.object == name)
    return next(number for number, line in enumerate(manifest.text.split("\n"), 1) if text in line)


def test_a_rendered_line_leads_through_its_includes_to_the_value_that_fed_it(engine):
    chart = {
        "templates/_limits.tpl": '{{- define "limits" -}}\nbody: {{ .own.size }}\n{{- end }}\n',
        "templates/limits.yaml": CONFIG_MAP
        + '  {{- include "limits" (dict "own" (get .Values (print "up" "load"))) | nindent 2 }}\n',
    }
    request = on_sample("upload:\n  size: 512m\ndownload:\n  size: 512m\n", chart)
    line = line_of(engine, request, "ConfigMap/settings", "body")
    origin = tracing.line_origin(request, engine.services, "ConfigMap/settings", line)
    assert [(place.file, place.line) for place in origin.templates] == [
        ("chart/templates/_limits.tpl", 2),
        ("chart/templates/limits.yaml", 6),
    ]
    assert [value.path for value in origin.values] == [("upload", "size")]


def test_a_value_leads_to_every_line_that_it_affects(engine):
    reach = tracing.value_reach(on_sample("replicaCount: 2\nlogLevel: debug\n"), engine.services, "values.yaml", 2)
    assert [place.snippet.strip() for place in reach.lines] == ['log-level: "debug"', 'value: "debug"']


def test_a_merged_value_has_its_type_its_winner_and_those_it_overrode(engine):
    request = on_sample("helm install demo ./chart -f prod.yaml --set replicaCount=3", name="run.sh")
    request = replace(request, inputs=(*request.inputs, File("prod.yaml", "replicaCount: 2\n")))
    (value,) = (each for each in explore.merged_values(request, engine.services) if each.path == ("replicaCount",))
    assert (value.type, [source.value for source in (value.winner, *value.overridden)]) == ("int64", [3, 2, 1])


def test_notes_are_rendered(engine):
    request = on_sample("logLevel: debug\n", {"templates/NOTES.txt": "Logging at {{ .Values.logLevel }}.\n"})
    assert explore.rendered(request, engine.services).notes == "Logging at debug."


def test_a_charts_keys_come_with_their_defaults_and_comments(engine):
    chart = {
        "values.yaml": "# -- How many pods\nreplicaCount: 1\n",
        "values.schema.json": '{"properties": {"zone": {"description": "Where they run"}}}',
    }
    keys = explore.chart_contents(on_sample("", chart), engine.services).keys
    assert [(key.path, key.default, key.description) for key in keys] == [
        (("replicaCount",), "1", "How many pods"),
        (("zone",), "", "Where they run"),
    ]


SWITCHED = {
    "templates/extra.yaml": CONFIG_MAP
    + "  mode: {{ if .Values.quiet }}low{{ else }}high{{ end }}\n"
    + '{{- if not (include "quiet" .) }}\n  siren: loud\n{{- end }}\n'
    + "{{- if not .Values.quiet }}\n---\n"
    + CONFIG_MAP.replace("settings", "alarm")
    + "  level: {{ .Values.logLevel }}\n{{- end }}\n",
    "templates/_quiet.tpl": '{{- define "quiet" }}{{ if get .Values (print "qui" "et") }}yes{{ end }}{{ end }}',
}
AMONG_OTHERS = "replicaCount: 2\nquiet: true\nlogLevel: debug\nservice:\n  enabled: true\n"


def test_a_value_shows_what_it_switches_on_and_off(engine):
    def reach(text, line):
        return tracing.value_reach(on_sample(text, SWITCHED), engine.services, "values.yaml", line)

    quiet = reach(AMONG_OTHERS, 2)
    assert {(each.object, each.whole, each.lines) for each in quiet.switched_off} == {
        ("ConfigMap/alarm", True, ()),
        ("ConfigMap/settings", False, ("  siren: loud",)),
    }
    assert (quiet.switched_on, [place.snippet for place in quiet.lines]) == ((), ["  mode: low"])
    assert reach(AMONG_OTHERS, 5).switched_on == ("Service/demo",)
    assert [each.object for each in reach("service:\n  enabled: false\n", 2).switched_off] == ["Service/demo"]
    assert reach(AMONG_OTHERS, 1).switched_off == ()


@pytest.mark.parametrize(
    ("name", "line", "side", "switches", "printed"),
    [
        ("Service/demo", 1, "after", [("service", "enabled")], []),
        ("ConfigMap/settings", 6, "after", [("quiet",)], []),
        ("ConfigMap/settings", 7, "before", [("quiet",)], []),
        ("ConfigMap/alarm", 6, "before", [("quiet",)], [("logLevel",)]),
        ("ConfigMap/settings", 1, "after", [], []),
    ],
)
def test_a_switched_or_removed_line_leads_back_to_its_value(engine, name, line, side, switches, printed):
    origin = tracing.line_origin(on_sample(AMONG_OTHERS, SWITCHED), engine.services, name, line, side)
    assert ([each.path for each in origin.switches], [each.path for each in origin.values]) == (switches, printed)
    assert origin.templates and all(each.winner.location.file == "values.yaml" for each in origin.switches)


def test_a_key_that_is_only_named_global_keeps_its_place_among_the_merged_values(engine):
    chart = CACHE | data("  config: {{ toJson .Values.server | quote }}")
    request = on_sample("global:\n  zone: a\nserver:\n  global:\n    zone: b\n", chart)
    values = {each.path: each.value for each in explore.merged_values(request, engine.services) if "zone" in each.path}
    assert values == {("global", "zone"): "a", ("server", "global", "zone"): "b"}
