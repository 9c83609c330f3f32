from tests.web.samples import CHART, check_of

HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: other\ndata:\n  text: "
ENDLESS = "{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}"
GREEDY = '{{ $text := "x" }}{{ range until 40 }}{{ $text = print $text $text }}{{ end }}'
SELF_INCLUDING = '{{ define "again" }}{{ include "again" . }}{{ end }}{{ include "again" . }}'


def with_files(files, values="", **options):
    chart_files = [{"name": f"chart/{name}", "text": text} for name, text in (CHART | files).items()]
    return check_of(values, **options) | {"chart_files": chart_files}


def with_template(actions, values="", **options):
    return with_files({"templates/other.yaml": f"{HEAD}{actions}\n"}, values, **options)


def with_expression(expression):
    text = f'resource "helm_release" "note" {{\n  set = [{{ name = "text", value = {expression} }}]\n}}\n'
    return check_of() | {"inputs": [{"name": "main.tf", "text": text}]}


def said(report):
    return " ".join(f"{finding['message']} {finding['tool_message']}" for finding in report["findings"])


# The release's name makes each a new text, so that no remembered verdict answers for it.
POD = """\
apiVersion: v1
kind: Pod
metadata: {name: app, labels: {release: {{ .Release.Name }} }}
spec:
  containers: [{name: app, image: app}]
"""
WIDGET = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: app, labels: {release: {{ .Release.Name }} }}\n"
WIDGET_CRD = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, required: [spec]}}}
"""
CLUSTER_RULES = """\
apiVersion: v1
kind: ResourceQuota
metadata: {name: none, annotations: {text: {{ .Values.text }} }}
spec: {hard: {pods: "0"}}
---
apiVersion: v1
kind: Pod
metadata: {name: app, annotations: {text: {{ .Values.text }} }}
spec:
  containers: [{name: app, image: other}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: refuse, annotations: {text: {{ .Values.text }} }}
webhooks:
  - name: refuse.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig: {service: {name: absent, namespace: default}}
    rules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*"]}]
"""
