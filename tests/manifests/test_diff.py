from hypothesis import given
from hypothesis import strategies as st

from playground.common.text import apply_edits
from playground.fixes.edits import edits_between
from playground.manifests.diff import diff
from playground.manifests.document import Document
from playground.manifests.objects import name_objects
from playground.request import File

LINES = st.lists(st.sampled_from(["a: 1", "a: 2", "b: 1", "c: 3", "d: é", "# note"]), max_size=20)
TEXTS = st.text("ab\r\n😀", max_size=30)


def objects(*texts, name="app"):
    head = f"kind: ConfigMap\nmetadata:\n  name: {name}\n"
    return name_objects(Document("chart/templates/a.yaml", (head + text).strip()) for text in texts)


def compared(before, after):
    return list(diff(before, after, lambda *_: False, lambda document: document.source, {}))


@given(LINES, LINES)
def test_the_hunks_turn_one_side_into_the_other(old, new):
    before, after = objects("\n".join(old)), objects("\n".join(new))
    lines = [line for each in compared(before, after) for hunk in each.hunks for line in hunk.lines]
    old_lines, new_lines = (side.by_name["ConfigMap/app"].lines for side in (before, after))

    result = [
        text
        for number, text in enumerate(old_lines, 1)
        if not any(e.kind == "removed" and e.before == number for e in lines)
    ]
    for line in lines:
        assert line.before is None or old_lines[line.before - 1] == line.text
        if line.kind == "added":
            result.insert(line.after - 1, line.text)
    assert result == new_lines


@given(TEXTS, TEXTS)
def test_the_edits_between_two_texts_turn_one_into_the_other(old, new):
    assert apply_edits(old, edits_between(File("a", old), File("a", new))) == new


def test_a_changed_line_marks_the_words_that_differ():
    (change,) = compared(objects("image: app:v1"), objects("image: app:v22"))
    assert [line.text[slice(*line.changed[0])] for line in change.hunks[0].lines if line.changed] == ["v1", "v22"]


def test_version_labels_and_checksums_are_noise():
    texts = (f"helm.sh/chart: app-{n}\nchecksum/config: {str(n) * 64}\nsize: {n}" for n in (1, 2))
    (change,) = compared(*map(objects, texts))
    assert (change.added, change.removed, change.noise) == (1, 1, 4)


def test_a_renamed_object_is_a_change_to_its_name():
    (change,) = compared(objects("a: 1"), objects("a: 1", name="other"))
    assert (change.object, change.change, change.added) == ("ConfigMap/other", "changed", 1)


def test_namesakes_are_told_apart():
    names = objects("", "  namespace: other", "a: 1").by_name
    assert list(names) == ["ConfigMap/app", "ConfigMap/app in other", "ConfigMap/app (2)"]
