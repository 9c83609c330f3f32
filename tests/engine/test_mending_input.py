"""Faults in the input, beyond each rule's own example, with the text that their fix gives."""

import pytest

from tests.support.engine import CONFIG_MAP, faults, on_sample, spots
from tests.support.overlays import ALIASED, EXTRA, FLAGS, SAMPLE_VALUES, data, defaults, pod, subchart

MENDED = {
    "maps in a list whose items the template wraps itself": (
        "logins:\n  - name: registry\n",
        pod("  imagePullSecrets:", "  {{- range .Values.logins }}", "  - name: {{ . }}", "  {{- end }}")
        | defaults("logins: []"),
        "wrong-shape",
        "logins:\n  - registry\n",
    ),
    "a key under a section that is named like its subchart": (
        "nodeAgent:\n  memory: 1g\n",
        subchart("metrics-node-agent", "memory: 64m\n", CONFIG_MAP + "  memory: {{ .Values.memory }}\n")
        | subchart("cache", "memory: 64m\n", CONFIG_MAP.replace("settings", "b") + "  memory: {{ .Values.memory }}\n")
        | defaults("nodeAgent: {enabled: true}"),
        "misplaced-key",
        "metrics-node-agent:\n  memory: 1g\n",
    ),
    "an entry under the namesake of an open map": (
        "proxy:\n  tcp:\n    redis: 6379\n",
        data("  a: {{ toJson .Values.tcp | quote }}", "  b: {{ .Values.proxy.tcp.mode }}")
        | defaults("tcp: {}", "proxy: {tcp: {mode: fast}}"),
        "misplaced-key",
        "tcp:\n  redis: 6379\n",
    ),
    "a section one level too high that has a namesake further up": (
        "claim:\n  resources:\n    requests: {storage: 1Gi}\n",
        pod(
            "  volumes:",
            "  - name: a",
            "    ephemeral:",
            "      volumeClaimTemplate: {{- toYaml .Values.claim | nindent 8 }}",
        )
        | defaults("claim: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}"),
        "unknown-field",
        "claim:\n  spec:\n    resources:\n      requests: {storage: 1Gi}\n",
    ),
    "a misplaced number beside one that the template adds to": (
        "probe:\n  timeout: 7\nretries: 7\n",
        data('  a: "{{ add1 .Values.probe.timeout }} {{ .Values.probe.retries }}"')
        | defaults("probe: {timeout: 1, retries: 2}"),
        "misplaced-key",
        "probe:\n  timeout: 7\n  retries: 7\n",
    ),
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


@pytest.mark.parametrize(("values", "chart", "rule", "mended"), MENDED.values(), ids=MENDED)
def test_a_fault_is_named_and_mended(engine, values, chart, rule, mended):
    request = on_sample(values, chart)
    (finding,) = faults(engine.check(request))
    assert finding.rule == rule
    assert any(spot.startswith("values.yaml:") for spot in spots(finding)[:2])
    assert engine.applied(request, finding.fixes[0]).inputs[0].text == mended
