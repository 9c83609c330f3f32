"""A key is moved only to where it means the same."""

import pytest

from tests.support.engine import CONFIG_MAP, faults, on_sample
from tests.support.small_charts import printing, titles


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
def test_a_key_with_a_word_more_is_offered_only_if_it_names_the_same_thing(faults_with, text, expected):
    defaults = {"ownerToken": "a", "owner": {"tokenKey": "b"}, "mail": {"host": "c"}}
    defaults |= {"vault": {"tokenKey": "d", "useCertFile": False, "claimName": "e"}}
    body = printing(
        "ownerToken", "owner.tokenKey", "mail.host", "vault.tokenKey", "vault.useCertFile", "vault.claimName"
    )
    found = faults_with(text, defaults, body)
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


def test_a_key_of_a_section_that_a_loop_takes_whole_is_looked_for_further_down(faults_with):
    body = (
        '  {{- range $name, $each := set (dict) "main" (omit .Values.gate "others") }}\n'
        "  {{ $name }}: {{ toJson $each.spec | quote }}\n  {{- end }}\n"
    )
    found = faults_with("gate:\n  mode: open\n", {"gate": {"spec": {"mode": "shut"}}}, body)
    assert titles(found) == ["Move `gate.mode` to `gate.spec.mode`"]


@pytest.mark.parametrize("text", ["cache:\n  disk:\n    enabled: true\n", "cache:\n  web: false\n"])
def test_a_switch_is_not_moved_to_where_it_would_only_say_nothing(faults_with, text):
    body = printing("cache.enabled") + "  {{- with .Values.cache.ports.web }}\n  web: '{{ . }}'\n  {{- end }}\n"
    (finding,) = faults_with(text, {"cache": {"enabled": True, "ports": {"web": ""}}}, body)
    assert (finding.rule, finding.fixes) == ("unread-key", ())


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
def test_a_part_that_the_chart_lacks_is_not_taken_for_one_that_it_has(faults_with, text, expected):
    defaults = {
        "service": {"port": 80},
        "image": {"repository": "app", "tag": "v1"},
        "hub": {"token": "a", "zone": "a"},
    }
    found = faults_with(
        text, defaults, printing("service.port", "image.repository", "image.tag", "hub.token", "hub.zone")
    )
    assert found and titles(found) == expected


@pytest.mark.parametrize(
    ("args", "is_offered"),
    [('concat (list "serve") .Values.args', True), ('.Values.args | default (list "serve")', False)],
)
def test_extra_items_do_not_replace_the_charts_own(faults_with, args, is_offered):
    pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: app\nspec:\n  containers:\n  - name: app\n    image: app\n"
    found = faults_with("extraArgs: [--verbose]\n", {"args": []}, "", pod=f"{pod}    args: {{{{ {args} | toJson }}}}\n")
    assert found and bool(titles(found)) == is_offered


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("backend:\n  zone: b\nport: 81\n", ["Move `port` to `backend.port`", "Move `port` to `controller.port`"]),
        ("controller:\n  port: 82\nbackend:\n  zone: b\nport: 81\n", ["Move `port` to `backend.port`"]),
        ("port: 81\ncontroller:\n  port: 82\nbackend:\n  zone: b\n", []),
    ],
)
def test_a_key_at_the_top_may_be_meant_for_the_main_part(faults_with, text, expected):
    defaults = {"controller": {"port": 80}, "backend": {"port": 80, "zone": "a"}}
    (finding,) = faults_with(text, defaults, printing("controller.port", "backend.port", "backend.zone"))
    assert sorted(titles([finding])) == expected and finding.ambiguous == (len(expected) > 1)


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


@pytest.mark.parametrize(
    "text",
    ["pod:\n  annotations: {a: b}\npodAnnotations: {a: c}\n", "jobs:\n  enable: true\n", "monitor:\n  wait: 9\n"],
)
def test_a_near_name_for_another_thing_or_one_of_many_is_no_home(faults_with, text):
    defaults = {"annotations": {}, "podAnnotations": {}, "jobSelector": {"enable": False}}
    defaults |= {part: {"monitor": {"wait": 1} if part == "e" else {"port": 1}} for part in "abcde"}
    body = "  a: {{ list .Values.annotations .Values.podAnnotations | toJson | quote }}\n"
    found = faults_with(text, defaults, body + printing("jobSelector.enable", "e.monitor.wait"))
    assert found and titles(found) == []


def test_a_value_that_its_own_key_refuses_is_not_moved_to_a_further_one(faults_with):
    body = '  {{- if eq .Values.image.tag "v0" }}{{ fail "Too old." }}{{ end }}\n' + printing("image.tag", "a.b.c.tag")
    found = faults_with("tag: v0\n", {"image": {"tag": "v2"}, "a": {"b": {"c": {"tag": "v1"}}}}, body)
    assert found and titles(found) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("store:\n  zone: b\n", []),
        ("store:\n  Zone: b\n  size: 2\n", []),
        ("store:\n  tier: gold\n", ["Move `store.tier` to `tier`"]),
        ("store:\n  port: 81\n", ["Move `store.port` to `port`"]),
        ("probe:\n  zone: b\n", ["Move `probe.zone` to `zone`"]),
    ],
)
def test_what_is_written_for_one_part_is_not_moved_to_where_it_governs_others_too(faults_with, text, expected):
    defaults = {"zone": "", "tier": "", "port": 80, "store": {"image": "store", "size": 1}, "probe": {"wait": 1}}
    store = CONFIG_MAP.replace("settings", "store") + printing(
        "store.image", "store.size", "probe.wait", "zone", "tier"
    )
    found = faults_with(text, defaults, printing("zone", "port"), store=store)
    assert found and titles(found) == expected


def test_a_key_goes_where_the_charts_refusal_says_that_it_has_moved(faults_with):
    guard = '  {{- if .Values.token }}{{ fail "token has been renamed to gate.secret" }}{{ end }}\n'
    found = faults_with("token: plum7\n", {"gate": {"secret": ""}}, printing("gate.secret") + guard)
    assert titles(found) == ["Move `token` to `gate.secret`"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("metrics: {port: 81}\n", []),
        ("injector: {image: b}\nmetrics: {port: 81}\n", ["Move `metrics` to `injector.metrics`"]),
        ("failurePolicy: Fail\n", ["Move `failurePolicy` to `injector.failurePolicy`"]),
    ],
)
def test_what_any_workload_may_have_goes_from_the_top_to_no_side_part(faults_with, text, expected):
    defaults = {
        "server": {"image": "a"},
        "injector": {"image": "a", "metrics": {"port": 80}, "failurePolicy": "Ignore"},
    }
    body = printing("server.image", "injector.image", "injector.metrics.port", "injector.failurePolicy")

    found = faults_with(text, defaults, body)

    assert found and titles(found) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("provider:\n  hook:\n    extraEnv: [a]\n", []),
        ("provider:\n  hook:\n    zone: b\n", ["Move `provider.hook.zone` to `zone`"]),
    ],
)
def test_what_a_container_has_does_not_leave_a_sidecar(faults_with, text, expected):
    defaults = {"image": "a", "extraEnv": [], "zone": "a", "provider": {"hook": {"image": "b"}}}
    body = printing("image", "zone", "provider.hook.image") + "  env: {{ toJson .Values.extraEnv | quote }}\n"

    found = faults_with(text, defaults, body)

    assert found and titles(found) == expected
