"""Whatever the syntax and the slip, a fix keeps all else that the user wrote."""

from dataclasses import replace

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.common.helm_values import set_name
from playground.common.values import leaves
from playground.request import File
from tests.support.engine import faults, on_sample

SECRET, ABOVE, AFTER = "Quince47x", "# why it is set", "# ask the web team"
# The path as it was written, and the field that it fills.
SLIPS = {
    "misspelt key": (("image", "tga"), "image"),
    "misspelt section": (("podAnotations", "owner"), "owner"),
    "key a level too high": (("tag",), "image"),
    "key a level too deep": (("image", "logLevel"), "log-level"),
    "map for list": (("extraEnv", "REGION"), "value"),
}


def yaml(path, value, margin=0):
    lines = [f"{'  ' * depth}{step}:" for depth, step in enumerate(path)]
    lines[-1:] = [f"{'  ' * (len(path) - 1)}{ABOVE}", f"{lines[-1]} {value} {AFTER}"]
    return "".join(f"{' ' * margin}{line}\n" for line in [*lines, "podLabels:", "  tier: gold"])


def hcl(path, value):
    opening = "".join(f"{step} = {{\n" for step in path[:-1])
    own = f"{opening}{ABOVE}\n{path[-1]} = {value} {AFTER}\n{'}' * len(path[:-1])}"
    return f'{{\n{own}\npodLabels = {{ tier = "gold" }}\n}}'


def terraform(body):
    return f'variable "pw" {{\n  sensitive = true\n}}\nresource "helm_release" "app" {{\n  name = "demo"\n{body}\n}}\n'


def blocks(path, value):
    own = f'  {ABOVE}\n  set {{\n    name  = "{set_name(path)}"\n    value = {value} {AFTER}\n  }}\n'
    return terraform(own + '  set {\n    name  = "podLabels.tier"\n    value = "gold"\n  }')


def entries(path, value, kind="set"):
    own = f'    {ABOVE}\n    {{ name = "{set_name(path)}", value = {value} }}, {AFTER}\n'
    return terraform(f'  {kind} = [\n{own}    {{ name = "podLabels.tier", value = "gold" }},\n  ]')


def command(path, value):
    return (
        f"{ABOVE}\nhelm install demo ./chart --set podLabels.tier=gold \\\n  --set {set_name(path)}={value} {AFTER}\n"
    )


FLUX = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: demo\nspec:\n"
ARGO = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: demo\nspec:\n  source:\n    helm:\n"
IN_YAML = ["north", "${REGION}", "<my-region>", "eu-${ZONE}", "&home north"]
IN_ARGO = ["north", "<my-region>", "&home north"]  # it fills in no `${NAME}`
IN_HCL = ['"north"', "var.region", "aws_db_instance.main.address", '"eu-${var.zone}"', "lower(var.region)", "var.pw"]
SYNTAXES = {
    "values": (yaml, IN_YAML),
    "flux": (lambda path, value: f"{FLUX}  values:\n{yaml(path, value, 4)}", IN_YAML),
    "argocd object": (lambda path, value: f"{ARGO}      valuesObject:\n{yaml(path, value, 8)}", IN_ARGO),
    "argocd text": (lambda path, value: f"{ARGO}      values: |\n{yaml(path, value, 8)}", IN_ARGO),
    "command": (command, ["north", "$REGION", '"eu-${ZONE}"']),
    "set blocks": (blocks, IN_HCL),
    "set list": (entries, IN_HCL),
    "set_sensitive": (lambda path, value: entries(path, value, "set_sensitive"), ["var.pw"]),
    "yamlencode": (lambda path, value: terraform(f"  values = [yamlencode({hcl(path, value)})]"), IN_HCL),
    "heredoc": (
        lambda path, value: terraform(f"  values = [<<-EOT\n{yaml(path, value, 4)}  EOT\n  ]"),
        ["north", "${var.region}", "${var.pw}"],
    ),
}


def fields_holding(evaluation, text):
    data = [document.data for document in evaluation.render.documents]
    return [path for path, value in leaves(data) if text in str(value)]


@pytest.mark.parametrize("syntax", SYNTAXES)
@settings(max_examples=8)
@given(data=st.data(), slip=st.sampled_from(list(SLIPS)), ending=st.sampled_from(["\n", "\r\n"]))
def test_a_fix_keeps_comments_variables_secrets_and_other_values(engine, syntax, data, slip, ending):
    (write, values), (path, field) = SYNTAXES[syntax], SLIPS[slip]
    value = data.draw(st.sampled_from(values))
    request = on_sample(write(path, value).replace("\n", ending), name="input")
    if "variable" in request.inputs[0].text:
        request = replace(request, inputs=(*request.inputs, File("secret.tfvars", f'pw = "{SECRET}"\n')))
    (setting,) = engine.evaluate(request).settings_under(path)

    report = engine.check(request)

    (finding,) = faults(report)
    assert SECRET not in msgspec.json.encode(report).decode()
    assert finding.fixes and not finding.ambiguous
    for fix in finding.fixes:
        mended = engine.applied(request, fix)
        text, after = mended.inputs[0].text, engine.evaluate(mended)
        assert [part for part in (ABOVE, AFTER, value.strip('"')) if part not in text] == []
        assert SECRET not in text and "example-" not in text and mended.inputs[1:] == request.inputs[1:]
        assert text.count("\n") == text.count(ending)
        assert faults(engine.check(mended)) == []
        assert field in [path[-1] for path in fields_holding(after, setting.written)]
        assert [path[-2:] for path in fields_holding(after, "gold")] == [("labels", "tier")]
        assert all(each.sensitive == setting.sensitive for each in after.release.settings if each.written == SECRET)
