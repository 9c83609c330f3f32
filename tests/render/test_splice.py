import yaml
from hypothesis import given
from hypothesis import strategies as st

from playground.common import yamltree
from playground.common.values import same
from playground.render.splice import spliced
from tests.support.pastes import json_values, keys, seeded

TEXT = """\
kind: Pod # stays
spec:
  containers:
    - name: a
      args: [x]
    -
      name: b
  gone: 1
  script: |
    one"""
maps = st.dictionaries(keys, json_values, min_size=1, max_size=4)


def test_only_what_changed_is_rewritten():
    data = yamltree.parse(TEXT + "\n").value
    del data["spec"]["gone"]
    data["spec"]["containers"][0] |= {"args": ["y"], "tty": "yes"}
    data["spec"]["containers"].append({"name": "c"})
    expected = (
        TEXT.replace("[x]", '\n      - "y"\n      tty: "yes"')
        .replace("args: ", "args:")
        .replace("  gone: 1", "    - name: c")
    )
    assert spliced(TEXT, data) == expected


@seeded
@given(maps, maps)
def test_the_result_holds_the_new_data(old, changes):
    new = dict(list(old.items())[1:]) | changes
    assert same(yamltree.parse(spliced(yaml.safe_dump(old).rstrip("\n"), new) + "\n").value, new)
