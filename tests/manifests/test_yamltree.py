import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from playground.common import yamltree
from playground.common.errors import LimitExceeded

WORDS = st.text("abé😀 #:'\"\n-", max_size=8)
TREES = st.recursive(WORDS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3))


@given(st.dictionaries(WORDS, TREES, min_size=1), st.sampled_from(["", "\ufeff"]), st.sampled_from(["\n", "\r\n"]))
def test_every_node_spans_its_own_text(tree, mark, line_end):
    text = mark + yaml.safe_dump(tree, allow_unicode=True, default_style='"', line_break=line_end, width=9999)
    root = yamltree.parse(text)
    assert root.value == tree
    for _, _, node in root.walk():
        if node.kind == "scalar":
            assert yaml.safe_load(text[node.start : node.end]) == node.value


def test_a_repeated_key_is_kept_and_the_last_counts():
    root = yamltree.parse("a:\n  b: 1\n  b: 2\n")
    assert root.value == {"a": {"b": 2}}
    assert [node.value for _, node in root.repeated_keys()["a", "b"]] == [1, 2]


def test_a_merge_overrides_the_keys_above_it_only():
    assert yamltree.parse("x: &x {a: 1, b: 1}\nz: {a: 2, <<: *x, b: 2}").value["z"] == {"a": 1, "b": 2}


def test_deep_nesting_and_alias_bombs_are_refused_by_name():
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    for text, limit in (("[" * 100_000, "YAML_DEPTH"), (bomb, "YAML_ALIAS_NODES")):
        with pytest.raises(LimitExceeded, match=limit):
            yamltree.parse(text)
