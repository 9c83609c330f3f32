import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from playground.common import yamltree
from playground.common.errors import LimitExceeded
from playground.manifests.document import Document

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


HEAD_LINES = st.sampled_from(
    [
        "a: 1",
        "a:",
        "  b: &x [2]",
        "spec: 0",
        "c: |+",
        "  text",
        "",
        "# note",
        'd: "open',
        "e: [1,",
        "...",
        "- f",
        "<<: {g: 1}",
    ]
)
TAILS = st.sampled_from(["spec:\n  é: &y {k: 1}\n  z: *y\n", "spec:\n- 1\n- r: 1\n  r: 2\na: |\n  end\n"])


def everything_about(root):
    nodes = [root, *(node for _, *entry in root.walk() for node in entry)]
    facts = [(n.start, n.end, n.value, n.text, n.style, n.anchor, n.size, n.target and n.target.start) for n in nodes]
    return facts, {path: [key.start for key, _ in same] for path, same in root.repeated_keys().items()}


@given(st.lists(HEAD_LINES, min_size=1, max_size=5), TAILS)
def test_a_tail_that_was_parsed_apart_joins_its_head_as_in_one_parse(lines, tail):
    head = "\n".join(lines) + "\n"
    try:
        joined = yamltree.continued(head, yamltree.parse(tail))
    except yamltree.YamlError:
        with pytest.raises(yamltree.YamlError):
            yamltree.parse(head + tail)
    else:
        assert not joined or everything_about(joined) == everything_about(yamltree.parse(head + tail))


def test_two_documents_share_a_long_spec_and_keep_their_own_lines():
    spec = "spec:\n" + "".join(f"  field{number}: text\n" for number in range(1000))
    one, other = (Document.of("crd.yaml", (head + spec).strip()) for head in ("kind: A\n", "kind: B\nnote: x\n"))
    assert one.data["spec"] is other.data["spec"]
    assert (one.field_at(4), other.field_at(4)) == (("spec", "field1"), ("spec", "field0"))
