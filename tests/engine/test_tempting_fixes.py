"""Edits that would silence a fault, and are not what the user meant."""

import pytest
import yaml

from playground.common.text import edit_files
from playground.common.values import with_value
from tests.support.engine import CONFIG_MAP, faults, on_sample
from tests.support.small_charts import printing, titles


def test_a_charts_own_check_is_not_evaded_by_leaving_its_objects_out(faults_with):
    guarded = '{{ if eq (toString .Values.mode) "pair" }}\n' + CONFIG_MAP.replace("settings", "pair")
    guarded += '  {{ if .Values.secure }}cert: {{ required "needs a cert" .Values.cert }}{{ end }}\n{{ end }}\n'
    (finding,) = faults_with("secure: true\n", {"mode": "pair", "secure": False, "cert": ""}, "  a: b\n", pair=guarded)
    assert (finding.rule, finding.fixes) == ("template-error", ())


def test_a_chart_is_not_patched_to_take_another_shape_than_its_default(faults_with):
    body = "  {{- range $at, $host := .Values.hosts }}\n  host{{ $at }}: {{ tpl $host $ | quote }}\n  {{- end }}\n"
    (finding,) = faults_with("hosts:\n  - host: a.example\n    paths: [/shop]\n", {"hosts": ["local"]}, body)
    assert (finding.rule, finding.culprit, finding.fixes) == ("wrong-shape", "input", ())


@pytest.mark.parametrize(
    ("text", "line", "expected"),
    [("size: 1\nproxy: false\n", 2, ["Rewrite `proxy` as a map"]), ("env:\n  - from: [a, b]\n  - from: [c]\n", 1, [])],
)
def test_a_value_in_the_place_of_a_section_is_blamed_for_a_read_inside_it(faults_with, text, line, expected):
    defaults = {"size": 2, "env": {}, "proxy": {"enabled": True, "tuning": {"enabled": False}}}
    body = "  {{- if and .Values.proxy.enabled .Values.proxy.tuning.enabled }}\n  tuned: often\n  {{- end }}\n"
    (finding,) = faults_with(text, defaults, body + printing("size", "proxy.enabled", "env.REGION"))
    assert (finding.rule, finding.locations[0].line, titles([finding])) == ("wrong-shape", line, expected)


def test_no_switch_is_turned_on_that_the_setting_does_not_need(faults_with):
    defaults = {"tuner": {"enabled": False, "tag": "a"}, "backup": {"enabled": False}}
    pod = (
        "apiVersion: v1\nkind: Pod\nmetadata:\n  name: app{{ if .Values.backup.enabled }}-kept{{ end }}\n"
        "spec:\n  containers:\n  - {name: app, image: app}\n"
        "  {{- if or .Values.tuner.enabled .Values.backup.enabled }}\n"
        "  {{- if .Values.tuner.enabled }}\n"
        "  - {name: tuner, image: 'tuner:{{ .Values.tuner.tag }}', securityContext: {privileged: true}}\n"
        "  {{- end }}\n  {{- end }}\n"
    )
    (finding,) = faults_with("tuner:\n  tag: plum7\n", defaults, "  a: b\n", pod=pod)
    assert not finding.fixes and "`tuner.enabled`" in finding.advice
    assert titles(faults_with("tuner:\n  enable: true\n", defaults, "  a: b\n", pod=pod)) == [
        "Rename `tuner.enable` to `tuner.enabled`"
    ]


def test_a_section_among_single_entries_is_not_turned_into_json(faults_with):
    body = "  {{- range $name, $value := .Values.options }}\n  {{ $name }}: {{ $value | quote }}\n  {{- end }}\n"
    (finding,) = faults_with("options:\n  login:\n    guests: few\n", {"options": {"colour": "red"}}, body)
    assert (finding.culprit, finding.fixes) == ("input", ())


@pytest.mark.parametrize(("items", "is_joined"), [("[ann, bo]", True), ("['g, ann', 'p, bo']", False)])
def test_items_are_joined_by_commas_only_if_that_keeps_them_apart(faults_with, items, is_joined):
    found = faults_with(f"allow: {items}\n", {"allow": "nobody"}, "  allow: {{ .Values.allow | trim | quote }}\n")
    assert found[0].rule == "wrong-shape" and bool(found[0].fixes) == is_joined


@pytest.mark.parametrize("text", ["extraEnv: TIER=gold,ZONE=north\n", "extraEnv: [TIER=gold, ZONE=north]\n"])
def test_variables_that_are_written_as_in_a_shell_stay_apart(engine, text):
    request = on_sample(text)
    (file,) = edit_files(request.inputs, faults(engine.check(request))[0].fixes[0].edits)
    expected = [{"name": "TIER", "value": "gold"}, {"name": "ZONE", "value": "north"}]
    assert yaml.safe_load(file.text) == {"extraEnv": expected}


@pytest.mark.parametrize(
    ("setting", "switch", "is_offered"),
    [
        ("ingress.tls", "ingress.selfSigned", False),
        ("stats.enabled", "stats.rules.create", False),
        ("stats.enabled", "useAgent", True),
    ],
)
def test_a_further_choice_is_named_and_left_to_the_user(faults_with, setting, switch, is_offered):
    own, other = (tuple(each.split(".")) for each in (setting, switch))
    body = f"  {{{{- if and .Values.{setting} .Values.{switch} }}}}\n  a: b\n  {{{{- end }}}}\n"
    defaults = with_value(with_value({}, own, False), other, False)
    (finding,) = faults_with(yaml.safe_dump(with_value({}, own, True)), defaults, body)
    assert f"while `{switch}` is `false`" in finding.message and bool(finding.fixes) == is_offered


def test_a_repeated_entry_overwrites_none_of_the_users_other_values(engine):
    pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Values.name }}\nspec:\n  containers:\n  - name: app\n"
    pod += "    image: app\n    env:\n    - name: HOST\n      value: {{ .Values.name }}\n"
    pod += "    {{- toYaml .Values.env | nindent 4 }}\n"
    files = {"values.yaml": "name: app\nenv: []\n", "templates/deployment.yaml": pod, "templates/service.yaml": ""}
    request = on_sample("name: shop\nenv:\n- name: HOST\n  value: shop-db\n", files, deployer="helm4")
    (finding,) = faults(engine.check(request))
    assert finding.rule == "duplicate-entry" and not finding.fixes


def test_a_fix_that_leaves_warnings_comes_before_a_patch_that_leaves_an_error(faults_with):
    other = (
        CONFIG_MAP.replace("settings", "other") + "  a: b\n  {{- if .Values.backend.enabled }}\n  b: c\n  {{- end }}\n"
    )
    body = "  {{- if .Values.backend.enabled }}\n  a: b\n  {{- end }}\n"
    found = faults_with("backend: null\nplum: 1\npear: 2\n", {"backend": {"enabled": False}}, body, other=other)
    assert [fix.target for fix in found[0].fixes] == ["input"]


def test_a_text_is_not_put_into_a_side_field_of_a_map(faults_with):
    found = faults_with("image: web\n", {"image": {"name": None, "pullPolicy": "Always"}}, printing("image.pullPolicy"))
    assert found[0].rule == "wrong-shape" and titles(found) == []
