"""Faults of the syntaxes that pass values. In each paste, «wrong¦right» marks the fault and its best fix."""

import re
from dataclasses import replace

import pytest

from playground.request import File
from tests.support.engine import CONFIG_MAP, faults, on_sample

MARK = re.compile("«(.*?)¦(.*?)»", re.DOTALL)
CHART = {
    "values.yaml": "text: hi\nport: 80\nlist: []\nmap: {}\nitems: []\nimage: {name: app, tag: v1}\nlimits: {a: b}\n",
    "templates/service.yaml": "",
    "templates/deployment.yaml": """\
apiVersion: v1
kind: Pod
metadata:
  name: app
  annotations: {{- toYaml .Values.map | nindent 4 }}
  labels: {{- toYaml .Values.limits | nindent 4 }}
spec:
  containers:
    - name: app
      image: "{{ .Values.image.name }}:{{ .Values.image.tag }}"
      args: {{- toYaml .Values.list | nindent 8 }}
      env: {{- toYaml .Values.items | nindent 8 }}
      ports: [{containerPort: {{ .Values.port }}}]
""",
    "templates/settings.yaml": CONFIG_MAP + "  text: {{ .Values.text | quote }}\n",
}


def command(flags, **files):
    return {"run.sh": f"helm install demo ./chart {flags}\n", **files}


def terraform(body, before="", **files):
    return {"main.tf": f'{before}\nresource "helm_release" "app" {{\n  name = "demo"\n  {body}\n}}\n', **files}


def entry(name, value, before="", kind="set"):
    return terraform(f'{kind} = [{{ name = "{name}", value = {value} }}]', before)


def template(text, variables, before=""):
    return terraform(f'values = [templatefile("v", {variables})]', before, v=text)


def variable(default):
    return f'variable "x" {{\n  default = {default}\n}}'


def argo(helm):
    return {"app.yaml": f"project: default\nsource:\n  repoURL: https://charts.example.com\n  helm:\n    {helm}\n"}


CASES = {
    "an index without its dot": command("--set 'items[0]«¦.»name=A'"),
    "a leading dot": command("--set «.Values.¦»port=81"),
    "a space in a list": command("--set 'list={a,« ¦»b}'"),
    "a list without braces": command("--set 'list=«¦{»a,b«¦}»'"),
    "a comma escaped twice": command(r"--set 'text=a«\\¦\»,b'"),
    "a dot escaped twice": command(r"--set 'map.x«\\¦\».io/a=b'"),
    "a misspelt second setting": command("--set text=a,«imgae¦image».tag=v2"),
    "a setting for a file": command("«-f¦--set» port=81"),
    "a file for a setting": command("«--set¦--values» v.yaml", **{"v.yaml": "port: 81\n"}),
    "a string that is no JSON": command("""--set-json 'text=«a¦"a"»'"""),
    "one index for two items": command("--set 'items[0].name=A' --set 'items[«0¦1»].name=B'"),
    "an overlay after a flag": command("«--set port=81 ¦»-f prod.yaml", **{"prod.yaml": "port: 82\n"}),
    "a key in brackets": entry(r"map«[\"x.io/a\"]¦.x\\.io/a»", '"b"'),
    "dots that hide a number": entry(r"map.x«¦\\».io/port", '"80"«¦, type = "string"»'),
    "escapes between levels": entry(r"map«\\¦».x\\.io/a", '"b"'),
    "quotes inside the value": entry("map.a", r'«"\"true\""¦"true", type = "string"»'),
    "a joined list": entry("list", '«¦"{${»join(",", var.x)«¦}}"»', variable('["a", "b"]')),
    "a bare version": entry("image.tag", "var.x", variable('«1.10¦"1.10"»')),
    "HCL's null": entry("limits.a", '«null¦"null"»'),
    "an unset variable": entry("port", '«var.x¦coalesce(var.x, "80")»', variable("null")),
    "a brace in an item": entry("list", r'["x{a«¦\\»} b"]', kind="set_list"),
    "an optional item": entry("list", '«¦compact(»["a", var.x ? "b" : ""]«¦)»', variable("false"), "set_list"),
    "an object for the list": terraform('set = «¦[»{ name = "port", value = 81 }«¦]»'),
    "a misspelt argument": terraform('value«¦s» = ["port: 81"]'),
    "a typo in quoted values": terraform('values = ["«prot¦port»: ${var.x}\\n"]', variable("81")),
    "a file encoded again": terraform('values = [«yamlencode(¦»file("v")«)¦»]', v="port: 81\n"),
    "a shallow merge": terraform(
        'values = [yamlencode(merge({ image = { tag = "v2" } }, { image = { name = "b"«¦, tag = "v2"» } }))]'
    ),
    "a typo in a branch": terraform(
        'values = [var.x ? file("a") : file("b")]', variable("true"), a="«prot¦port»: 81\n", b="no: 1\n"
    ),
    "a typo in a loop's file": terraform('values = [for f in ["a"] : file("./${f}")]', a="«prot¦port»: 81\n"),
    "a typo in a decoded file": terraform(
        'values = [yamlencode(merge(yamldecode(file("a")), { text = "a" }))]', a="«prot¦port»: 81\n"
    ),
    "a number from a for": terraform(
        "values = [yamlencode({ items = [for k, v in var.x : {\n name = k\n value = «v¦tostring(v)»\n}] })]",
        variable("{ A = 80 }"),
    ),
    "a boolean in a merge": terraform(
        'values = [yamlencode({ map = merge(var.x, {\n b = «true¦"true"»\n}) })]', variable('{ a = "z" }')
    ),
    "a shell's variable": terraform("values = [<<E\ntext: cd «¦$»${HOME}\nE\n]"),
    "a name that is not passed": template("port: ${«var.¦»x}\n", "{ x = 81 }"),
    "a list put into text": template("list: ${«x¦jsonencode(x)»}\n", '{ x = ["a"] }'),
    "a comment sign in a value": template("text: ${«x¦jsonencode(x)»}\n", '{ x = "a #1" }'),
    "a number in a directive": template(
        'items:\n%{ for k, v in x ~}\n- name: ${k}\n  value: «${v}¦"${v}"»\n%{ endfor ~}\n',
        '{ x = { A = "a", B = 2 } }',
    ),
    "a dotted key without quotes": terraform('values = [yamlencode({ map = { «x.io/a¦"x.io/a"» = "b" } })]'),
    "lines after a key": template("text: ${«x¦jsonencode(x)»}\nport: 81\n", '{ x = "a\\nb\\n" }'),
    "a secret's last comma": entry("text", r'"abc«¦\\»,"', kind="set_sensitive"),
    "a pattern's backslash": command(r"--set 'text=^a«¦\»\.b$'"),
    "a key under a null": command("«--set limits=null ¦»--set limits.c=d«¦ --set limits.a=null»"),
    "a late merge key": {"v.yaml": "limits: &l\n  a: c\nmap:\n  «a: d\n  <<: *l¦<<: *l\n  a: d»\n"},
    "one key in two documents": {"v.yaml": "image:\n  tag: v2\n«---\nimage:\n¦»  name: b\n"},
    "folded values": argo("values: «>¦|»\n      port: 81\n      text: a"),
}  # fmt: skip


def request_for(files, side):
    (name, text), *others = ((name, MARK.sub(side, text)) for name, text in files.items())
    request = on_sample(text, CHART, name)
    return replace(request, inputs=(*request.inputs, *(File(*file) for file in others)))


@pytest.mark.parametrize("name", CASES)
def test_a_fault_is_blamed_on_its_line_and_mended_in_its_own_syntax(engine, name):
    wrong, right = (request_for(CASES[name], side) for side in (r"\1", r"\2"))
    file, text = next((file, text) for file, text in CASES[name].items() if "«" in text)

    (finding,) = faults(engine.check(wrong))

    assert (file, text.partition("«")[0].count("\n") + 1) in [(place.file, place.line) for place in finding.locations]
    assert engine.applied(wrong, finding.fixes[0]).inputs == right.inputs
    assert faults(engine.check(right)) == []


@pytest.mark.parametrize(
    "files",
    [
        command("--set port=81 -f values.yaml", **{"values.yaml": "port: 82\n"}),
        command("""--set 'text=say "hi"' --set 'map.a=x;y=z'"""),
        command("""--set-json 'items=[{"name":"A"}]' --set 'items[0].name=B'"""),
        entry("port", "81.0"),
        terraform('set = concat([{ name = "port", value = 81 }], var.x)', variable('[{ name = "port", value = 82 }]')),
        terraform("values = [yamlencode({ port = 81 }), yamlencode(var.x)]", variable("{ port = 82 }")),
        terraform('values = [yamlencode({ limits = { a = var.x ? null : "b" } })]', variable("true")),
        terraform('values = [yamlencode(merge({ list = ["a"], map = { a = "b" } }, { list = ["b"], map = {} }))]'),
        terraform('values = [file("v")]', v="text: cd ${HOME}\n"),
    ],
)
def test_what_only_looks_like_such_a_fault_is_none(engine, files):
    assert faults(engine.check(request_for(files, ""))) == []


def test_a_list_item_that_a_wrapper_cannot_type_moves_to_values_with_its_list(engine):
    entries = '[{ name = "items[0].name", value = "A" }, { name = "items[0].value", value = "80" }]'
    paste = f'module "app" {{\n  source = "terraform-module/release/helm"\n  set = {entries}\n}}\n'
    request = request_for({"main.tf": paste}, "")

    (finding,) = faults(engine.check(request))

    mended = engine.evaluate(engine.applied(request, finding.fixes[0]))
    assert mended.release.values == {"items": [{"name": "A", "value": "80"}]}
