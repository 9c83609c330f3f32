import pytest

from playground.common.errors import BadRequest, LimitExceeded
from playground.inputs import plain_values
from playground.inputs.release import Put, Remove, Rename
from tests.support.pastes import edited, lines, moved, read, repaired


def test_no_inputs_are_an_empty_release_with_its_guesses_listed():
    release = read({})
    assert (release.name, release.namespace, release.deployer.name, release.values) == ("demo", "default", "helm3", {})
    assert len(release.assumptions) == 4


def test_later_files_win_and_every_value_keeps_its_line():
    release = read({"a.yaml": "image:\n  tag: 1\n  name: x\n", "b.yaml": "# prod\nimage:\n  tag: 1.10\n"})
    assert release.values == {"image": {"tag": 1.1, "name": "x"}}
    assert [(s.place.file, s.place.line, s.written) for s in release.settings] == [
        ("b.yaml", 3, "1.10"),
        ("a.yaml", 3, "x"),
    ]
    assert [entry.cause for entry in release.overridden] == ["later"]


def test_a_repeated_key_can_be_merged():
    paste = "a:\n  x: 1\nb: 2\na:\n  z: 3 # why\n"
    (entry,) = read(paste).overridden
    assert (entry.cause, entry.loser.path, entry.places[0].line) == ("repeated-key", ("a", "x"), 4)
    assert edited(paste, entry.repairs[0]) == "a:\n  x: 1\n  z: 3 # why\nb: 2\n"


def test_only_helm_4_reads_a_second_document():
    paste = "---\na: 1\n---\nb: 2\n"
    assert read(paste, deployer="helm4").values == {"a": 1, "b": 2}
    assert (read(paste).values, read(paste).problems[0].severity) == ({"a": 1}, "warning")
    assert read(repaired(paste)).values == {"a": 1, "b": 2}


@pytest.mark.parametrize(
    ("before", "move", "after"),
    [
        ("a: 1.10 # why\n", Put(("a",), "1.10"), 'a: "1.10" # why\n'),
        ("a: 'x'\n", Put(("a",), "z"), "a: 'z'\n"),
        ("a:\n    b: 1\nc: 2\n", Put(("a", "d", "e"), None), "a:\n    b: 1\n    d:\n        e: null\nc: 2\n"),
        ("a: {} # why\n", Put(("a", "b"), 1), "a: # why\n  b: 1\n"),
        ("a: {b: 1}\n", Put(("a", "c"), [1]), "a: {b: 1, c: [1]}\n"),
        ("a:\n- x # why\n", Put(("a",), ["x", {"k": 1, "l": 2}]), "a:\n- x # why\n- k: 1\n  l: 2\n"),
        ("a: &x\n  k: 1\nb: *x\n", Put(("b", "l"), 2), "a: &x\n  k: 1\nb:\n  <<: *x\n  l: 2\n"),
        ("# empty\n", Put(("a",), 1), "# empty\na: 1\n"),
        ('{"a": 1}', Put(("b",), "x"), '{"a": 1, "b": "x"}'),
        ("\ufeffa:\r\n  b: 1\r\n", Put(("a", "c"), 2), "\ufeffa:\r\n  b: 1\r\n  c: 2\r\n"),
        ("a:\n  b:\n    c: 1\nd: 2\n", Remove(("a", "b", "c")), "d: 2\n"),
        ("a:\n  - k: 1\n    l: 2\n", Remove(("a", 0, "k")), "a:\n  - l: 2\n"),
        ("a: [1, 2, 3]\n", Remove(("a", 1)), "a: [1, 3]\n"),
        ("enable: yes # why\nb: 1\n", Rename(("enable",), ("enabled",)), "enabled: yes # why\nb: 1\n"),
        ("a:\n  b: 1 # why\nc: 2\n", Rename(("a",), ("sub", "a")), "sub:\n  a:\n    b: 1 # why\nc: 2\n"),
        ("a:\n  b: 1\nc:\n  d: 2\n", Rename(("c",), ("a",)), "a:\n  b: 1\n  d: 2\n"),
        ("a:\n  x:\n    io/z: 1\n", Rename(("a", "x", "io/z"), ("a", "x.io/z")), "a:\n  x.io/z: 1\n"),
    ],
)
def test_a_move_changes_only_its_own_text(before, move, after):
    assert moved(before, move) == after


@pytest.mark.parametrize(
    ("paste", "named", "line", "mended"),
    [
        ("a:\n  b: 1\n\tc: 2\n", "tab", 3, "a:\n  b: 1\n  c: 2\n"),
        ("a: 1\nb: \u201cx\u201d\n", "typographic quote", 2, 'a: 1\nb: "x"\n'),
        ("a:\n\u00a0\u00a0b: 1\n", "non-breaking space", 2, "a:\n  b: 1\n"),
        ("a: 1\nb:\u00a02\nc: 3\n", "non-breaking space", 2, "a: 1\nb: 2\nc: 3\n"),
        ("a:\n  b: 1\n   c: 2\n", "not valid YAML", 3, "a:\n  b: 1\n  c: 2\n"),
        ("a: 1\nhost: *.x.io\n", "not valid YAML", 2, 'a: 1\nhost: "*.x.io"\n'),
        ('a: "x\nb: 1\n', "not valid YAML", 1, 'a: "x"\nb: 1\n'),
        ("a: {}\n  b: 1\n", "not valid YAML", 2, "a:\n  b: 1\n"),
        ("  a: 1\nb: 2\n", "is ignored", 2, "a: 1\nb: 2\n"),
        ("a: 1\n    b: 2\n    c: 3\n", "not valid YAML", 2, "a: 1\nb: 2\nc: 3\n"),
        ("a=1\n", "keys with values", 1, "a: 1\n"),
    ],
)
def test_broken_yaml_is_named_placed_and_mended(paste, named, line, mended):
    problem = read(paste).problems[0]
    assert (named in problem.message, problem.places[0].line, repaired(paste)) == (True, line, mended)


def test_odd_characters_inside_strings_are_no_problem():
    assert not read(
        'a: "\u201cx\u201d\u00a0"\nb: |\n  c: \u201cx\u201d\n  \tmake\nd: it\u2019s # \u201cx\u201d\n'
    ).problems


def test_placeholders_get_stand_ins_that_the_user_can_replace():
    paste = "host: ${domain}\nname: <my-name>\nrun: echo ${HOME}\n"
    release = read(paste)
    assert [setting.stand_in for setting in release.settings] == [True, True, False]
    assert [a.stand_in for a in release.assumptions if a.stand_in] == ["${domain}", "<my-name>"]
    assert read(paste, stand_ins={"${domain}": "x.io"}).values["host"] == "x.io"
    assert moved(paste, Rename(("host",), ("web", "host"))).startswith("web:\n  host: ${domain}\n")
    assert lines(release) == {("host",): 1, ("name",): 2, ("run",): 3}


def test_plain_values_read_back_the_same():
    release = read("a: ['on', 1.5, {b: null}]\nc: |\n  x\n")
    assert read(plain_values(release)).values == release.values


def test_invalid_options_and_oversized_pastes_are_refused():
    with pytest.raises(BadRequest, match="no Helm version"):
        read("a: 1", helm_version="9")
    with pytest.raises(LimitExceeded, match="PASTE_BYTES"):
        read("#" * 2**22)
