"""Inputs on which an edit makes the fault go and yet does harm, with what the fix must be instead."""

from dataclasses import replace

import pytest

from playground.common.names import are_opposites
from playground.request import File
from tests.support.engine import faults, on_sample
from tests.support.overlays import EXTRA, TWO_PARTS, data, defaults, pod

SIDECAR = pod(
    "  initContainers:",
    "  - {name: a, image: a, resources: {{ toJson .Values.resources }} }",
    "  {{- if .Values.sidecar.enabled }}",
    "  - {name: b, image: b, resources: {{ toJson .Values.sidecar.resources }} }",
    "  {{- end }}",
) | defaults("resources: {}", "sidecar: {enabled: false, resources: {limits: {memory: 64Mi}}}")
TOLERATIONS = pod(
    "  nodeSelector:",
    "    pool: general",
    "  {{- if .Values.own }}",
    "  tolerations:",
    "    {{- toYaml .Values.own | nindent 4 }}",
    "  {{- else if .Values.tolerations }}",
    "    {{- toYaml .Values.tolerations | nindent 4 }}",
    "  {{- end }}",
) | defaults("tolerations: []")
OBJECTS = {EXTRA: "{{- range .Values.objects }}\n---\n{{ toYaml . }}\n{{- end }}\n"} | defaults("objects: []")

MENDED = {
    "a misspelt field of an item": (
        "extraEnv:\n  - name: A\n    vaule: b\n",
        {},
        "extraEnv:\n  - name: A\n    value: b\n",
    ),
    "a misspelt resource": (
        "resources:\n  limits:\n    memroy: 1Gi\n",
        SIDECAR,
        "resources:\n  limits:\n    memory: 1Gi\n",
    ),
    "a resource beside its list": (
        "resources:\n  limits:\n    memory: 1Gi\n  cpu: 1\n  requests:\n    memory: 1Gi\n",
        SIDECAR,
        "resources:\n  limits:\n    memory: 1Gi\n    cpu: 1\n  requests:\n    memory: 1Gi\n",
    ),
    "requests inside limits": (
        "resources:\n  limits:\n    cpu: 2\n    requests:\n      cpu: 1\n",
        SIDECAR,
        "resources:\n  limits:\n    cpu: 2\n  requests:\n    cpu: 1\n",
    ),
    "a field beside the block that is passed on": (
        "securityContext:\n  runAsUser: 7\nreadOnlyRootFilesystem: true\n",
        {},
        "securityContext:\n  runAsUser: 7\n  readOnlyRootFilesystem: true\n",
    ),
    "an object's name beside its metadata": (
        "objects:\n  - apiVersion: v1\n    kind: Secret\n    metadata:\n    name: login\n",
        OBJECTS,
        "objects:\n  - apiVersion: v1\n    kind: Secret\n    metadata:\n      name: login\n",
    ),
    "a misspelt section with a dead key of its own": (
        "imgae:\n  tag: v2\n  flavour: slim\n",
        {},
        "image:\n  tag: v2\n  flavour: slim\n",
    ),
    "a comment above a key that moves": (
        "# vim: ft=yaml\n# pinned\ntag: v2 # see the ticket\nimage:\n  pullPolicy: Always\n",
        {},
        "# vim: ft=yaml\nimage:\n  pullPolicy: Always\n  # pinned\n  tag: v2 # see the ticket\n",
    ),
    "variables with the same stand-in": (
        "extraEnv:\n  # first\n  A: ${A_PORT} # one\n  B: ${B_PORT}\n",
        {},
        'extraEnv:\n  # first\n  - name: A\n    value: "${A_PORT}" # one\n  - name: B\n    value: "${B_PORT}"\n',
    ),
    "a map of flags whose keys the template would lose": (
        "args:\n  verbose: true\n",
        pod(
            "  initContainers:",
            "  - name: a",
            "    image: a",
            "    args:",
            "    {{- range .Values.args }}",
            "    - {{ . }}",
            "    {{- end }}",
        )
        | defaults("args: []"),
        "args:\n  - --verbose=true\n",
    ),
    "a key that slid out of its section": (
        "livenessProbe:\nhttpGet:\n  port: 81\n",
        {},
        "livenessProbe:\n  httpGet:\n    port: 81\n",
    ),
    "a map of flags whose keys are lost without a word": (
        "args:\n  level: debug\n",
        data("  a: run{{ range .Values.args }} {{ . }}{{ end }}") | defaults("args: []"),
        "args:\n  - --level=debug\n",
    ),
    "a key that slid out of a section which the template asks": (
        "global:\nstage: prod\n",
        data("  a: x{{ if .Values.global.zone }}y{{ end }}", "  b: {{ tpl .Values.line . }}")
        | defaults("line: '{{ toJson .Values.global | quote }}'", "global: {zone: ''}"),
        "global:\n  stage: prod\n",
    ),
    "a key that slid out of a section which only your own template reads": (
        "global:\nstage: prod\nline: '{{ .Values.global.stage }}'\n",
        data("  a: x{{ tpl .Values.line . }}") | defaults("line: ''", "global: {zone: ''}"),
        "global:\n  stage: prod\nline: '{{ .Values.global.stage }}'\n",
    ),
    "an item whose only key is misspelt is no half of the one above": (
        "options:\n  - name: ndots\n    value: '2'\n  - names: edns0\n",
        pod("  dnsConfig:", "    options: {{- toYaml .Values.options | nindent 4 }}") | defaults("options: []"),
        "options:\n  - name: ndots\n    value: '2'\n  - name: edns0\n",
    ),
    "a variable that slid out of its map, in a section with a namesake": (
        "sidecar:\n  sources:\n    env:\n      VAR1: a\n    VAR2: b\n",
        data("  a: {{ list .Values.sources .Values.sidecar.sources.env | toJson | quote }}")
        | defaults("sources: {}", "sidecar: {sources: {env: {}}}"),
        "sidecar:\n  sources:\n    env:\n      VAR1: a\n      VAR2: b\n",
    ),
    "a section that slid out of an entry of your own": (
        "env:\n  POD:\n  fieldRef:\n    fieldPath: metadata.name\n",
        pod(
            "  initContainers:",
            "  - name: a",
            "    image: a",
            "    env:",
            "    {{- range $name, $source := .Values.env }}",
            "    - name: {{ $name }}",
            "      valueFrom: {{- toYaml $source | nindent 8 }}",
            "    {{- end }}",
        )
        | defaults("env: {}"),
        "env:\n  POD:\n    fieldRef:\n      fieldPath: metadata.name\n",
    ),
    "a switch among the labels of its section": (
        "job:\n  labels:\n    tier: gold\n    enabled: true\n",
        data("  {{- if .Values.job.enabled }}", "  {{- toYaml .Values.job.labels | nindent 2 }}", "  {{- end }}")
        | defaults("job: {enabled: false, labels: {}}"),
        "job:\n  labels:\n    tier: gold\n  enabled: true\n",
    ),
    "a key just below one of two sections that read it": (
        "web:\n  zone: north\nworkers: 3\n",
        TWO_PARTS,
        "web:\n  zone: north\n  workers: 3\n",
    ),
    "a safer setting, misspelt": (
        "securityContext:\n  runAsNonRot: true\n",
        {},
        "securityContext:\n  runAsNonRoot: true\n",
    ),
}
LEFT_ALONE = {
    "a component that the chart has dropped, beside a passed-on block of a like name": (
        "bloomPacker:\n  replicas: 0\n",
        data("  a: {{ toJson .Values.store.packer | quote }}")
        | defaults("store: {packer: {}}", *(f"{name}: {{replicas: 1}}" for name in ("reader", "writer", "cache"))),
    ),
    "a negated key": ("securityContext:\n  runAsRoot: false\n", {}),
    "a misspelt key that would weaken a default": ("securityContext:\n  runAsNonRot: false\n", {}),
    "a misspelt key that would grant a privilege": ("securityContext:\n  priviledged: true\n", {}),
    "an empty map over safe defaults": ("securityContext: {}\n", {}),
    "a bad value whose namesake is switched off": ("resources:\n  limits:\n    memory: lots\n", SIDECAR),
    "a setting that only another mode reads": (
        "size: 1Gi\n",
        pod(
            "  volumes:",
            "  - name: data",
            "    {{- if .Values.inMemory }}",
            "    emptyDir: {medium: Memory, sizeLimit: {{ .Values.size }} }",
            "    {{- else }}",
            "    persistentVolumeClaim: {claimName: data}",
            "    {{- end }}",
        )
        | defaults("inMemory: false", "size: 2Gi"),
    ),
    "a volume that only fits another key without its name": (
        "extraVolumes:\n  - name: more\n    existingClaim: data\nmounts: [more]\n",
        pod(
            "  volumes:",
            "  {{- range .Values.mounts }}",
            "  - {name: {{ . }}, emptyDir: {}}",
            "  {{- end }}",
            "  {{- with .Values.extraPodVolumes }}{{ toYaml . | nindent 2 }}{{ end }}",
        )
        | defaults("mounts: []", "extraPodVolumes: []"),
    ),
    "an empty section above a key that fits both in it and beside it": (
        "server:\n  probe:\n  enabled: true\n",
        data("  a: x{{ if .Values.server.enabled }}y{{ end }}{{ if .Values.server.probe.enabled }}z{{ end }}")
        | defaults("server: {enabled: true, probe: {enabled: false}}"),
    ),
    "a map among annotations": ("podAnnotations:\n  store:\n    bucket: logs\n", {}),
    "a merge conflict": ("logLevel: a\n<<<<<<< ours\n  replicaCount: 2\n=======\n>>>>>>> theirs\n", {}),
    "a Jinja template": ("image:\n{% if pinned %}\n  tag: v2\n{% endif %}\n", {}),
    "a Go template": ("image:\n  tag: {{ .Values.tag | quote }}\n", {}),
    "an alias of a list inside a list": ("x: &x [{name: A}]\nextraEnv:\n  - *x\n", {}),
}
STAND_INS = {
    "a quantity": ("resources:\n  limits:\n    memory: ${LIMIT}\n", SIDECAR),
    "a number": ("replicaCount: ${N}\n", {}),
    "a text that is named like a number": ("extraEnv:\n  - name: A\n    value: ${PORT}\n", {}),
    "one of a few words": ("image:\n  pullPolicy: ${POLICY}\n", {}),
    "an absolute path": (
        "path: ${ROOT}/a\n",
        pod("  volumes: [{name: a, nfs: {server: a, path: {{ quote .Values.path }} } }]"),
    ),
    "what the chart's schema allows": (
        "logLevel: ${LEVEL}\n",
        {"values.schema.json": '{"properties": {"logLevel": {"enum": ["info", "debug"]}}}'},
    ),
}


@pytest.mark.parametrize("name", MENDED)
def test_the_best_fix_is_the_nearest_reading(engine, name):
    text, chart, mended = MENDED[name]
    request = on_sample(text, chart)

    finding = faults(engine.check(request))[0]

    assert not finding.ambiguous
    assert engine.applied(request, finding.fixes[0]).inputs[0].text == mended


@pytest.mark.parametrize("name", LEFT_ALONE)
def test_a_fault_whose_every_fix_could_do_harm_gets_none(engine, name):
    found = faults(engine.check(on_sample(*LEFT_ALONE[name])))

    assert found and [fix.title for finding in found for fix in finding.fixes] == []


def test_a_section_that_slid_into_a_map_of_free_names_is_not_made_an_entry(engine):
    service = (
        "{{- range $name, $it := .Values.ports }}\n---\napiVersion: v1\nkind: Service\nmetadata: {name: {{ $name }} }\n"
        "spec:\n  ports:\n  - port: {{ ($it.service).port | default $it.containerPort }}\n{{- end }}\n"
    )
    text = "ports:\n  syslog:\n    containerPort: 1514\n  service:\n    port: 1234\n"

    found = faults(engine.check(on_sample(text, {EXTRA: service} | defaults("ports: {}"))))

    assert found and not [fix for each in found for fix in each.fixes if "`ports.service.port`" in fix.title]


def test_a_switch_of_another_section_is_not_renamed_to_a_shorter_one(engine):
    chart = data("  a: {{ .Values.policy.ingress }}-{{ .Values.renderer.policy.limitIngress }}")
    chart |= defaults("policy: {ingress: false}", "renderer: {policy: {limitIngress: false}}")

    (finding,) = faults(engine.check(on_sample("policy:\n  limitIngress: true\n", chart)))

    assert (finding.rule, finding.fixes) == ("unread-key", ())


def test_correct_values_are_not_bent_to_suit_a_broken_template(engine):
    (finding,) = faults(engine.check(on_sample("tolerations:\n  - key: batch\n    operator: Exists\n", TOLERATIONS)))

    assert [(fix.target, fix.title) for fix in finding.fixes] == [
        ("chart", "Patch the chart: add the line `tolerations:`")
    ]


@pytest.mark.parametrize("name", STAND_INS)
def test_a_stand_in_is_fitted_to_its_field_and_hides_no_other_fault(engine, name):
    text, chart = STAND_INS[name]
    assert engine.check(on_sample(text, chart)).verdict == "clean"

    (finding,) = faults(engine.check(on_sample(f"livenessProbe:\n  periodSeconds: -1\n{text}", chart)))

    assert (finding.severity, finding.locations[0].line) == ("error", 2)


def test_a_stand_in_that_nothing_fits_is_not_blamed(engine):
    chart = {"values.schema.json": '{"properties": {"region": {"type": "string", "pattern": "^zz-[0-9]{9}$"}}}'}

    report = engine.check(on_sample("region: ${REGION}\n", chart))

    assert (report.verdict, [finding.rule for finding in report.findings]) == ("unchecked", ["not-checked"])


@pytest.mark.parametrize(
    "pair",
    ["runAsRoot runAsNonRoot", "insecure secure", "disallowX allowX", "enabled disabled", "minReplicas maxReplicas",
     "podAffinity podAntiAffinity", "ingressRules egressRules", "verify skipVerify", "includeNames excludeNames"],
)  # fmt: skip
def test_a_name_and_its_negation_are_opposites(pair):
    assert are_opposites(*pair.split()) and are_opposites(*reversed(pair.split()))


@pytest.mark.parametrize(
    "pair", ["runAsNnRoot runAsNonRoot", "runasnonroot runAsNonRoot", "disable disabled", "igress ingress"]
)
def test_a_slip_of_the_finger_is_no_negation(pair):
    assert not are_opposites(*pair.split())


@pytest.mark.parametrize("entry", ["hosts: a", "post: a", "server2: a", "HOST: a", "timeout: 1\n  timeouts: 2"])
def test_another_word_in_a_block_that_is_passed_on_is_no_slip(engine, entry):
    chart = data("  a: {{ toJson .Values.config | quote }}") | defaults(
        "config: {}", "  # host: a", "  # server1: a", "  # timeout: 1"
    )

    assert engine.check(on_sample(f"config:\n  {entry}\n", chart)).verdict == "clean"


def test_a_shared_entry_that_one_object_repeats_stays_on_the_others(engine):
    account = (
        "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: %s\n  annotations:\n%s"
        "    {{- range $name, $text := merge (deepCopy .Values.%s.annotations) .Values.annotations }}\n"
        "    {{ $name }}: {{ $text }}\n    {{- end }}\n"
    )
    chart = defaults("annotations: {}", "web: {annotations: {}, size: small}", "api: {annotations: {}}") | {
        "templates/web.yaml": account % ("web", "    size: {{ .Values.web.size }}\n", "web"),
        "templates/api.yaml": account % ("api", "", "api"),
    }
    request = on_sample("annotations:\n  size: large\n", chart, deployer="flux")

    (finding,) = faults(engine.check(request))

    values = engine.evaluate(engine.applied(request, finding.fixes[0])).release.values
    assert values == {"web": {"size": "large"}, "api": {"annotations": {"size": "large"}}}


def test_a_respelt_key_of_a_later_file_overrides_the_earlier_one(engine):
    request = on_sample("replicaCount: 2\n")
    request = replace(request, inputs=(*request.inputs, File("prod.yaml", "replicaCont: 5\n")))
    (finding,) = faults(engine.check(request))

    texts = [file.text for file in engine.applied(request, finding.fixes[0]).inputs]
    assert texts == ["replicaCount: 2\n", "replicaCount: 5\n"]


@pytest.mark.parametrize(("further", "titles"), [("", 1), ("service:\n  team: harbour\n", 0)])
def test_an_object_with_all_its_entries_off_is_left_out_unless_it_holds_a_value(engine, further, titles):
    template = """\
{{- if .Values.service.wanted }}
apiVersion: v1
kind: Service
metadata: {name: inlets, labels: {team: {{ .Values.service.team }} }}
spec:
  ports:
    {{- range $name, $inlet := .Values.inlets }}
    {{- if $inlet.enabled }}
    - {name: {{ $name }}, port: 80}
    {{- end }}
    {{- end }}
{{- end }}
"""
    values = "service: {wanted: true, team: none}\ninlets: {web: {enabled: true}}\n"
    chart = {"templates/service.yaml": template, "templates/deployment.yaml": "", "values.yaml": values}
    (finding,) = faults(engine.check(on_sample(f"inlets:\n  web:\n    enabled: false\n{further}", chart)))

    assert [fix.title for fix in finding.fixes] == ["Leave Service/inlets out too, with `service.wanted`"][:titles]


BARE_POD = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: app\n%sspec:\n  containers:\n  - {name: app, image: app}\n%s"


@pytest.mark.parametrize(
    ("text", "chart_values", "in_metadata", "in_spec"),
    [
        (
            "rules:\n  labels: {example.com/tier: gold}\n",
            {"rules": {"labels": {}, "extraLabels": {}}},
            "  labels:\n    a: b\n{{- with .Values.rules.labels }}{{ toYaml . | nindent 2 }}{{ end }}\n"
            "  annotations: {{ toJson .Values.rules.extraLabels }}\n",
            "",
        ),
        ("env:\n- {name: DRY_RUN, value: full}\n", {"env": []}, "", "{{ toYaml .Values.env | indent 2 }}\n"),
        (
            "account:\n  labels:\n    automountServiceAccountToken: true\n",
            {"account": {"labels": {}, "automountServiceAccountToken": False}},
            "  labels: {{ toJson .Values.account.labels }}\n",
            "  automountServiceAccountToken: {{ .Values.account.automountServiceAccountToken }}\n",
        ),
    ],
    ids=["labels beside their field", "a variable among containers", "a setting among labels"],
)
def test_a_right_value_in_the_wrong_place_is_not_made_to_fit_there(
    faults_with, text, chart_values, in_metadata, in_spec
):
    found = faults_with(text, chart_values, "", pod=BARE_POD % (in_metadata, in_spec))

    assert found and not any(fix.target == "input" for finding in found for fix in finding.fixes)


def test_a_false_that_leaves_out_an_annotation_is_no_fault(faults_with):
    marker = "  annotations:\n  {{- if .Values.scrape }}\n    scrape: '{{ .Values.scrape }}'\n  {{- end }}\n"

    assert faults_with("scrape: false\n", {"scrape": True}, "", pod=BARE_POD % (marker, "")) == []
