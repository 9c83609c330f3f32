"""Hits beyond each rule's own example, and the near misses that must stay silent."""

from dataclasses import replace

import pytest

from playground.request import File
from playground.rules.guides import SAMPLE
from tests.support.engine import CONFIG_MAP, faults, on_sample, spots

SAMPLE_VALUES = (SAMPLE / "values.yaml").read_text()
EXTRA = "templates/extra.yaml"


def data(*lines):
    return {EXTRA: CONFIG_MAP + "\n".join(lines) + "\n"}


def pod(*lines):
    head = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: job\nspec:\n  containers: [{name: job, image: job}]\n"
    return {EXTRA: head + "\n".join(lines) + "\n"}


def subchart(name, values, template):
    folder = f"charts/{name}/"
    metadata = f"apiVersion: v2\nname: {name}\nversion: 1.0.0\n"
    return {folder + "Chart.yaml": metadata, folder + "values.yaml": values, folder + "templates/it.yaml": template}


def defaults(*lines):
    return {"values.yaml": SAMPLE_VALUES + "\n".join(lines) + "\n"}


def depending_on(*entries):
    return {"Chart.yaml": "apiVersion: v2\nname: sample\nversion: 1.0.0\ndependencies:\n" + "\n".join(entries) + "\n"}


CACHE = subchart("cache", "memory: 64m\n", CONFIG_MAP + "  memory: {{ .Values.memory }}\n")
ALIASED = CACHE | depending_on("- {name: cache, version: 1.0.0, alias: sessions, condition: sessions.enabled}")

FLAGS = data("  flags: {{ concat .Values.args .Values.extraArgs | toJson | quote }}") | defaults(
    "args: [--config=a]", "extraArgs: []"
)
MERGING = data(
    "  a: {{ merge (deepCopy .Values.worker) .Values.shared | toJson | quote }}",
    "  b: {{ toJson .Values.shared | quote }}",
) | defaults("worker: {}", "shared: {cache: true}")
OLD_INGRESS = (
    "apiVersion: extensions/v1beta1\nkind: Ingress\nmetadata:\n  name: app\nspec:\n  rules:\n  - http:\n      paths:\n"
    "      - path: /\n        backend:\n          serviceName: app\n          servicePort: web\n"
)

MENDED = {
    "a misspelt section in a chart that works out a key": (
        "images:\n  tag: v2\n",
        data("  a: {{ index .Values (print `log` `Level`) }}"),
        "misplaced-key",
        "image:\n  tag: v2\n",
    ),
    "a list for a map inside the section that a template names": (
        "common:\n  labels:\n    - tier: gold\n",
        data('  a: {{ merge (pluck "labels" .Values.common | first) dict | toJson | quote }}')
        | defaults("common: {labels: {}}"),
        "wrong-shape",
        "common:\n  labels:\n    tier: gold\n",
    ),
    "a name without the map around it": (
        "volumes:\n  - name: c\n    secret: conf\n",
        pod("  volumes: {{- toYaml .Values.volumes | nindent 4 }}"),
        "wrong-shape",
        "volumes:\n  - name: c\n    secret:\n      secretName: conf\n",
    ),
    "new flags in place of the chart's": ("args: [--debug]\n", FLAGS, "default-items-lost", "extraArgs: [--debug]\n"),
    "an annotation not indented": (
        "podAnnotations:\nexample.com/team: web\n",
        {},
        "misplaced-key",
        "podAnnotations:\n  example.com/team: web\n",
    ),
    "another chart's word for a tag": ("image:\n  version: v2\n", {}, "misplaced-key", "image:\n  tag: v2\n"),
    "no space after a colon": ("podLabels:\n  team:web\n", {}, "wrong-shape", "podLabels:\n  team: web\n"),
    "JSON without quotes": (
        'podAnnotations:\n  logs: [{"source": "app"}]\n',
        {},
        "wrong-shape",
        'podAnnotations:\n  logs: "[{\\"source\\": \\"app\\"}]"\n',
    ),
    "a dash too few": (
        "extraEnv:\n  - name: A\n    value: a\n    name: B\n    value: b\n",
        {},
        "misplaced-dash",
        "extraEnv:\n  - name: A\n    value: a\n  - name: B\n    value: b\n",
    ),
    "seconds with a unit": (
        "livenessProbe:\n  periodSeconds: 2m\n",
        {},
        "not-an-allowed-value",
        "livenessProbe:\n  periodSeconds: 120\n",
    ),
    "thousandths of a byte": (
        "memory: 512m\n",
        pod("  initContainers: [{name: i, image: i, resources: {limits: {memory: {{ .Values.memory }} } } }]"),
        "not-an-allowed-value",
        "memory: 512Mi\n",
    ),
    "letter case": ("LogLevel: debug\n", {}, "misplaced-key", "logLevel: debug\n"),
    "snake case": ("replica_count: 3\n", {}, "misplaced-key", "replicaCount: 3\n"),
    "a dotted key": ("image.tag: v2\n", {}, "misplaced-key", "image:\n  tag: v2\n"),
    "a fragment": ("pullPolicy: Always\n", {}, "misplaced-key", "image:\n  pullPolicy: Always\n"),
    "a level too many": ("sample:\n  logLevel: debug\n", {}, "misplaced-key", "logLevel: debug\n"),
    "a subchart's name for its alias": (
        "cache:\n  memory: 1g\n",
        ALIASED,
        "misplaced-key",
        "sessions:\n  memory: 1g\n",
    ),
    "a subchart switched off by text": (
        'sessions:\n  enabled: "false"\n',
        ALIASED,
        "truthy-string",
        "sessions:\n  enabled: false\n",
    ),
    "a misspelt key that is required": (
        "mail:\n  hots: mail.example.com\n",
        data("  host: {{ required `give a host` .Values.mail.host }}"),
        "misplaced-key",
        "mail:\n  host: mail.example.com\n",
    ),
    "a key that the chart says has moved": (
        "oldName: blue\n",
        data(
            "{{- if .Values.oldName }}{{ fail `oldName has moved to theme.name` }}{{ end }}",
            "  a: {{ (.Values.theme).name }}x",
        ),
        "misplaced-key",
        "theme:\n  name: blue\n",
    ),
    "a repeated section": (
        "image:\n  tag: v2\nimage:\n  pullPolicy: Always\n",
        {},
        "lost-setting",
        "image:\n  tag: v2\n  pullPolicy: Always\n",
    ),
    "a country read as a boolean": (
        "country: NO\n",
        data("  country: {{ .Values.country | quote }}"),
        "changed-by-typing",
        'country: "NO"\n',
    ),
    "an octal code": ("pin: 0123\n", data("  pin: {{ .Values.pin | quote }}"), "changed-by-typing", 'pin: "0123"\n'),
    "a number in a label": ("podLabels:\n  shard: 7\n", {}, "wrong-type", 'podLabels:\n  shard: "7"\n'),
    "a list for a map": ("podLabels:\n  - team: web\n", {}, "wrong-shape", "podLabels:\n  team: web\n"),
    "one text for an image": (
        "image: registry.example.com/other:v3\n",
        {},
        "wrong-shape",
        "image:\n  repository: registry.example.com/other\n  tag: v3\n",
    ),
    "a field one level too deep": (
        "livenessProbe:\n  httpGet:\n    periodSeconds: 30\n",
        {},
        "unknown-field",
        "livenessProbe:\n  periodSeconds: 30\n",
    ),
    "a null with no default behind it": (
        "podAnnotations:\n  keep: me\n  drop: null\n",
        {},
        "default-not-cleared",
        "podAnnotations:\n  keep: me\n",
    ),
    "a unit with a B": (
        "size: 512MB\n",
        pod("  volumes: [{name: tmp, emptyDir: {sizeLimit: {{ .Values.size }} } }]"),
        "not-an-allowed-value",
        "size: 512Mi\n",
    ),
    "a false that an if leaves out": (
        "token: false\n",
        pod("  {{- if .Values.token }}", "  automountServiceAccountToken: {{ .Values.token }}", "  {{- end }}"),
        "swallowed-zero",
        'token: "false"\n',
    ),
    "a key read as a boolean": (
        "podLabels:\n  on: call\n",
        {},
        "changed-by-typing",
        'podLabels:\n  "on": call\n',
    ),
    "two keys run together": ("imageTag: v2\n", {}, "misplaced-key", "image:\n  tag: v2\n"),
    "a node port on the default type": (
        "node: 30080\n",
        {
            "values.yaml": SAMPLE_VALUES + "type: ClusterIP\n",
            EXTRA: "apiVersion: v1\nkind: Service\nmetadata:\n  name: s\nspec:\n  type: {{ .Values.type }}\n"
            "  ports:\n    - port: 80\n      nodePort: {{ .Values.node }}\n",
        },
        "default-conflict",
        "node: 30080\ntype: NodePort\n",
    ),
    "a comment that cuts a text short": (
        'motto: "we are #1"\n',
        data("  motto: {{ .Values.motto }}"),
        "missing-quote",
        'motto: "\\"we are #1\\""\n',
    ),
}

PATCHED = {
    "a false that merge replaces": ("worker:\n  cache: false\n", MERGING, "lost-in-merge", "mergeOverwrite"),
    "a merge that prefers the chart's map": (
        "more:\n  tier: gold\n",
        data('  {{- merge (dict "tier" "basic") .Values.more | toYaml | nindent 2 }}') | defaults("more: {}"),
        "lost-in-merge",
        "mergeOverwrite",
    ),
    "a documented key that the template misspells": (
        "region: north\n",
        data('  a: "{{ .Values.regoin }}"') | defaults('region: ""'),
        "misspelt-in-template",
        ".Values.region",
    ),
    "an Ingress of a removed version": ("{}\n", {EXTRA: OLD_INGRESS}, "removed-api", "name: web"),
    "a key with a hyphen": ("a-b: c\n", data("  a: {{ .Values.a-b }}"), "template-syntax", '(index .Values "a-b")'),
    "a loop without dashes": (
        "secrets: [{name: a}]\n",
        pod("  imagePullSecrets:", "  {{- range .Values.secrets }}", "  {{- toYaml . | nindent 4 }}", "  {{- end }}"),
        "misplaced-dash",
        "toYaml (list .)",
    ),
    "an apostrophe in squote": ("a: it's\n", data("  a: {{ .Values.a | squote }}"), "missing-quote", "| quote"),
    "a map indented as text": (
        "more:\n  a: b\n",
        data("  {{- .Values.more | nindent 2 }}") | {"values.yaml": SAMPLE_VALUES + "more: {}\n"},
        "missing-to-yaml",
        "| toYaml |",
    ),
    "several lines without quotes": (
        "text: |\n  one\n  two\n",
        data("  a: {{ .Values.text }}"),
        "missing-quote",
        "| quote",
    ),
    "a block scalar without indentation": (
        "text: |\n  one\n  two\n",
        data("  a: |", "    {{ .Values.text }}"),
        "bad-indentation",
        "nindent 4",
    ),
    "a float compared with an integer": (
        "size: 2\n",
        data('  a: "{{ if gt .Values.size 1 }}many{{ end }}"'),
        "wrong-type",
        "(int .Values.size)",
    ),
    "a false that a default overrules": (
        "audit: false\n",
        data("  a: b", "  {{- if .Values.audit | default true }}", "  audit: enabled", "  {{- end }}"),
        "swallowed-zero",
        "ternary true .Values.audit",
    ),
    "a block one level too shallow": (
        "more:\n  a: b\n",
        data("  own: line", "  {{- toYaml .Values.more | nindent 0 }}"),
        "bad-indentation",
        "nindent 2",
    ),
    "the dot passed on from a loop": (
        "zones: [north]\n",
        data(
            '{{- define "name" }}{{ .Release.Name }}{{ end }}',
            "  {{- range .Values.zones }}",
            '  {{ . }}: {{ include "name" . }}',
            "  {{- end }}",
        ),
        "wrong-scope",
        'include "name" $',
    ),
}

SILENT = {
    "a default flag given another value": ("args: [--config=b]\n", FLAGS),
    "both lists of flags": ("args: [--a]\nextraArgs: [--b]\n", FLAGS),
    "a false that a more specific value overrides": ("shared:\n  cache: false\nworker:\n  cache: true\n", MERGING),
    "a list's item switched off": (
        "jobs:\n  - {enabled: false, size: big}\n",
        data("{{- range .Values.jobs }}{{ if .enabled }}", "  a: {{ .size }}", "{{- end }}{{ end }}"),
    ),
    "a section that is disabled": (
        "web:\n  disabled: true\n  size: big\n",
        data("  a: x{{ if not .Values.web.disabled }}{{ .Values.web.size }}{{ end }}"),
    ),
    "an entry that is not picked": (
        "stage: prod\nlevels: {prod: warn, dev: debug}\n",
        data("  a: {{ index .Values.levels .Values.stage }}"),
    ),
    "a choice that needs no branch": (
        "mode: plain\n",
        data('  a: x{{ if eq .Values.mode "cluster" }}y{{ end }}') | defaults('mode: ""'),
    ),
    "two switches for one thing": ("a: true\nb: true\n", data("  a: x{{ if or .Values.a .Values.b }}y{{ end }}")),
    "a switch that only the notes ask": ("help: true\n", {"templates/NOTES.txt": "{{ if .Values.help }}Hi{{ end }}"}),
    "braces for another program": ('podAnnotations:\n  a: "{{ .Name }} {{ .Values.other }}"\n', {}),
    "brackets that the template writes": ("zones: [a, b]\n", data('  a: "[{{ join " " .Values.zones }}]"')),
    "a value equal to the default": ("logLevel: info\nservice:\n  enabled: false\n", {}),
    "a key that only the notes read": ("greeting: hello\n", {"templates/NOTES.txt": "{{ .Values.greeting }}\n"}),
    "a key that only a condition reads": ("mode: fast\n", data('  a: "{{ if eq .Values.mode `fast` }}1{{ end }}"')),
    "a key that only a hash shows": ("salt: pepper\n", data("  a: x{{ .Values.salt | sha256sum }}")),
    "a key that only random output shows": ("pw: hunter2\n", data("  a: {{ htpasswd `me` .Values.pw | quote }}")),
    "a key read through tpl": ('line: "{{ .Values.who }}"\nwho: you\n', data("  a: {{ tpl .Values.line . }}")),
    "a subchart switched off": ("sessions:\n  enabled: false\n  memory: 1g\n", ALIASED),
    "an octal file mode": (
        "mode: 0440\n",
        pod("  volumes: [{name: c, configMap: {name: c, defaultMode: {{ .Values.mode }} } }]"),
    ),
    "yes for a switch": ("service:\n  enabled: yes\n", {}),
    "the text false in a variable": ('extraEnv:\n  - name: DEBUG\n    value: "false"\n', {}),
    "a false that Kubernetes assumes anyway": (
        "host: false\n",
        pod("  {{- if .Values.host }}", "  hostNetwork: {{ .Values.host }}", "  {{- end }}"),
    ),
    "a null that deletes on purpose": ("securityContext:\n  runAsNonRoot: null\n  runAsUser: 0\n", {}),
    "a variable repeated with the user's last": ("extraEnv:\n  - name: LOG_LEVEL\n    value: debug\n", {}),
}


@pytest.mark.parametrize(("values", "chart", "rule", "mended"), MENDED.values(), ids=MENDED)
def test_a_fault_is_named_and_mended(engine, values, chart, rule, mended):
    request = on_sample(values, chart)
    (finding,) = faults(engine.check(request))
    assert finding.rule == rule
    assert any(spot.startswith("values.yaml:") for spot in spots(finding)[:2])
    assert engine.applied(request, finding.fixes[0]).inputs[0].text == mended


@pytest.mark.parametrize(("values", "chart", "rule", "added"), PATCHED.values(), ids=PATCHED)
def test_a_charts_bug_gets_a_patch(engine, values, chart, rule, added):
    (finding,) = faults(engine.check(on_sample(values, chart)))
    assert (finding.rule, finding.culprit, finding.fixes[0].target) == (rule, "chart", "chart")
    assert added in finding.fixes[0].patch


@pytest.mark.parametrize(("values", "chart"), SILENT.values(), ids=SILENT)
def test_correct_input_gets_no_error_or_warning(engine, values, chart):
    assert faults(engine.check(on_sample(values, chart))) == []


def test_a_bug_in_a_subchart_is_patched_in_the_subchart(engine):
    template = CONFIG_MAP + "  {{- toYaml .Values.more | indent 2 }}\n"
    request = on_sample("cache:\n  more:\n    a: b\n", subchart("cache", "more: {}\n", template))
    (finding,) = faults(engine.check(request))
    assert (finding.rule, finding.culprit) == ("bad-indentation", "chart")
    assert spots(finding)[:2] == ["chart/charts/cache/templates/it.yaml:6", "values.yaml:3"]
    assert finding.fixes[0].patch.startswith("diff --git a/charts/cache/templates/it.yaml ")


def test_two_settings_that_exclude_each_other_get_advice_and_no_fix(engine):
    chart = data(
        "  {{- if .Values.existing }}",
        "  from: {{ .Values.existing }}",
        "  {{- else }}",
        "  own: {{ .Values.own }}",
        "  {{- end }}",
    )
    (finding,) = faults(engine.check(on_sample("existing: vault\nown: plain\n", chart)))
    assert (finding.rule, finding.fixes) == ("switched-off", ())
    assert spots(finding)[:2] == ["values.yaml:2", "values.yaml:1"]


def test_a_switch_is_never_moved_to_another_section(engine):
    (finding,) = faults(engine.check(on_sample("metrics:\n  enabled: true\n")))
    assert (finding.rule, finding.fixes) == ("unread-key", ())


def test_a_condition_that_no_value_of_ours_opens_is_named(engine):
    chart = data("{{- if gt (int .Values.replicaCount) 1 }}", "  a: {{ .Values.peers }}", "{{- end }}")
    (finding,) = faults(engine.check(on_sample("peers: many\n", chart)))
    assert "gt (int .Values.replicaCount) 1" in finding.message
    assert spots(finding)[:3] == ["values.yaml:1", "chart/templates/extra.yaml:6", "chart/values.yaml:1"]


def test_a_block_without_its_end_is_blamed_where_it_opens(engine):
    chart = data("{{- if true }}", "  {{- if false }}", "  a: b", "{{- end }}")
    (finding,) = faults(engine.check(on_sample("{}\n", chart)))
    assert spots(finding)[0] == "chart/templates/extra.yaml:7"


def test_a_bug_that_two_templates_share_is_patched_in_both(engine):
    template = CONFIG_MAP + "  {{- toYaml .Values.more | indent 2 }}\n"
    chart = {EXTRA: template, "templates/other.yaml": template.replace("settings", "other")}
    (finding,) = faults(engine.check(on_sample("more:\n  a: b\n", chart)))
    assert finding.fixes[0].patch.count("| nindent 2") == 2


def test_a_bare_key_that_deletes_an_earlier_files_map_is_removed(engine):
    request = on_sample("podLabels:\n  team: web\n")
    request = replace(request, inputs=(*request.inputs, File("prod.yaml", "podLabels:\nlogLevel: warn\n")))
    (finding,) = faults(engine.check(request))
    assert engine.applied(request, finding.fixes[0]).inputs[1].text == "logLevel: warn\n"


def test_one_cause_in_many_objects_is_one_finding(engine):
    account = "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: a\n  labels: {{ toJson .Values.podLabels }}\n"
    (finding,) = faults(engine.check(on_sample("podLabels:\n  public: true\n", {EXTRA: account})))
    assert set(finding.objects) == {"ServiceAccount/a", "Deployment/demo"}


def test_a_fix_names_the_fault_that_was_hidden_behind_it(engine):
    finding, hidden = faults(engine.check(on_sample("extraEnv:\n  A: b\npodLabels:\n  owner: Web team\n")))
    assert (hidden.rule, spots(hidden)[0], hidden.fixes) == ("invalid-value", "values.yaml:4", ())
    assert finding.rule == "wrong-shape"
    assert "Web team" in finding.fixes[0].uncovers[0]


def test_a_refusal_that_no_rule_knows_is_blamed_by_removing_values(engine):
    chart = data(
        "  a: {{ get .Values (print `pat` `tern`) | toString | mustRegexMatch `x` | quote }}",
        "  b: {{ mustRegexMatch (get .Values (print `pat` `tern`)) `x` | quote }}",
    )
    (finding,) = faults(engine.check(on_sample("logLevel: debug\npattern: '(['\nreplicaCount: 2\n", chart)))
    assert spots(finding)[:2] == ["values.yaml:2", "chart/templates/extra.yaml:7"]


def test_a_failure_for_want_of_a_lookup_is_not_the_users_error(engine):
    chart = data("{{- $old := lookup `v1` `Secret` `default` `old` }}", "  a: {{ $old.data.key }}")
    report = engine.check(on_sample("logLevel: debug\n", chart))
    assert (report.status, faults(report)) == ("incomplete", [])
    assert engine.check(on_sample("logLevel: debug\n", chart, deployer="argocd")).verdict == "error"


def test_a_schema_that_is_out_of_reach_is_said_to_be_unchecked(engine):
    report = engine.check(on_sample("logLevel: debug\n", {"values.schema.json": '{"$ref": "file:///other.json"}'}))
    assert (report.status, faults(report)) == ("incomplete", [])
    assert [each.object for each in report.diff] == ["Deployment/demo"]


def test_a_stand_in_causes_no_finding(engine):
    paste = 'set {\n  name  = "image.pullPolicy"\n  value = var.policy\n}\n'
    report = engine.check(on_sample(paste, name="main.tf"))
    assert (report.status, faults(report)) == ("incomplete", [])


def test_the_limit_on_renders_keeps_the_verdict_and_is_named(engine, monkeypatch):
    monkeypatch.setenv("PLAYGROUND_MAX_RENDERS_PER_CHECK", "2")
    report = engine.check(on_sample("podLabels:\n  public: true\n"))
    assert (report.status, report.verdict) == ("incomplete", "error")
    assert "PLAYGROUND_MAX_RENDERS_PER_CHECK" in report.findings[-1].message
