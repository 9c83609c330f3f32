"""Whatever the syntax, a move reads back as intended and leaves the rest alone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.common.values import MISSING, is_within, leaves, same, value_at, with_value
from playground.inputs.release import Put, Remove, Rename
from playground.tools import programs, sandbox
from tests.support.pastes import edited, json_values, keys, read, seeded

BLOCK = """\
a: # first
  b: 1.10
  c: |
    text
  x.io/y: 'z'

list:
  - name: one
    value: "1"
  - - deep
flow: {k: [1, 2], l: {}}
"""


def indented(text, columns):
    return "".join(" " * columns * bool(line.strip()) + line for line in text.splitlines(keepends=True))


FLUX = "# kept\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec:\n  values:\n{}  interval: 1m\n"
ARGO = "# kept\napiVersion: argoproj.io/v1alpha1\nkind: Application\nspec:\n  source:\n    helm:\n{}    chart: x\n"
PARAMETERS = """\
      parameters:
        - name: a.b
          value: "1"
        - name: list[0].name
          value: one
        - {name: "list[1].name", value: "2", forceString: true}
"""
RESOURCE = '# kept\nresource "helm_release" "x" {{\n  chart = "x"\n\n{}}}\n'
SET_BLOCKS = "\n".join(
    f'  set {{\n    name  = "{name}"\n    value = {value}\n  }}\n'
    for name, value in (("a.b", "true"), ("a.c", '"x\\\\,y"'), ("list[0].name", '"one"'), ("list[1].name", "2"))
)
SET_LIST = """\
  set = [
    { name = "a.b", value = "1", type = "string" },
    {
      name  = "list[0].name"
      value = "one"
    },
    { name = "flow", value = "{x,y}" }
  ]
"""
YAMLENCODE = """\
  values = [yamlencode({
    a = {
      b = 1 # first
      "x.io/y" = "z"
    }
    list = [{ name = "one" }, 2]
  })]
"""
PASTES = {
    "values": "# kept\n" + BLOCK,
    "two files": {"1.yaml": "# kept\n" + BLOCK, "2.yaml": "a:\n  b: 2\n  d: 3\nlist: [x]\n"},
    "json": '# kept\n{\n  "a": {"b": 1},\n  "list": [\n    {"name": "one"},\n    2\n  ]\n}\n',
    "fenced, indented, CRLF": ("\ufeff```yaml\n" + indented("# kept\n" + BLOCK, 4) + "```\n").replace("\n", "\r\n"),
    "command": "# kept\nhelm install x ./x \\\n  --set a.b=1,a.c=x \\\n"
    "  --set-string 'list[0].name=1' --set list[1].name=\"two\" \\\n"
    "  --set-json 'flow={\"k\":[1,2]}' --wait\n",
    "provider 2": RESOURCE.format(SET_BLOCKS),
    "provider 3": RESOURCE.format(SET_LIST),
    "heredoc": RESOURCE.format(f"  values = [<<-EOT\n{indented(BLOCK, 4)}  EOT\n  ]\n"),
    "yamlencode": RESOURCE.format(YAMLENCODE),
    "flux": FLUX.format(indented(BLOCK, 4)),
    "argo values": ARGO.format("      values: |\n" + indented(BLOCK, 8)),
    "argo parameters": ARGO.format(PARAMETERS),
}
# Inside a list that `set` entries make, only what that grammar can say can be written.
LIMITED = ("provider 2", "provider 3", "argo parameters")
every_syntax = pytest.mark.parametrize("syntax", PASTES)


def paths_in(values):
    return sorted({path[:depth] for path, _ in leaves(values) for depth in range(1, len(path) + 1)}, key=str)


def outcomes(syntax, move):
    paste = PASTES[syntax]
    ways = read(paste).write(move)
    assert ways or (syntax in LIMITED and any(isinstance(step, int) for step in move.path))
    for way in ways[:1]:
        after = edited(paste, way)
        assert "# kept" in str(after)
        assert "CRLF" not in syntax or "\n" not in after.replace("\r\n", "")
        assert not read(after).problems
        yield read(after).values


def pruned(tree, path):
    tree = with_value(tree, path, MISSING)
    return pruned(tree, path[:-1]) if path[1:] and not value_at(tree, path[:-1]) else tree


@every_syntax
@seeded
@given(st.data(), json_values, st.lists(keys, max_size=2))
def test_put_sets_exactly_that_value(syntax, data, value, further):
    before = read(PASTES[syntax]).values
    path = (*data.draw(st.sampled_from([("new",), *paths_in(before)])), *further)
    if not same(value_at(before, path), value):
        for after in outcomes(syntax, Put(path, value)):
            assert same(after, with_value(before, path, value))


@every_syntax
def test_remove_takes_out_exactly_that_value(syntax):
    before = read(PASTES[syntax]).values
    for path in paths_in(before) if syntax != "two files" else [("a", "b"), ("a",), ("list",)]:
        for after in outcomes(syntax, Remove(path)):
            assert same(after, pruned(before, path)), path


@every_syntax
@pytest.mark.parametrize("to", [("new",), ("sub", "x.io/z"), ("a", "moved"), ("a", "b", "c")])
def test_rename_moves_exactly_that_value(syntax, to):
    before = read(PASTES[syntax]).values
    for path in (path for path in paths_in(before) if all(isinstance(step, str) for step in path)):
        if to != ("a", "b", "c") or is_within(to, path):
            for after in outcomes(syntax, Rename(path, to)):
                assert same(after, with_value(pruned(before, path), to, value_at(before, path))), path


def test_opentofu_accepts_all_the_hcl_that_is_written():
    values = [None, "true", "a,b ${x}\n", {"x.io/y": [1.5], "for": {}}]
    texts = set()
    for paste in (paste for paste in PASTES.values() if "helm_release" in paste):
        for path in [("new", "key"), *paths_in(read(paste).values)]:
            for move in (Remove(path), Rename(path, ("sub", *path)), *(Put(path, value) for value in values)):
                texts |= {edited(paste, way) for way in read(paste).write(move)}
    files = {f"{index}.tf": text.encode() for index, text in enumerate(texts)}
    run = sandbox.run(programs.TOFU, ["fmt", "-write=false", "-no-color"], files)
    assert (len(files) > 100, run.stderr) == (True, "")


def test_a_comment_follows_its_key_out_of_a_parent_that_goes():
    text = "ingress:\n  host: a\n  annotations:\n    # Large pushes.\n    size: 0\n"
    (way, *_) = read(text).write(Rename(("ingress", "annotations", "size"), ("ingress", "bodySize")))
    assert edited(text, way) == "ingress:\n  host: a\n  # Large pushes.\n  bodySize: 0\n"
