"""Edits that would silence a fault, and are not what the user meant."""

import pytest
import yaml

from playground.common.text import edit_files
from playground.common.values import with_value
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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("serviceMonitor:\n  port: 81\n", []),
        ("reloaderImage:\n  repository: other\n  tag: v9\n", []),
        ("proxy:\n  image:\n    tag: v9\n", []),
        ("pilot:\n  token: plum7\n  zone: b\n", []),
        ("server:\n  token: plum7\n  zone: b\n", []),
        ("server:\n  image:\n    tag: v9\n", ["Move `server.image` to `image`"]),
        ("podImage:\n  tag: v9\n", ["Rename `podImage` to `image`"]),
        ("imgae:\n  tag: v9\n", ["Rename `imgae` to `image`"]),
    ],
)
def test_a_part_that_the_chart_lacks_is_not_taken_for_one_that_it_has(check, text, expected):
    defaults = {
        "service": {"port": 80},
        "image": {"repository": "app", "tag": "v1"},
        "hub": {"token": "a", "zone": "a"},
    }
    found = check(text, defaults, printing("service.port", "image.repository", "image.tag", "hub.token", "hub.zone"))
    assert found and titles(found) == expected


@pytest.mark.parametrize(
    ("args", "is_offered"),
    [('concat (list "serve") .Values.args', True), ('.Values.args | default (list "serve")', False)],
)
def test_extra_items_do_not_replace_the_charts_own(check, args, is_offered):
    pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: app\nspec:\n  containers:\n  - name: app\n    image: app\n"
    found = check("extraArgs: [--verbose]\n", {"args": []}, "", pod=f"{pod}    args: {{{{ {args} | toJson }}}}\n")
    assert found and bool(titles(found)) == is_offered


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("backend:\n  zone: b\nport: 81\n", ["Move `port` to `backend.port`", "Move `port` to `controller.port`"]),
        ("controller:\n  port: 82\nbackend:\n  zone: b\nport: 81\n", ["Move `port` to `backend.port`"]),
        ("port: 81\ncontroller:\n  port: 82\nbackend:\n  zone: b\n", []),
    ],
)
def test_a_key_at_the_top_may_be_meant_for_the_main_part(check, text, expected):
    defaults = {"controller": {"port": 80}, "backend": {"port": 80, "zone": "a"}}
    (finding,) = check(text, defaults, printing("controller.port", "backend.port", "backend.zone"))
    assert sorted(titles([finding])) == expected and finding.ambiguous == (len(expected) > 1)


@pytest.mark.parametrize(
    ("setting", "switch", "is_offered"),
    [
        ("ingress.tls", "ingress.selfSigned", False),
        ("stats.enabled", "stats.rules.create", False),
        ("stats.enabled", "useAgent", True),
    ],
)
def test_a_further_choice_is_named_and_left_to_the_user(check, setting, switch, is_offered):
    own, other = (tuple(each.split(".")) for each in (setting, switch))
    body = f"  {{{{- if and .Values.{setting} .Values.{switch} }}}}\n  a: b\n  {{{{- end }}}}\n"
    defaults = with_value(with_value({}, own, False), other, False)
    (finding,) = check(yaml.safe_dump(with_value({}, own, True)), defaults, body)
    assert f"while `{switch}` is `false`" in finding.message and bool(finding.fixes) == is_offered


def test_a_repeated_entry_overwrites_none_of_the_users_other_values(engine):
    pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Values.name }}\nspec:\n  containers:\n  - name: app\n"
    pod += "    image: app\n    env:\n    - name: HOST\n      value: {{ .Values.name }}\n"
    pod += "    {{- toYaml .Values.env | nindent 4 }}\n"
    files = {"values.yaml": "name: app\nenv: []\n", "templates/deployment.yaml": pod, "templates/service.yaml": ""}
    request = on_sample("name: shop\nenv:\n- name: HOST\n  value: shop-db\n", files, deployer="helm4")
    (finding,) = faults(engine.check(request))
    assert finding.rule == "duplicate-entry" and not finding.fixes


def test_keys_that_a_manual_renames_together_are_paired_in_order(engine):
    files = {
        "README.md": "Keys under `leader` or `follower` are now under `first` or `second`.\n",
        "values.yaml": "first: {size: 1}\nsecond: {size: 1}\n",
        "templates/deployment.yaml": CONFIG_MAP + printing("first.size", "second.size"),
        "templates/service.yaml": "",
    }
    assert titles(faults(engine.check(on_sample("follower:\n  size: 3\n", files)))) == ["Rename `follower` to `second`"]


@pytest.mark.parametrize(("inner", "is_offered"), [("level: debug", True), ("general: {level: debug}", False)])
@pytest.mark.parametrize("guard", ["", '{{ if .Values.pilot }}{{ fail "Gone." }}{{ end }}'])
def test_behind_a_further_schema_error_a_moved_value_must_still_be_read(engine, inner, is_offered, guard):
    files = {
        "values.schema.json": '{"additionalProperties": false, "properties": {"log": {"type": "object"}}}',
        "values.yaml": "log: {level: info}\n",
        "templates/deployment.yaml": guard + CONFIG_MAP + "  a: {{ with .Values.log }}{{ .level }}{{ end }}\n",
        "templates/service.yaml": "",
    }
    found = faults(engine.check(on_sample(f"logs:\n  {inner}\npilot: true\n", files)))
    assert titles(found) == ["Rename `logs` to `log`"] * is_offered
    assert "The chart's schema refuses pilot: additional properties 'pilot' not allowed." in [
        each.message for each in found
    ]


def test_a_map_whose_other_keys_are_read_is_not_said_to_be_unread(check):
    (finding,) = check(
        "muted:\n  Noise: true\n", {"muted": {}}, "  a: {{ .Values.muted.Alarm | default false | quote }}\n"
    )
    assert finding.message == "The chart does not read `muted.Noise`."


def test_a_helper_that_looks_up_any_key_excuses_no_setting(check):
    body = "  {{- $key := .Values.ask }}\n  a: {{ index .Values $key | quote }}\n"
    body += "  {{- if and .Values.tls .Values.selfSigned }}\n  b: c\n  {{- end }}\n"
    (finding,) = check("tls: true\n", {"ask": "ask", "tls": False, "selfSigned": False}, body)
    assert (finding.rule, finding.severity) == ("switched-off", "warning")


def test_a_near_miss_is_found_where_both_branches_are_as_long(check):
    body = '  {{- if eq .Values.mode "cluster" }}\n  peers: all\n  {{- else }}\n  alone: "yes"\n  {{- end }}\n'
    assert titles(check("mode: Cluster\n", {"mode": "single"}, body + printing("mode"))) == ['Write `"cluster"`']


def test_a_fix_that_leaves_warnings_comes_before_a_patch_that_leaves_an_error(check):
    other = (
        CONFIG_MAP.replace("settings", "other") + "  a: b\n  {{- if .Values.backend.enabled }}\n  b: c\n  {{- end }}\n"
    )
    body = "  {{- if .Values.backend.enabled }}\n  a: b\n  {{- end }}\n"
    found = check("backend: null\nplum: 1\npear: 2\n", {"backend": {"enabled": False}}, body, other=other)
    assert [fix.target for fix in found[0].fixes] == ["input"]


@pytest.mark.parametrize(
    "text",
    ["pod:\n  annotations: {a: b}\npodAnnotations: {a: c}\n", "jobs:\n  enable: true\n", "monitor:\n  wait: 9\n"],
)
def test_a_near_name_for_another_thing_or_one_of_many_is_no_home(check, text):
    defaults = {"annotations": {}, "podAnnotations": {}, "jobSelector": {"enable": False}}
    defaults |= {part: {"monitor": {"wait": 1} if part == "e" else {"port": 1}} for part in "abcde"}
    body = "  a: {{ list .Values.annotations .Values.podAnnotations | toJson | quote }}\n"
    found = check(text, defaults, body + printing("jobSelector.enable", "e.monitor.wait"))
    assert found and titles(found) == []


def test_a_value_that_its_own_key_refuses_is_not_moved_to_a_further_one(check):
    body = '  {{- if eq .Values.image.tag "v0" }}{{ fail "Too old." }}{{ end }}\n' + printing("image.tag", "a.b.c.tag")
    found = check("tag: v0\n", {"image": {"tag": "v2"}, "a": {"b": {"c": {"tag": "v1"}}}}, body)
    assert found and titles(found) == []


def test_a_text_is_not_put_into_a_side_field_of_a_map(check):
    found = check("image: web\n", {"image": {"name": None, "pullPolicy": "Always"}}, printing("image.pullPolicy"))
    assert found[0].rule == "wrong-shape" and titles(found) == []
