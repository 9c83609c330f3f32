import pytest

from playground.charts.reference import ChartReference
from playground.inputs.release import Put, Remove, Rename
from playground.tools import sandbox
from tests.support.pastes import edited, lines, moved, read, repaired


def resource(body, before=""):
    return f'{before}resource "helm_release" "x" {{\n  chart = "x"\n{body}\n}}\n'


def block(name, value, kind="set", more=""):
    return f'  {kind} {{\n    name  = "{name}"\n    value = {value}\n{more}  }}'


def module(body, source="terraform-module/release/helm"):
    return f'module "x" {{\n  source  = "{source}"\n  version = "2.7.0"\n{body}\n}}\n'


STRING = '    type  = "string"\n'
SECRET = 'variable "secret" {\n  sensitive = true\n  default   = "a\\\\b,c"\n}\n'
DYNAMIC = """\
  dynamic "set" {
    for_each = { "on" = "true", size = "1,5" }
    content {
      name  = "s.${set.key}"
      value = set.value
    }
  }"""
ONE_DYNAMIC = DYNAMIC.replace(', size = "1,5"', "")


def test_literals_do_not_start_opentofu(monkeypatch):
    monkeypatch.delattr(sandbox, "run")
    body = '  name = "é"\n  version = "1.0"\n  repository = "oci://r.io/c"\n'
    body += '  values = [yamlencode({ a = 1.10 }), file("v.yaml")]\n'
    release = read(
        {"main.tf": resource(body + block("b", '"${var.x}Gi"'), 'variable "x" { default = 2 }\n'), "v.yaml": "c: 1"}
    )
    assert (release.values, release.chart) == (
        {"a": 1.1, "c": 1, "b": "2Gi"},
        ChartReference("x", "oci://r.io/c", "1.0"),
    )
    assert [(s.written, s.place.line, [p.line for p in s.also]) for s in release.settings] == [
        ("1.10", 7, []), ("1", 1, []), ("2Gi", 10, [9, 1])
    ]  # fmt: skip


def test_opentofu_evaluates_variables_tfvars_locals_and_loops():
    before = 'variable "env" {\n  type = map(string)\n}\nlocals {\n  env = { for k, v in var.env : upper(k) => v }\n}\n'
    body = '  set = [for k, v in local.env : { name = "env.${k}", value = v, type = "string" }]'
    release = read({"main.tf": resource(body, before), "prod.tfvars": "env = { port = 80, on = true }\n"})
    assert (release.values, release.deployer.name) == ({"env": {"ON": "true", "PORT": "80"}}, "terraform3")


@pytest.mark.parametrize(
    "text",
    [
        '"a\\n\\u00e9 $${x} ${local.n}${true}"',
        "1e6",
        "1.10",
        "-0.5",
        '"${local.n}"',
        "<<-E\n    a\n\n      b ${local.n}\n    ${local.n}\n  E\n",
    ],
)
def test_literals_come_out_as_opentofu_makes_them(text):
    def value(expr):
        return read(resource(block("a", expr), "locals {\n  n = 2.50\n}\n")).values

    assert value(text) == value(f"tostring({text})") != {}


def test_what_cannot_be_known_gets_a_stand_in():
    sets = [
        block("a", "aws_iam_role.x.arn"),
        block("b", "upper(var.b)"),
        block("c", 'jsondecode(data.x.y.z)["k"]'),
        block("d", "1"),
    ]
    paste = resource('  values = [templatefile("/etc/passwd", {})]\n' + "\n".join(sets))
    release = read(paste)
    assert {s.path[0]: s.stand_in for s in release.settings} == {"a": True, "b": True, "c": True, "d": False}
    assert not release.problems
    assert {"aws_iam_role.x.arn", "var.b", "/etc/passwd"} <= {a.stand_in for a in release.assumptions}
    assert read(paste, stand_ins={"var.b": "x"}).values["b"] == "X"


def test_one_unknown_entry_of_a_loop_does_not_taint_the_others():
    release = read(resource(DYNAMIC.replace('"1,5"', "aws_s3_bucket.b.id")))
    assert {s.path[1]: s.stand_in for s in release.settings} == {"on": False, "size": True}


def test_provider_2_applies_set_blocks_in_hash_order():
    results = {read(resource(block("a", x) + "\n" + block("a", y))).values["a"] for x, y in ("12", "21")}
    causes = {read(resource(block("a", x) + "\n" + block("a", y))).overridden[0].cause for x, y in ("12", "21")}
    assert (len(results), causes) == (1, {"later", "precedence"})


@pytest.mark.parametrize(
    ("body", "values"),
    [
        ('set = [{ name = "a", value = null }]', {"a": ""}),
        ('set = [{ name = "a.b", value = "0123", type = "literal" }]', {"a.b": 83}),
        ('set = [{ name = "a[0].b", value = "" }]', {"a": [{"b": ""}]}),
        (block("a[0].b", '""'), {"a": []}),
        ('set_list = [{ name = "a", value = ["x,y", "", "1", null] }]', {"a": ["x", "y", "", 1]}),
        (block("a", '["x", ""]', "set_list"), {"a": ["x"]}),
        (
            'values = ["l: [{a: 1, b: 2}]"]\nset_wo = [{ name = "l[0].a", value = 3 }]\nset_wo_revision = 1',
            {"l": [{"a": 3}]},
        ),
    ],
)
def test_each_provider_has_its_quirks(body, values):
    assert read(body + "\n").values == values


@pytest.mark.parametrize(
    ("constraint", "deployer", "helm"),
    [("2.8.0", "terraform2", "3.9.0"), ("~> 2.9", "terraform2", "3.15.4"), (">= 3.0", "terraform3", "3.18.5")],
)
def test_the_required_provider_picks_the_helm(constraint, deployer, helm):
    required = f'terraform {{\n  required_providers {{\n    helm = {{ version = "{constraint}" }}\n  }}\n}}\n'
    found = read(resource("", required)).deployer
    assert (found.name, found.helm_version) == (deployer, helm)


def test_releases_and_their_instances_can_be_chosen():
    paste = resource("") + resource("  for_each = { a = 1, b = 2 }\n" + block("n", "each.value + 1")).replace(
        '"x" {', '"y" {'
    )
    assert read(paste).resources == ("helm_release.x", 'helm_release.y["a"]', 'helm_release.y["b"]')
    assert read(paste, resource='helm_release.y["b"]').values == {"n": 3}


@pytest.mark.parametrize(
    ("before", "move", "after"),
    [
        (block("a", "true"), Put(("a",), "true"), block("a", "true", more=STRING)),
        (block("a", "false", more=STRING), Put(("a",), False), block("a", "false")),
        (block("a", '"x=1,y=${var.y}"'), Put(("a",), "x=1,y=example-y"), block("a", '"x=1\\\\,y=${var.y}"')),
        (block("a.x.io/z", "var.y"), Rename(("a", "x", "io/z"), ("a", "x.io/z")), block("a.x\\\\.io/z", "var.y")),
        (block("a", "1") + "\n\n" + block("b", "2"), Remove(("b",)), block("a", "1")),
        (block("a", "1"), Put(("b",), None), block("a", "1") + "\n\n" + block("b", '"null"')),
        (ONE_DYNAMIC, Put(("s", "on"), "true"), ONE_DYNAMIC.replace("value\n", 'value\n      type  = "string"\n')),
        (ONE_DYNAMIC, Rename(("s", "on"), ("s", "up")), ONE_DYNAMIC.replace('"on"', '"up"')),
        (ONE_DYNAMIC, Rename(("s",), ("t",)), ONE_DYNAMIC.replace('"s.', '"t.')),
        (
            ONE_DYNAMIC.replace('"on"', '"x.io"'),
            Rename(("s", "x", "io"), ("s", "x.io")),
            ONE_DYNAMIC.replace('"on"', '"x\\\\.io"'),
        ),
        (
            "  values = [yamlencode({ a = var.port })]",
            Put(("a",), 8080),
            "  values = [yamlencode({ a = tonumber(var.port) })]",
        ),
        ("  values = [<<E\na: ${1 + 1}\nE\n]", Put(("a",), "2"), '  values = [<<E\na: "${1 + 1}"\nE\n]'),
        ("  values = [<<E\na: ${var.y}\nE\n]", Rename(("a",), ("b", "a")), "  values = [<<E\nb:\n  a: ${var.y}\nE\n]"),
    ],
)
def test_a_move_keeps_the_users_expression(before, move, after):
    assert moved(resource(before), move) == resource(after)


def test_a_secret_is_escaped_without_being_copied_or_shown():
    paste = resource(block("p", "var.secret", "set_sensitive"), SECRET)
    (problem,) = read(paste).problems
    assert "b,c" not in str((problem.message, problem.explanation, problem.tool_message, problem.repairs))
    assert read(repaired(paste)).values == {"p": "a\\b,c"}


def test_a_comma_can_be_escaped_or_moved_to_values():
    paste = resource(block("a.b", '"x,y"'))
    (problem,) = read(paste).problems
    assert problem.tool_message == 'failed parsing key "a.b" with value x,y, key "y" has no value'
    assert (problem.places[0].line, problem.intended) == (5, (("a", "b"), "x,y"))
    assert '"x\\\\,y"' in repaired(paste)
    assert ("yamlencode" in repaired(paste, 1), read(repaired(paste, 1)).values) == (True, {"a": {"b": "x,y"}})


def test_through_a_module_that_drops_type_only_values_are_offered():
    paste = module('  app = { name = "m", chart = "c" }\n  set = [{ name = "a", value = "true", type = "string" }]')
    release = read(paste)
    assert (release.values, release.name, release.deployer.name) == ({"a": True}, "m", "terraform2")
    assert ["yamlencode" in edited(paste, way) for way in release.write(Put(("a",), "true"))] == [True]


def test_other_modules_keep_type():
    body = '  chart = "c"\n  chart_version = "1"\n  set = [{ name = "a", value = "1", type = "string" }]\n'
    role = '  create_role = true\n  set_irsa_names = ["arn"]'
    addon = read(module(body + role, "aws-ia/eks-blueprints-addon/aws"))
    assert (addon.name, addon.chart.version, addon.values["a"], addon.values["arn"][:4]) == ("c", "1", "1", "arn:")
    assert read(module(body, "./own")).values == {"a": "1"}


def test_a_template_file_is_placed_and_edited_in_the_template():
    template = "%{ if on ~}\ntag: ${tag}\n%{ endif ~}\nhost: ${host}\n"
    paste = {
        "main.tf": resource(
            '  values = [templatefile("${path.module}/v.tpl", { on = true, tag = "1.10", host = var.h })]'
        ),
        "v.tpl": template,
    }
    assert [(s.place.file, s.place.line, s.stand_in) for s in read(paste).settings] == [
        ("v.tpl", 2, False),
        ("v.tpl", 4, True),
    ]
    assert moved(paste, Put(("tag",), "1.10"))["v.tpl"] == template.replace("${tag}", '"${tag}"')


@pytest.mark.parametrize(
    ("body", "deployer", "line", "values"),
    [
        (block("a", "1") + "\n" + ONE_DYNAMIC, "terraform3", 3, {"a": 1, "s": {"on": True}}),
        ('  set = [{ name = "a", value = 1 }]', "terraform2", 3, {"a": 1}),
        ('  set = [for k in ["a"] : { name = k, value = 1 }]', "terraform2", 3, {"a": 1}),
        ('  set = [{ name = "a", value = 1 }]\n  set = [{ name = "b", value = 2 }]', None, 4, {"a": 1, "b": 2}),
        ('  set_wo = [{ name = "a", value = 1 }]', None, 3, {"a": 1}),
        (block("a\\.b", "1"), None, 4, {"a.b": 1}),
        (block("a", "\u201cx\u201d"), None, 5, {"a": "x"}),
        (block("a", "'x'"), None, 5, {"a": "x"}),
        (block("a", '"x'), None, 5, {"a": "x"}),
        (block("a", "null"), None, 5, {"a": None}),
        (block("a", '["x"]'), None, 5, {"a": ["x"]}),
        ('  set { name = "a", value = 1 }', None, 3, {"a": 1}),
        ('  set = [\n    { name = "a", value = 1 }\n    { name = "b", value = 2 }\n  ]', None, 5, {"a": 1, "b": 2}),
        (DYNAMIC, None, 7, {"s": {"on": True, "size": "1,5"}}),
        ('  values = "a: 1"', None, 3, {"a": 1}),
        ("  values = [{ a = 1 }]", None, 3, {"a": 1}),
        ('  values = ["v.yaml"]', None, 3, {}),
        ("  values = [<<-E\n    a:\n      ${yamlencode({ b = 1, c = 2 })}\n  E\n  ]", None, 5, {"a": {"b": 1, "c": 2}}),
        ("  values = [<<-E\n    a: ${yamlencode([1, 2])}\n  E\n  ]", None, 4, {"a": [1, 2]}),
        ('  values = [<<-E\n    a: ${"*.io"}\n  E\n  ]', None, 4, {"a": "*.io"}),
        ('  values = ["a:\\nb: 1"]\n' + block("a.c", "2"), None, 6, None),
    ],
)
def test_a_fault_is_placed_and_mended(body, deployer, line, values):
    problem = read(resource(body), deployer=deployer).problems[0]
    assert problem.places[0].line == line
    if values is not None:
        after = read(repaired(resource(body), deployer=deployer), deployer=deployer)
        assert (after.values, after.problems) == (values, ())


def test_an_expression_that_fails_is_blamed_in_opentofus_words():
    (problem,) = read(resource(block("a", "local.x"), "locals {\n  x = upper([])\n}\n")).problems
    assert (problem.places[0].line, "string required" in problem.tool_message) == (2, True)


def test_bare_blocks_are_a_release():
    assert lines(read(block("a", "1") + "\n" + block("b", "2"))) == {("a",): 3, ("b",): 7}


def test_loose_entries_of_a_list_are_a_release():
    paste = '{ name = "a", value = "1" },\n{ name = "b", value = "2" }\n'
    assert lines(read(paste)) == {("a",): 1, ("b",): 2}
    assert moved(paste, Put(("b",), "2")) == paste.replace('"2"', '"2", type = "string"')


def test_a_value_that_yamlencode_takes_from_a_local_is_edited_there():
    body = "  values = [yamlencode(merge({ labels = local.labels, a = { b = 1 } }, { a = { c = 2 } }))]"
    paste = resource(body, "locals {\n  labels = {\n    port = 80\n  }\n}\n")
    assert read(paste).values == {"labels": {"port": 80}, "a": {"c": 2}}
    assert [place.line for place in (read(paste).settings[0].place, *read(paste).settings[0].also)] == [3, 8]
    assert moved(paste, Put(("labels", "port"), "80")) == paste.replace("80", '"80"')


def test_only_a_template_fills_in_its_variables():
    data = 'data "template_file" "v" {\n  template = file("v.yaml")\n  vars = { x = 1 }\n}\n'
    for item, value in ("data.template_file.v.rendered", 1), ('file("v.yaml")', "${x}"):
        assert read({"main.tf": resource(f"  values = [{item}]", data), "v.yaml": "a: ${x}\n"}).values == {"a": value}


@pytest.mark.parametrize(("items", "meant"), [('["a,b", "c"]', ["a,b", "c"]), ("[]", [])])
def test_a_set_list_that_arrives_changed_is_a_warning(items, meant):
    paste = resource(block("l", items, "set_list"))
    assert (read(paste).problems[0].severity, read(repaired(paste)).values) == ("warning", {"l": meant})


def test_a_directive_that_shifts_its_lines_can_be_mended():
    loop = "    l:\n    %{ for i in [1, 2] ~}\n      - a: ${i}\n        b: x\n    %{ endfor ~}\n"
    paste = resource(f"  values = [<<-E\n{loop}  E\n  ]".replace("l:\n", "l:\n      - a: 0\n"))
    assert [item["a"] for item in read(repaired(paste)).values["l"]] == [0, 1, 2]


def test_a_fault_far_down_a_long_file_is_placed():
    assert read("\n" * 1200 + resource(block("a\\.b", "1"))).problems[0].places[0].line == 1204
