import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.common.text import apply_edits
from playground.common.values import leaves
from playground.fixes.edits import edits_between
from playground.manifests.diff import diff
from playground.manifests.document import Document
from playground.manifests.objects import name_objects
from playground.manifests.pairing import paired
from playground.request import File

TEXTS = st.text("ab\r\n😀", max_size=30)
KEYS = st.sampled_from(["a", "b", "c", "name"])
SCALARS = st.sampled_from([0, 1, True, False, None, "", "1", "true", "é😀", "one\ntwo\n", "one\n  two\n", "x: y"])
TREES = st.dictionaries(
    KEYS, st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner), max_leaves=8)
)
LAYOUTS = st.fixed_dictionaries(
    {"indent": st.sampled_from([2, 4]), "sort_keys": st.booleans(), "line_break": st.sampled_from(["\n", "\r\n"])}
)


def objects(*texts, name="app"):
    head = f"kind: ConfigMap\nmetadata:\n  name: {name}\n"
    return name_objects(Document("chart/templates/a.yaml", (head + text).strip()) for text in texts)


def compared(before, after):
    return list(diff(paired(before, after, lambda _: True), lambda *_: "", lambda document: document.source, {}))


def lines_of(before, after):
    return [line for each in compared(before, after) for hunk in each.hunks for line in hunk.lines]


def changed(old, new):
    signs = {"added": "+", "removed": "-"}
    return [signs[e.kind] + e.text.strip() for e in lines_of(objects(old), objects(new)) if e.kind != "same"]


def written(tree, **layout):
    return objects(yaml.safe_dump({"data": json.loads(json.dumps(tree))}, allow_unicode=True, **layout))


@settings(derandomize=True)
@given(TREES, LAYOUTS, LAYOUTS, st.sampled_from([None, False]))
def test_layout_is_no_change(tree, one, other, flow):
    assert compared(written(tree, **one), written(tree, **other, default_flow_style=flow)) == []


@settings(derandomize=True, max_examples=150)
@given(TREES, TREES, LAYOUTS, LAYOUTS)
def test_the_values_outside_the_changed_lines_are_the_same_on_both_sides(old, new, one, other):
    def untouched(side, numbers):
        document = side.by_name["ConfigMap/app"]
        for path, value in leaves(document.data):
            _, key, node = document.root.nearest(path)
            if value not in (None, {}, []) and numbers.isdisjoint(document.lines_of(key, node)):
                yield repr(([step for step in path if isinstance(step, str)], value))

    before, after = written(old, **one), written(new, **other)
    lines = lines_of(before, after)
    assert bool(lines) == (json.dumps(old, sort_keys=True) != json.dumps(new, sort_keys=True))
    removed, added = {e.before for e in lines if e.kind == "removed"}, {e.after for e in lines if e.kind == "added"}
    if "two" not in repr((old, new)):  # a text of several lines may share some with another
        assert sorted(untouched(before, removed)) == sorted(untouched(after, added))
    assert [line.text for line in lines if line.after] == [
        after.by_name["ConfigMap/app"].lines[number - 1].rstrip("\r")
        for number in sorted({e.after for e in lines} - {None})
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a: x # one\nb: 'y z'", '# two\nb: y z\n"a": "x"', []),
        ("a: &x {b: 1}\nc: *x\nd: {<<: *x}", "a: {b: 1}\nc: {b: 1}\nd: {b: 1}", []),
        ("a: .nan", "a: .NaN", []),
        ("a: 1\nb: 1\nc: 1", "c: 1\nb: 2\na: 1", ["-b: 1", "+b: 2"]),
        ("a: 1", 'a: "1"', ["-a: 1", '+a: "1"']),
        ("a: 1", "a:\n  a: 1", ["-a: 1", "+a:", "+a: 1"]),
        ("a:\n  {}", "a:\n  b: 1", ["-{}", "+b: 1"]),
        ("a: |\nb: 1", "a: |\n  x\nb: 1", ["+x"]),
        ("a: 1", "a: true", ["-a: 1", "+a: true"]),
        ("a: {b: 1}", "a: {b: 1, c: 2}", ["-a: {b: 1}", "+a: {b: 1, c: 2}"]),
        ("a: {b: 1}", "a:\n  b: 1\n  c: 2", ["+c: 2"]),
        ("a: [x, z]", "a:\n- z\n- x", ["-a: [x, z]", "+- z"]),
        ("a:\n- name: x\n  v: 1", "a:\n  - name: w\n  - v: 2\n    name: x", ["-v: 1", "+- name: w", "+- v: 2"]),
        ("a: |\n  x\n  y\n  z", "a: |\n    x\n     y\n    z", ["-y", "+y"]),
        ("a: |\n  x\nb: 1", "a: |-\n  x\nb: 1", ["-a: |", "+a: |-"]),
        ("a: &x 1\nb: *x", "a: &x 2\nb: *x", ["-a: &x 1", "-b: *x", "+a: &x 2", "+b: *x"]),
        ("a: 1", "a: 2\na: 1", ["+a: 2"]),
        ("a: 1", "a: 1\na: 1", ["+a: 1"]),
        ("a: 1\r\nb: 1", "a: 1\nb: [", ["-b: 1", "+b: ["]),
    ],
)
def test_only_a_change_of_meaning_or_a_repeated_key_shows(old, new, expected):
    assert sorted(changed(old, new)) == sorted(expected)


def test_a_removed_line_stands_where_it_was_and_context_keeps_both_numbers():
    lines = lines_of(objects("a: 1\nb: 2\nc: 3"), objects("# note\na: 1\nc: 3"))
    assert [(e.before, e.after, e.text) for e in lines[-4:]] == [
        (None, 4, "# note"),
        (4, 5, "a: 1"),
        (5, None, "b: 2"),
        (6, 6, "c: 3"),
    ]


@given(TEXTS, TEXTS)
def test_the_edits_between_two_texts_turn_one_into_the_other(old, new):
    assert apply_edits(old, edits_between(File("a", old), File("a", new))) == new


def test_a_changed_line_marks_the_words_that_differ():
    (change,) = compared(objects("image: app:v1"), objects("image: app:v22"))
    assert [line.text[slice(*line.changed[0])] for line in change.hunks[0].lines if line.changed] == ["v1", "v22"]


def test_namesakes_are_paired_by_namespace_whatever_their_order():
    one, other = "  namespace: one\na: 1", "  namespace: other\na: 2"
    assert compared(objects(one, other), objects(other, one)) == []
    (change,) = compared(objects(one, other), objects(other))
    assert (change.object, change.change) == ("ConfigMap/app (former)", "removed")


def test_a_renamed_object_is_a_change_to_its_name():
    (change,) = compared(objects("a: 1"), objects("a: 1", name="other"))
    assert (change.object, change.change, change.added) == ("ConfigMap/other", "changed", 1)


def test_namesakes_are_told_apart():
    names = objects("", "  namespace: other", "a: 1").by_name
    assert list(names) == ["ConfigMap/app", "ConfigMap/app in other", "ConfigMap/app (2)"]
