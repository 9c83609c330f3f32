"""Half-made edits of templates, as charts' histories mend them, with what the patch must hold."""

import pytest

from tests.support.engine import faults, on_sample
from tests.support.overlays import EXTRA, data, defaults, pod

HELPERS = "templates/_helpers.tpl"
INIT = ("  initContainers:", "  - name: a", "    image: a")


def helper(body, name="sample.it"):
    return {HELPERS: f'{{{{- define "{name}" -}}}}\n{body}\n{{{{- end }}}}\n'}


PATCHED = {
    "an include without its argument": (
        "{}\n",
        data('  a: {{ include "sample.it" }}') | helper("b"),
        "bad-call",
        '"sample.it" .',
    ),
    "a comparison without eq": (
        "{}\n",
        data('  a: x{{ if .Values.logLevel "info" }}y{{ end }}'),
        "bad-call",
        "if eq .Values.logLevel",
    ),
    "a call without parentheses": (
        "{}\n",
        data('  a: {{ default include "sample.it" . }}') | helper("b"),
        "bad-call",
        '(include "sample.it" .)',
    ),
    "a named template as a condition": (
        "{}\n",
        data('  a: {{ ternary "b" "c" (include "sample.it" .) }}') | helper("true"),
        "bad-call",
        '(eq (toString (include "sample.it" .)) "true")',
    ),
    "a text as a condition": (
        "{}\n",
        data('  a: {{ ternary .Values.logLevel "c" .Values.logLevel }}'),
        "bad-call",
        "(not (empty .Values.logLevel))",
    ),
    "a dot where a dict is due": (
        "{}\n",
        data('  a: {{ include "sample.it" . }}') | helper("{{ .context.Release.Name }}"),
        "bad-call",
        '"sample.it" (dict "context" .)',
    ),
    "the wrong dot in several actions of a loop": (
        "zones: [a]\n",
        data(
            "  {{- range .Values.zones }}", "  {{ . }}: {{ .Release.Name }}", "  b: {{ .Chart.Name }}", "  {{- end }}"
        ),
        "wrong-scope",
        "+  {{ . }}: {{ $.Release.Name }}\n+  b: {{ $.Chart.Name }}\n",
    ),
    "a misspelt built-in object": (
        "{}\n",
        data("  a: {{ .values.logLevel }}"),
        "misspelt-in-template",
        ".Values.logLevel",
    ),
    "a misspelt section": (
        "{}\n",
        data("  a: x{{ if .Values.serivce.enabled }}y{{ end }}"),
        "misspelt-in-template",
        "if .Values.service.enabled",
    ),
    "a value that one of two actions misspells": (
        "region: north\n",
        data('  a: "{{ .Values.region }}"', '  b: "{{ .Values.regoin }}"') | defaults('region: ""'),
        "misspelt-in-template",
        '+  b: "{{ .Values.region }}"',
    ),
    "a key of the section that the template was copied from": (
        "api: {size: large}\n",
        data("  a: {{ .Values.api.zone }}{{ .Values.api.tier }}{{ .Values.web.size }}")
        | defaults("api: {zone: a, tier: b, size: s}", "web: {size: s}"),
        "misspelt-in-template",
        "{{ .Values.api.size }}",
    ),
    "a block that tests one value and prints another": (
        "clientId: abc\n",
        data("  {{- if .Values.clientId }}", "  a: {{ .Values.oldClientId | quote }}", "  {{- end }}")
        | defaults('clientId: ""', 'oldClientId: ""'),
        "unprinted-value",
        "+  a: {{ .Values.clientId | quote }}",
    ),
    "a block that prints one value and tests another": (
        "notes: {a: b}\n",
        data("  x: z", "  {{- if .Values.podLabels }}", "  {{- toYaml .Values.notes | nindent 2 }}", "  {{- end }}")
        | defaults("notes: {}"),
        "switched-off",
        "if .Values.notes",
    ),
    "an offered key that no template reads": (
        "job: {priorityClassName: high}\n",
        pod("  hostname: {{ .Values.job.host }}") | defaults('job: {host: a, priorityClassName: ""}'),
        "unread-key",
        "+  {{- with $.Values.job.priorityClassName }}\n+  priorityClassName: {{ toJson . }}\n",
    ),
    "a pod's field in a container": (
        "pool: a\n",
        pod(*INIT, "    nodeSelector:", "      pool: {{ .Values.pool }}"),
        "misplaced-field",
        "+  nodeSelector:\n+    pool: {{ .Values.pool }}\n",
    ),
    "a list without the key that opens it": (
        "value: a\n",
        pod(
            "  affinity:",
            "    nodeAffinity:",
            "      requiredDuringSchedulingIgnoredDuringExecution:",
            "        - matchExpressions: [{key: {{ .Values.value }}, operator: Exists}]",
        ),
        "misplaced-field",
        "+        nodeSelectorTerms:\n",
    ),
    "a second key for the items of one list": (
        "volume: b\n",
        pod(
            "  volumes:",
            "  - {name: a, emptyDir: {}}",
            "  extraVolumes:",
            "  - {name: {{ .Values.volume }}, emptyDir: {}}",
        ),
        "misplaced-field",
        "-  extraVolumes:\n",
    ),
    "a colon after an end": (
        "{}\n",
        data("  {{- if true }}", "  a: b", "  {{- end }}:", "  c: d"),
        "stray-text",
        "+  {{- end }}\n",
    ),
    "a letter at the margin": ("{}\n", pod("s  os:", "    name: linux", "  hostname: a"), "stray-text", "+  os:\n"),
    "a loop whose items are deeper than the rest of their list": (
        "args: [a]\n",
        pod(
            *INIT,
            "    args:",
            "    {{- range .Values.args }}",
            '        - "{{ . }}"',
            "    {{- end }}",
            "    - b",
            "    - c",
        ),
        "bad-indentation",
        '+    - "{{ . }}"\n',
    ),
    "a variable without braces": (
        "hosts: [a]\n",
        pod("  {{- range $host := .Values.hosts }}", "  hostname: $host", "  {{- end }}"),
        "stray-text",
        "+  hostname: {{ $host }}",
    ),
    "a map beside its own key": (
        "limits: {a: b}\n",
        data("  it: |", "    limits:", "    {{- toYaml .Values.limits | nindent 4 }}"),
        "bad-indentation",
        "nindent 6",
    ),
    "an item far below the start of its list": (
        "sidecars: [{name: b, image: b}]\n",
        pod(
            *INIT,
            "    securityContext:",
            "      capabilities:",
            "        drop: [ALL]",
            "      {{- toYaml .Values.sidecars | nindent 4 }}",
        ),
        "bad-indentation",
        "nindent 2",
    ),
    "a line of the template's own that is too deep": (
        "{}\n",
        data("  a: 'b'", "    c: d"),
        "bad-indentation",
        "+  c: d\n",
    ),
    "an optional field that is printed empty": (
        "{}\n",
        pod("  runtimeClassName: {{ .Values.runtime | quote }}") | defaults('runtime: ""'),
        "nil-printed",
        "{{- if .Values.runtime }}",
    ),
    "one block twice, with another between": (
        "pool: a\n",
        pod("  nodeSelector:", "    os: linux", "  hostname: a", "  nodeSelector:", "    pool: {{ .Values.pool }}"),
        "repeated-block",
        "+    pool: {{ .Values.pool }}\n",
    ),
    "an unquoted field in a named template whose text is piped": (
        "serial: '12'\n",
        {EXTRA: data()[EXTRA] + '  {{- include "sample.it" . | fromYaml | toYaml | nindent 2 }}\n'}
        | helper("serial: {{ .Values.serial }}"),
        "missing-quote",
        ".Values.serial | quote",
    ),
}


@pytest.mark.parametrize(("values", "chart", "rule", "added"), PATCHED.values(), ids=PATCHED)
def test_a_slip_in_a_template_gets_its_patch(engine, values, chart, rule, added):
    (finding,) = faults(engine.check(on_sample(values, chart)))
    assert (finding.rule, finding.fixes[0].target) == (rule, "chart")
    assert added in finding.fixes[0].patch


def test_an_entry_that_the_template_repeats_is_removed(engine):
    (finding,) = faults(engine.check(on_sample("{}\n", data("  a: b", "  c: d", "  a: b"), deployer="flux")))
    assert finding.fixes[0].title == "Patch the chart: remove the repeated entry"


SILENT = {
    "a list in Go's notation, for a script to take apart": (
        "zones: [a, b]\n",
        data("  a: |", "    for zone in $(echo {{ .Values.zones }} | tr -d '[]'); do :; done"),
    ),
    "a global that a component is not said to fall back to": (
        "global: {zone: north}\n",
        data("  a: {{ .Values.global.zone }}")
        | defaults('global: {zone: ""}', 'cache: {zone: ""}')
        | {"templates/NOTES.txt": "{{ with .Values.cache.zone }}{{ . }}{{ end }}"},
    ),
    "a text that only switches a block on": (
        "mode: fast\n",
        data("  a: x{{ if .Values.mode }}{{ .Values.logLevel }}{{ end }}"),
    ),
}


@pytest.mark.parametrize(("values", "chart"), SILENT.values(), ids=SILENT)
def test_a_template_that_only_resembles_these_is_clean(engine, values, chart):
    assert faults(engine.check(on_sample(values, chart))) == []
