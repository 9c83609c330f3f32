"""Correct input that comes close to a fault."""

import pytest

from tests.support.engine import faults, on_sample
from tests.support.overlays import ALIASED, FLAGS, MERGING, SAMPLE_VALUES, data, defaults, pod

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
    "a copy of a default that the template would swallow": (
        "retries: 0\n",
        data('  a: "{{ .Values.retries | default 3 }}"') | defaults("retries: 0"),
    ),
    "the chart's whole values.yaml": (SAMPLE_VALUES, {}),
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
    "a zero that is printed, beside a hash of all values": (
        "least: 0\n",
        data(
            '{{- if kindIs "float64" .Values.least }}',
            "  least: {{ .Values.least | quote }}",
            "{{- end }}",
            "  hash: {{ toJson .Values | sha256sum }}",
        ),
    ),
    "a key that is another form of a documented one": (
        "rules:\n  namespaced: true\n",
        data("  rules: {{ toJson .Values.rules | quote }}") | defaults("rules: {}\n  # namespace: shop"),
    ),
    "a null that deletes on purpose": ("securityContext:\n  runAsNonRoot: null\n  runAsUser: 0\n", {}),
    "a variable repeated with the user's last": ("extraEnv:\n  - name: LOG_LEVEL\n    value: debug\n", {}),
}


@pytest.mark.parametrize(("values", "chart"), SILENT.values(), ids=SILENT)
def test_correct_input_gets_no_error_or_warning(engine, values, chart):
    assert faults(engine.check(on_sample(values, chart))) == []
