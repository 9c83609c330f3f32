"""Edits that would silence a fault, and are not what the user meant."""

import pytest
import yaml

from playground.common.text import edit_files
from tests.support.engine import CONFIG_MAP, faults, on_sample


@pytest.fixture
def check(engine):
    def findings(text, defaults, body, **others):
        files = {"values.yaml": yaml.safe_dump(defaults), "templates/deployment.yaml": CONFIG_MAP + body}
        files |= {"templates/service.yaml": "", **{f"templates/{name}.yaml": each for name, each in others.items()}}
        return faults(engine.check(on_sample(text, files)))

    return findings


def printing(*paths):
    return "".join(f"  {path.replace('.', '-')}: {{{{ .Values.{path} | quote }}}}\n" for path in paths)


def titles(findings):
    return [fix.title for finding in findings for fix in finding.fixes]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("owner:\n  token: plum7\n", ["Move `owner.token` to `ownerToken`"]),
        ("mail:\n  token: plum7\n", []),
        ("vault:\n  token: plum7\n", []),
        ("vault:\n  certFile: /etc/cert\n", []),
        ("vault:\n  claim: plum7\n", ["Rename `vault.claim` to `vault.claimName`"]),
    ],
)
def test_a_key_with_a_word_more_is_offered_only_if_it_names_the_same_thing(check, text, expected):
    defaults = {"ownerToken": "a", "owner": {"tokenKey": "b"}, "mail": {"host": "c"}}
    defaults |= {"vault": {"tokenKey": "d", "useCertFile": False, "claimName": "e"}}
    body = printing(
        "ownerToken", "owner.tokenKey", "mail.host", "vault.tokenKey", "vault.useCertFile", "vault.claimName"
    )
    found = check(text, defaults, body)
    assert found and titles(found) == expected


def test_a_key_stays_with_its_component_though_a_subchart_is_named_after_that(engine):
    files = {
        "values.yaml": "store:\n  spec: {quota: 1}\n",
        "templates/deployment.yaml": CONFIG_MAP + printing("store.spec.quota"),
        "templates/service.yaml": "",
        "charts/store-exporter/Chart.yaml": "apiVersion: v2\nname: store-exporter\nversion: 0.1.0\n",
        "charts/store-exporter/values.yaml": "quota: 1\n",
        "charts/store-exporter/templates/map.yaml": CONFIG_MAP.replace("settings", "exporter") + printing("quota"),
    }
    found = faults(engine.check(on_sample("store:\n  quota: 5\n", files)))
    assert titles(found) == ["Move `store.quota` to `store.spec.quota`"]


def test_a_charts_own_check_is_not_evaded_by_leaving_its_objects_out(check):
    guarded = '{{ if eq (toString .Values.mode) "pair" }}\n' + CONFIG_MAP.replace("settings", "pair")
    guarded += '  {{ if .Values.secure }}cert: {{ required "needs a cert" .Values.cert }}{{ end }}\n{{ end }}\n'
    (finding,) = check("secure: true\n", {"mode": "pair", "secure": False, "cert": ""}, "  a: b\n", pair=guarded)
    assert (finding.rule, finding.fixes) == ("template-error", ())


def test_a_chart_is_not_patched_to_take_another_shape_than_its_default(check):
    body = "  {{- range $at, $host := .Values.hosts }}\n  host{{ $at }}: {{ tpl $host $ | quote }}\n  {{- end }}\n"
    (finding,) = check("hosts:\n  - host: a.example\n    paths: [/shop]\n", {"hosts": ["local"]}, body)
    assert (finding.rule, finding.culprit, finding.fixes) == ("wrong-shape", "input", ())


@pytest.mark.parametrize(
    ("text", "line", "expected"),
    [("size: 1\nproxy: false\n", 2, ["Rewrite `proxy` as a map"]), ("env:\n  - from: [a, b]\n  - from: [c]\n", 1, [])],
)
def test_a_value_in_the_place_of_a_section_is_blamed_for_a_read_inside_it(check, text, line, expected):
    defaults = {"size": 2, "env": {}, "proxy": {"enabled": True, "tuning": {"enabled": False}}}
    body = "  {{- if and .Values.proxy.enabled .Values.proxy.tuning.enabled }}\n  tuned: often\n  {{- end }}\n"
    (finding,) = check(text, defaults, body + printing("size", "proxy.enabled", "env.REGION"))
    assert (finding.rule, finding.locations[0].line, titles([finding])) == ("wrong-shape", line, expected)


def test_no_switch_is_turned_on_that_the_setting_does_not_need(check):
    defaults = {"tuner": {"enabled": False, "tag": "a"}, "backup": {"enabled": False}}
    pod = (
        "apiVersion: v1\nkind: Pod\nmetadata:\n  name: app{{ if .Values.backup.enabled }}-kept{{ end }}\n"
        "spec:\n  containers:\n  - {name: app, image: app}\n"
        "  {{- if or .Values.tuner.enabled .Values.backup.enabled }}\n"
        "  {{- if .Values.tuner.enabled }}\n"
        "  - {name: tuner, image: 'tuner:{{ .Values.tuner.tag }}', securityContext: {privileged: true}}\n"
        "  {{- end }}\n  {{- end }}\n"
    )
    (finding,) = check("tuner:\n  tag: plum7\n", defaults, "  a: b\n", pod=pod)
    assert not finding.fixes and "`tuner.enabled`" in finding.advice
    assert titles(check("tuner:\n  enable: true\n", defaults, "  a: b\n", pod=pod)) == [
        "Rename `tuner.enable` to `tuner.enabled`"
    ]


@pytest.mark.parametrize(
    ("value", "pipe", "expected"), [("Disk", "", ['Write `"disk"`']), ("Disk", "| lower", []), ("tape", "", [])]
)
def test_a_near_miss_of_a_compared_text_is_found_though_it_changes_the_output(check, value, pipe, expected):
    body = f'  store: {{{{ .Values.store }}}}\n  {{{{- if eq (.Values.store {pipe}) "disk" }}}}\n  path: /data\n'
    found = check(f"store: {value}\n", {"store": "disk"}, body + "  {{- end }}\n")
    assert titles(found) == expected and len(found) == len(expected)


def test_a_key_of_a_section_that_a_loop_takes_whole_is_looked_for_further_down(check):
    body = (
        '  {{- range $name, $each := set (dict) "main" (omit .Values.gate "others") }}\n'
        "  {{ $name }}: {{ toJson $each.spec | quote }}\n  {{- end }}\n"
    )
    found = check("gate:\n  mode: open\n", {"gate": {"spec": {"mode": "shut"}}}, body)
    assert titles(found) == ["Move `gate.mode` to `gate.spec.mode`"]


@pytest.mark.parametrize("text", ["cache:\n  disk:\n    enabled: true\n", "cache:\n  web: false\n"])
def test_a_switch_is_not_moved_to_where_it_would_only_say_nothing(check, text):
    body = printing("cache.enabled") + "  {{- with .Values.cache.ports.web }}\n  web: '{{ . }}'\n  {{- end }}\n"
    (finding,) = check(text, {"cache": {"enabled": True, "ports": {"web": ""}}}, body)
    assert (finding.rule, finding.fixes) == ("unread-key", ())


def test_a_section_among_single_entries_is_not_turned_into_json(check):
    body = "  {{- range $name, $value := .Values.options }}\n  {{ $name }}: {{ $value | quote }}\n  {{- end }}\n"
    (finding,) = check("options:\n  login:\n    guests: few\n", {"options": {"colour": "red"}}, body)
    assert (finding.culprit, finding.fixes) == ("input", ())


@pytest.mark.parametrize("others", ["", "  digest: null\n", f"  digest: sha256:{'a1' * 32}\n"])
def test_a_tag_beside_the_default_digest_is_a_warning_that_unpins_nothing(check, others):
    pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: app\nspec:\n  containers:\n  - name: app\n    image: app:"
    pod += "{{ .Values.image.tag }}{{ with .Values.image.digest }}@{{ . }}{{ end }}\n"
    found = check(
        f"image:\n  tag: v3\n{others}", {"image": {"tag": "v2", "digest": f"sha256:{'5e' * 32}"}}, "", pod=pod
    )
    assert [(each.rule, each.fixes) for each in found] == ([] if others else [("default-digest", ())])


@pytest.mark.parametrize(("items", "is_joined"), [("[ann, bo]", True), ("['g, ann', 'p, bo']", False)])
def test_items_are_joined_by_commas_only_if_that_keeps_them_apart(check, items, is_joined):
    found = check(f"allow: {items}\n", {"allow": "nobody"}, "  allow: {{ .Values.allow | trim | quote }}\n")
    assert found[0].rule == "wrong-shape" and bool(found[0].fixes) == is_joined


@pytest.mark.parametrize("text", ["extraEnv: TIER=gold,ZONE=north\n", "extraEnv: [TIER=gold, ZONE=north]\n"])
def test_variables_that_are_written_as_in_a_shell_stay_apart(engine, text):
    request = on_sample(text)
    (file,) = edit_files(request.inputs, faults(engine.check(request))[0].fixes[0].edits)
    expected = [{"name": "TIER", "value": "gold"}, {"name": "ZONE", "value": "north"}]
    assert yaml.safe_load(file.text) == {"extraEnv": expected}


def test_a_slip_of_the_charts_own_global_is_not_taken_for_another_charts(check):
    body = "  {{- range .Values.global.logins }}\n  {{ .name }}: used\n  {{- end }}\n"
    defaults = {"global": {"logins": []}}
    assert check("global:\n  login: plum\n", defaults, body) and not check("global:\n  zone: b\n", defaults, body)
