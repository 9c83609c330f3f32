"""Values that were written for another chart, or another version: a fix that renders may still do harm."""

from dataclasses import replace

import pytest

from playground.request import File
from tests.support.engine import CONFIG_MAP, faults, on_sample
from tests.support.overlays import data, defaults
from tests.support.small_charts import printing, titles

POD = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: app\nspec:\n  containers:\n  - name: app\n    image: %s\n"
IMAGE = {"image": {"registry": "docker.io", "repository": "team/app"}, "mirror": ""}
PULLING = POD % "{{ .Values.mirror | default .Values.image.registry }}/{{ .Values.image.repository }}:v2"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("image:\n  repository: ghcr.io/team/app\n", [["Give the registry in `image.registry`"]]),
        ("image:\n  repository: docker.io/team/other\n", [["Give the registry in `image.registry`"]]),
        ("image:\n  registry: quay.io\n  repository: ghcr.io/team/app\n", [[]]),
        ("mirror: quay.io\nimage:\n  repository: ghcr.io/team/app\n", [[]]),
        ("image:\n  registry: mirror.example.com\n  repository: ghcr.io/team/app\n", []),
        ("image:\n  repository: team/app.v2\n", []),
    ],
)
def test_a_second_registry_is_found_unless_the_first_is_a_mirror(faults_with, text, expected):
    found = faults_with(text, IMAGE, "", pod=PULLING)

    assert [titles([each]) for each in found] == expected
    assert all(each.rule == "two-registries" for each in found)


@pytest.mark.parametrize("further", ["", "broken: true\n"])
def test_no_rename_gives_an_image_a_second_registry(engine, further):
    chart = defaults("app: {image: {registry: docker.io, repository: team/app}}") | {
        "templates/pod.yaml": POD % "{{ .Values.app.image.registry }}/{{ .Values.app.image.repository }}:v2",
        "templates/guard.yaml": '{{ if .Values.broken }}{{ fail "broken" }}{{ end }}',
        "values.schema.json": '{"properties": {"app": {"properties": {"image": {"additionalProperties": false, '
        '"properties": {"registry": {}, "repository": {}}}}}}}',
    }
    request = on_sample(f"app:\n  image:\n    name: ghcr.io/team/app\n{further}", chart)

    finding = faults(engine.check(request))[0]

    images = [engine.evaluate(engine.applied(request, fix)).release.values["app"]["image"] for fix in finding.fixes]
    assert images == ([] if further else [{"repository": "team/app", "registry": "ghcr.io"}])


def test_a_reserved_name_is_no_slip_of_a_plain_one(engine):
    chart = data("  a: {{ toJson .Values.alert | quote }}") | defaults("alert: {}", "  # panelId: 1")

    assert engine.check(on_sample("alert:\n  notes:\n    __panelId__: a\n", chart)).verdict == "clean"


@pytest.mark.parametrize(("kind", "expected"), [("ConfigMap", 0), ("Pod", 1)])
def test_what_is_for_the_pods_goes_on_no_other_object_alone(faults_with, kind, expected):
    marked = "  name: app\n  annotations: {{ toJson .Values.web.annotations }}\n"
    template = (POD % "app" if kind == "Pod" else CONFIG_MAP.replace("settings", "app")).replace(
        "  name: app\n", marked, 1
    )

    found = faults_with("web:\n  podAnnotations:\n    a.example/b: c\n", {"web": {"annotations": {}}}, "", it=template)

    assert len(found) == 1 and len(titles(found)) == expected


@pytest.mark.parametrize(("ending", "expected"), [("-primary", []), ("", ['Set `mode` to `"pair"`'])])
def test_no_choice_is_made_for_the_user_that_renames_an_object(faults_with, ending, expected):
    name = f'store{{{{ if eq .Values.mode "pair" }}}}{ending}{{{{ end }}}}'
    body = '  a: b\n  {{- if eq .Values.mode "pair" }}\n  peer: {{ .Values.peer }}\n  {{- end }}\n'

    found = faults_with(
        "peer: north\n", {"mode": "one", "peer": ""}, "", it=CONFIG_MAP.replace("settings", name) + body
    )

    assert len(found) == 1 and titles(found) == expected


def test_no_helper_is_patched_to_read_the_key_of_the_helper_beside_it(faults_with):
    helpers = """
{{- define "second" }}{{ .Values.second.name }}{{ .Values.second.size }}{{ end }}
{{- define "account" }}{{ .Values.account.name }}{{ end }}"""
    body = '  account: {{ include "account" . }}\n'
    body += '  {{- if gt (len .Values.peers) 1 }}\n  second: {{ include "second" . }}\n  {{- end }}\n'
    values = {"second": {"name": "b", "size": 1}, "account": {"name": ""}, "peers": []}

    found = faults_with("second:\n  name: replica\n", values, body, _helpers=helpers)

    assert len(found) == 1 and titles(found) == []


@pytest.mark.parametrize(("mode", "expected"), [("one", 2), ("pair", 0)])
def test_a_key_at_the_top_is_not_left_to_a_side_part_where_the_main_one_is_off(faults_with, mode, expected):
    values = {"mode": mode, "master": {"memory": "1"}, "watcher": {"memory": "1", "zone": "a"}}
    body = printing("watcher.memory", "watcher.zone")
    body += f'  {{{{- if ne .Values.mode "pair" }}}}\n{printing("master.memory")}  {{{{- end }}}}\n'

    found = faults_with("watcher:\n  zone: north\nmemory: 64Mi\n", values, body)

    assert len(found) == 1 and len(titles(found)) == expected


def test_an_item_that_lacks_its_dash_is_not_joined_into_a_text(engine):
    secrets = "  imagePullSecrets:\n  {{- range concat .Values.logins list }}\n"
    secrets += '  - name: {{ if kindIs "map" . }}{{ .name }}{{ else }}{{ . }}{{ end }}\n  {{- end }}\n'
    chart = {"templates/pod.yaml": POD % "app" + secrets} | defaults("logins: []", "# - name: example")
    request = on_sample("logins:\n  name: harbour\n", chart)

    (finding,) = faults(engine.check(request))

    assert engine.evaluate(engine.applied(request, finding.fixes[0])).release.values == {
        "logins": [{"name": "harbour"}]
    }


def test_an_unknown_field_is_not_merged_into_a_loosely_similar_one(engine):
    chart = {
        "templates/pod.yaml": POD % "app" + "  initContainers:\n{{ toYaml .Values.first | indent 2 }}\n"
    } | defaults("first: []")
    text = "first:\n- name: a\n  image: a\n  env:\n    HOST: db\n"
    text += "  envValueFrom:\n    USER:\n      secretKeyRef: {name: a, key: b}\n"

    found = faults(engine.check(on_sample(text, chart)))

    assert len(found) == 2 and not any("envValueFrom" in title for title in titles(found))


def test_no_template_is_patched_to_print_a_key_that_it_prints_elsewhere(faults_with):
    body = "  web: {{ .Values.probe.web.path | default .Values.probe.path }}\n  {{- if gt (len .Values.peers) 1 }}\n"
    body += "  {{- if or .Values.probe.own.path .Values.probe.path }}\n"
    body += "  own: {{ .Values.probe.own.path | default .Values.probe.path }}\n  {{- end }}\n  {{- end }}\n"
    values = {"probe": {"web": {"path": ""}, "own": {"path": ""}}, "peers": []}

    found = faults_with("probe:\n  own:\n    path: ready\n", values, body)

    assert [(each.rule, each.fixes) for each in found] == [("switched-off", ())]


def test_a_key_that_the_manual_moves_under_a_section_keeps_its_name(engine):
    chart = data("  owner: {{ .Values.setup.permissions.owner }}") | defaults("setup: {permissions: {owner: root}}")
    chart["README.md"] = "`permissions` has been moved to `setup`.\n"

    found = faults(engine.check(on_sample("permissions:\n  owner: harbour\n", chart)))

    assert titles(found) == ["Move `permissions` to `setup.permissions`"]


def test_a_condition_on_a_map_is_not_patched_to_ask_for_a_text_that_goes_with_it(faults_with):
    body = "  a: b\n  {{- if .Values.ports }}\n  ports: {{ .Values.namespace }}/ports\n  {{- end }}\n"

    found = faults_with("namespace: edge\n", {"ports": {}, "namespace": ""}, body)

    assert [(each.rule, each.fixes) for each in found] == [("switched-off", ())]


def test_a_null_limit_with_no_default_behind_it_is_removed(faults_with):
    pod = POD % "app" + "    resources: {{ toJson .Values.resources }}\n"
    text = "resources:\n  requests:\n    cpu: 35m\n  limits:\n    cpu: null\n    memory: 300Mi\n"

    (finding,) = faults_with(text, {"resources": {"limits": {"memory": "1Gi"}}}, "", pod=pod)

    assert (finding.rule, finding.severity, finding.locations[0].line) == ("default-not-cleared", "error", 5)
    assert titles([finding]) == ["Remove `resources.limits.cpu`"]


def test_a_null_that_deletes_an_earlier_files_limit_is_not_removed(engine):
    chart = {"templates/pod.yaml": POD % "app" + "    resources: {{ toJson .Values.sizes }}\n"}
    request = on_sample("sizes:\n  requests: {cpu: 35m}\n  limits: {cpu: 1, memory: 1Gi}\n", chart)
    later = File("live.yaml", "sizes:\n  limits:\n    cpu: null\n")

    (finding,) = faults(engine.check(replace(request, inputs=(*request.inputs, later))))

    assert finding.severity == "error" and not finding.fixes


def test_an_unread_list_is_one_finding_though_an_item_is_like_the_defaults(faults_with):
    text = "mounts:\n- {name: config, path: /a}\n- {name: other, path: /b}\n"

    (finding,) = faults_with(text, {"mounts": [{"name": "config", "path": "/etc"}]}, "")

    assert finding.values == ("mounts",)


@pytest.mark.parametrize(("port", "expected"), [(8080, ["Rename `prot` to `port`"]), (80800, [])])
def test_a_fix_is_judged_by_its_output_though_the_schema_has_a_further_complaint(engine, port, expected):
    chart = {
        "values.yaml": "port: 80\n",
        "templates/deployment.yaml": POD % "app" + "    ports:\n    - containerPort: {{ .Values.port }}\n",
        "templates/service.yaml": "",
        "values.schema.json": '{"additionalProperties": false, "properties": {"port": {}}}',
    }

    found = faults(engine.check(on_sample(f"prot: {port}\ncolour: red\n", chart)))

    assert len(found) == 2 and titles(found) == expected


def test_a_new_shape_is_judged_by_its_output_though_a_further_value_stops_the_template(faults_with):
    pod = POD % "{{ .Values.main.image.pullPolicy }}{{ .Values.side.image.name }}"
    pod = pod.replace(
        "{{ .Values.main.image.pullPolicy }}", "app\n    imagePullPolicy: {{ .Values.main.image.pullPolicy }}\n#"
    )
    images = {"main": {"image": {"pullPolicy": "Always"}}, "side": {"image": {"name": "a", "tag": "b"}}}

    found = faults_with("main:\n  image: team/app\nside:\n  image: team/side\n", images, "", pod=pod)

    assert found[0].values == ("main.image",) and not found[0].fixes


def test_variables_with_values_and_sources_in_one_map_become_a_list(faults_with):
    pod = POD % "app" + "    env:\n      - name: MODE\n      {{- toYaml .Values.env | nindent 6 }}\n"
    text = "env:\n  ROOT: /host\n  NODE:\n    valueFrom:\n      fieldRef: {fieldPath: spec.nodeName}\n"

    assert titles(faults_with(text, {"env": []}, "", pod=pod)) == [
        "Rewrite `env` as a list of maps with `name` and `value`"
    ]


def test_a_setting_in_a_loop_is_switched_off_by_a_value_of_its_own_item(faults_with):
    body = """\
  kind: plain
  {{- range .Values.ports }}
  {{- if not .embedded }}
  {{- if eq .type "ClusterIP" }}
  {{ .name }}: inner
  {{- else }}
  {{ .name }}: {{ .type }}
  {{- end }}
  {{- end }}
  {{ .name }}-port: open
  {{- end }}
"""
    text = "ports:\n- {name: voice, embedded: true, type: LoadBalancer}\n- {name: web, type: ClusterIP}\n"

    (finding,) = faults_with(text, {"ports": []}, body)

    assert finding.message == "`ports[0].type` changes nothing, because you also set `ports[0].embedded`."


RELEASE = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: app}\nspec:\n  values:\n    %s\n"


@pytest.mark.parametrize(
    "name", ["${PART:-${APP}}.${DOMAIN}", "${HOST:=${PART:=${APP}}.${DOMAIN}}", "${DOMAIN/./-}-tls", "${APP,,}"]
)
def test_a_flux_variable_with_a_function_or_an_inner_variable_gets_a_stand_in(engine, name):
    named = {"templates/named.yaml": CONFIG_MAP.replace("settings", "{{ .Values.name }}") + "  a: b\n"}

    report = engine.check(on_sample(RELEASE % f"name: {name}", named))

    assert faults(report) == [] and not any(each.unchecked for each in report.findings)


def test_a_stand_in_beside_it_does_not_excuse_a_key_that_nothing_reads(engine):
    lines = "  {{- if .Values.api.token }}", '  zone: {{ dig "zone" "a" .Values.api }}', "  {{- end }}"
    chart = defaults("api: {token: a}") | data(*lines, printing(*(f"api.{name}" for name in "abcdefghi")))

    (finding,) = faults(engine.check(on_sample("api:\n  token: ${TOKEN}\n  dashboard: true\n", chart)))

    assert finding.message == "The chart does not read `api.dashboard`."


@pytest.mark.parametrize(
    ("entry", "expected"),
    [("confirmation: yes-really-destroy-data", 0), ("wipeDisks: true", 0), ("wipeDisks: false", 1), ("rounds: 2", 1)],
)
def test_an_idle_setting_that_destroys_data_is_not_put_into_effect(faults_with, entry, expected):
    body = "  spec: {{ toJson .Values.spec.cleanup | quote }}\n"

    (finding,) = faults_with(f"cleanup:\n  {entry}\n", {"spec": {"cleanup": {}}}, body)

    assert len(finding.fixes) == expected
