import pytest

from playground.inputs.release import Put
from tests.support.pastes import moved, read

CALL = """\
variable "tag" { default = "1.2" }
locals { team = "web" }
module "app" {
  source = "./modules/app"
  tag    = "v${var.tag}"
  labels = merge({ team = local.team }, { public = "true" })
}
"""
MODULE = """\
variable "tag" { default = "latest" }
variable "labels" { type = map(string) }
variable "size" { default = 3 }
locals { team = "inner" }
resource "helm_release" "this" {
  chart  = "web"
  values = [yamlencode({ labels = var.labels, own = upper(local.team), size = var.size })]
  set    = [{ name = "tag", value = var.tag }]
}
"""
VALUES = {"labels": {"team": "web", "public": "true"}, "own": "INNER", "size": 3, "tag": "v1.2"}
SIMPLE = 'resource "helm_release" "this" {\n  chart = "web"\n  set = [{ name = "tag", value = var.tag }]\n}\n'


def call(name, tag, more=""):
    return f'module "{name}" {{\n  source = "../app"\n  tag = {tag}\n{more}}}\n'


@pytest.mark.parametrize("name", ["modules/app/main.tf", "app/main.tf", "module.tf"])
def test_each_side_of_a_call_has_its_own_variables_and_locals(name):
    release = read({"main.tf": CALL, name: MODULE})
    assert (release.values, release.problems, release.resources) == (VALUES, (), ("module.app.helm_release.this",))


def test_tfvars_reach_the_module_only_through_the_call():
    release = read({"main.tf": CALL, "app/main.tf": MODULE, "a.tfvars": 'tag = "9"\nsize = 9\n'})
    assert release.values == VALUES | {"tag": "v9"}


def test_a_module_pasted_in_one_text_with_its_call_is_bound():
    assert read(call("a", '"one"') + SIMPLE).values == {"tag": "one"}


def test_each_call_and_instance_is_a_release_to_choose():
    paste = {"main.tf": call("a", '"one"') + call("b", "each.value", 'for_each = { x = "two" }\n'), "app/a.tf": SIMPLE}
    first, second = read(paste).resources
    assert [read(paste, resource=name).values for name in (first, second)] == [{"tag": "one"}, {"tag": "two"}]


def test_a_value_is_changed_in_the_call():
    paste = {"main.tf": call("a", '"one"'), "app/main.tf": SIMPLE}
    assert moved(paste, Put(("tag",), "two")) == paste | {"main.tf": call("a", '"two"')}


def test_an_unknown_argument_stays_a_stand_in():
    (setting,) = read({"main.tf": call("a", "aws_ecr_image.x.tag"), "app/main.tf": SIMPLE}).settings
    assert setting.stand_in


def test_an_object_for_a_pasted_module_is_no_release_unless_it_is_handed_on_unread():
    objects = "".join(f'  {name} = {{ set = [{{ name = "tag", value = "{name}" }}] }}\n' for name in ("web", "db"))
    module = 'resource "helm_release" "web" {\n  chart = "web"\n  set = var.web.set\n}\n'
    module += 'module "others" {\n  source = "team/add-ons/aws"\n  db = var.db\n}\n'
    release = read({"main.tf": call("a", '"one"', objects), "app/main.tf": module})
    assert (release.resources, release.values) == (("module.a.helm_release.web", "module.a.db"), {"tag": "web"})


def test_an_unknown_entry_of_an_object_leaves_its_other_entries_known():
    module = SIMPLE.replace('"web"', 'try(var.app.chart, "web")').replace("var.tag", "var.app.role")
    release = read({"main.tf": call("a", '"one"', "app = { role = aws_iam_role.x.arn }\n"), "app/main.tf": module})
    assert (release.chart.chart, release.settings[0].stand_in) == ("web", True)


def test_a_call_of_another_module_binds_nothing():
    assert read(call("a", '"one"', "cidr = 1\n") + SIMPLE).settings[0].stand_in
