from tests.web.samples import CHART, check_of

HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: other\ndata:\n  text: "
ENDLESS = "{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}"
GREEDY = '{{ $text := "x" }}{{ range until 40 }}{{ $text = print $text $text }}{{ end }}'
TALKATIVE = '{{ repeat 40000000 "x" }}'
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
