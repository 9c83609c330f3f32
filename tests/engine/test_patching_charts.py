"""Bugs in templates, with the line that their patch adds."""

import pytest

from tests.support.engine import faults, on_sample
from tests.support.overlays import EXTRA, MERGING, OLD_INGRESS, SAMPLE_VALUES, data, defaults, pod

PATCHED = {
    "a text of two parts, with more lines after it": (
        "host: '*.example.com'\nport: 80\n",
        data("  a: {{ .Values.host }}:{{ .Values.port }}", "  b: c"),
        "missing-quote",
        '+  a: "{{ .Values.host }}:{{ .Values.port }}"\n',
    ),
    "JSON where a text is needed": (
        "settings: {size: 1}\n",
        data("  settings.json: {{ toJson .Values.settings }}"),
        "missing-quote",
        "toJson .Values.settings | quote",
    ),
    "a cut name that ends in a hyphen": (
        f"fullname: {'a' * 62}-b\n",
        {EXTRA: "apiVersion: v1\nmetadata:\n  name: {{ .Values.fullname | trunc 63 }}\nkind: ServiceAccount\n"},
        "unfit-name",
        'trunc 63 | trimSuffix "-"',
    ),
    "a map without toYaml that has a namesake elsewhere": (
        "job:\n  resources: {limits: {memory: 1Gi}}\n",
        pod("  initContainers:", "  - name: a", "    image: a", "    resources: {{ .Values.job.resources }}")
        | defaults("job: {resources: {}}"),
        "missing-to-yaml",
        "toJson",
    ),
    "a list that is joined to the item above it": (
        "more: [--quiet, --fast]\n",
        pod(
            "  initContainers:",
            "  - name: a",
            "    image: a",
            "    args:",
            "    - --port=1",
            "    {{- toYaml .Values.more | indent 4 }}",
        ),
        "bad-indentation",
        "+    {{- toYaml .Values.more | nindent 4 }}",
    ),
    "a map that is joined to a comment": (
        "more: {size: big}\n",
        data("  a: b", "  # further settings", "  {{- toYaml .Values.more | indent 2 }}"),
        "bad-indentation",
        "+  {{- toYaml .Values.more | nindent 2 }}",
    ),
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


@pytest.mark.parametrize(("values", "chart", "rule", "added"), PATCHED.values(), ids=PATCHED)
def test_a_charts_bug_gets_a_patch(engine, values, chart, rule, added):
    (finding,) = faults(engine.check(on_sample(values, chart)))
    assert (finding.rule, finding.culprit, finding.fixes[0].target) == (rule, "chart", "chart")
    assert added in finding.fixes[0].patch


BUDGET = """\
apiVersion: policy/{{ if semverCompare ">=1.21" .Capabilities.KubeVersion.Version }}v1{{ else }}v1beta1{{ end }}
kind: PodDisruptionBudget
metadata: {name: app}
spec: {maxUnavailable: 1}
"""


@pytest.mark.parametrize("deployer", ["helm3", "helm4", "flux"])
def test_a_comparison_that_fails_on_a_vendors_version_is_patched(engine, deployer):
    request = on_sample("", {EXTRA: BUDGET}, kube_version="v1.34.1-gke.100", deployer=deployer)
    (finding,) = faults(engine.check(request))
    assert finding.rule == "vendor-suffix"
    assert 'semverCompare ">=1.21-0"' in finding.fixes[0].patch


@pytest.mark.parametrize(("deployer", "version"), [("argocd", "v1.34.1-gke.100"), ("helm3", "v1.34.1+k3s1")])
def test_a_suffix_that_is_no_prerelease_to_the_chart_changes_nothing(engine, deployer, version):
    assert faults(engine.check(on_sample("", {EXTRA: BUDGET}, kube_version=version, deployer=deployer))) == []
