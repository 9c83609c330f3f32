import pytest

from playground.charts.reference import ChartReference
from playground.common.errors import BadRequest, LimitExceeded
from playground.inputs.release import Put, Remove, Rename
from tests.support.pastes import edited, lines, moved, read, repaired

INSTALL = "helm install x ./x "


def test_a_terminal_session_gives_the_chart_and_options():
    release = read(
        "$ helm repo add ex https://charts.example.com\n"
        '"ex" has been added to your repositories\n'
        "$ sudo helm upgrade --install web ex/web -n prod --version=1.2.3 \\\n"
        ">   --no-hooks --set=a=1 | tee log\n"
        "Error: it didn't go well\n"
    )
    assert (release.name, release.namespace, release.deployer.run_hooks) == ("web", "prod", False)
    assert release.chart == ChartReference("web", "https://charts.example.com", "1.2.3")
    assert (lines(release), release.problems, release.reported_error) == ({("a",): 4}, (), "Error: it didn't go well")


def test_options_replace_what_the_paste_says():
    paste = "helm install x bitnami/redis --version 1.0.0"
    assert read(paste, version="2").chart == ChartReference("bitnami/redis", version="2")
    assert read(paste, chart="other/x", release="y").chart == ChartReference("other/x")
    assert read(paste, helm_version="4.1").deployer.server_side


def test_the_shell_has_its_say_before_helm():
    paste = "export TAG=v1\n" + INSTALL + r"""--set a\.b=1 --set 'c\.d=$x' --set "e=$TAG \"q\"" --set f=$'1\n2'"""
    assert read(paste).values == {"a": {"b": 1}, "c.d": "$x", "e": 'v1 "q"', "f": "1\n2"}


def test_unknown_variables_and_files_get_stand_ins():
    release = read("OTHER=$(date)\n" + INSTALL + "-f /etc/passwd --set a=$HOST,b=1 --set c=<my-name>")
    assert [setting.stand_in for setting in release.settings] == [True, False, True]
    assert {a.stand_in for a in release.assumptions} == {"", "/etc/passwd", "$HOST", "<my-name>"}


def test_files_are_found_by_path_then_by_name_and_the_rest_come_later():
    files = {"dev/v.yaml": "a: dev\n", "prod/v.yaml": "a: prod\nb: 1\n", "cert.pem": "x,y\n"}
    release = read({"run.sh": INSTALL + "-f ./env/prod/v.yaml --set-file c=certs/cert.pem", **files})
    assert (release.values, release.flags) == ({"a": "dev", "b": 1, "c": "x,y\n"}, ())


@pytest.mark.parametrize(
    "paste",
    [
        "# values\nhelm install x ./x -f - <<EOF\na: 1.10\nEOF\n",
        "# values\ncat <<'EOF' | helm install x ./x -f -\na: 1.10\nEOF\n",
        "# values\ncat > v.yaml <<EOF\na: 1.10\nEOF\nhelm install x ./x -f v.yaml\n",
    ],
)
def test_values_in_a_heredoc_are_read_and_edited(paste):
    assert lines(read(paste)) == {("a",): 3}
    assert moved(paste, Put(("a",), "1.10")) == paste.replace("1.10", '"1.10"')


def test_a_flag_written_last_that_loses_can_be_made_to_count():
    paste = INSTALL + "--set-string tag=1 --set tag=2"
    (entry,) = read(paste).overridden
    assert (entry.cause, edited(paste, entry.repairs[0])) == ("precedence", INSTALL + "--set tag=2")


def test_one_of_several_commands_can_be_chosen():
    paste = "helm install a ./x --set k=1\nhelm install b ./x --set k=2\n"
    assert (read(paste).resources, read(paste, resource="b").values) == (("a", "b"), {"k": 2})
    with pytest.raises(BadRequest, match="Choose from a, b"):
        read(paste, resource="c")


@pytest.mark.parametrize(
    ("before", "move", "after"),
    [
        ('--set id="123"', Put(("id",), "123"), '--set-string id="123"'),
        ("--set a=1,id=123,b=2", Put(("id",), "123"), "--set a=1,b=2 --set-string id=123"),
        ("--set-string on=false", Put(("on",), False), "--set on=false"),
        ("--set a=x,b=y", Put(("a",), "x,b=y"), "--set 'a=x\\,b=y'"),
        ('--set "a=$ID,b=y"', Rename(("b",), ("c",)), '--set "a=$ID,c=y"'),
        ("--set a.x\\.io/z=1", Rename(("a", "x", "io/z"), ("a", "x.io/z")), "--set 'a.x\\.io/z=1'"),
        ("--set 'l[0]=a' --set 'l[2]=b'", Rename(("l", 2), ("l", 1)), "--set 'l[0]=a' --set 'l[1]=b'"),
        ("--set 'l[0]=a' --set 'l[2]=b'", Remove(("l", 1)), "--set 'l[0]=a' --set 'l[1]=b'"),
        ("\\\n  --set a=1 \\\n  --wait", Put(("b",), None), "\\\n  --set a=1 \\\n  --set b=null \\\n  --wait"),
        ("\\\n  --wait \\\n  --set a=1\n", Remove(("a",)), "\\\n  --wait\n"),
        ("--set pw=pa$word", Put(("pw",), "pa$word"), "--set 'pw=pa$word'"),
    ],
)
def test_a_move_changes_only_its_own_words(before, move, after):
    assert moved(INSTALL + before, move) == INSTALL + after


@pytest.mark.parametrize(
    ("flags", "cause", "text"),
    [("--set 'p=C:\\dir'", "backslash", "C:\\dir"), ("--set pw=pa$word", "expansion", "pa$word"),
     ("--set 'p={\"k\":1}'", "braces", '{"k":1}'), ("--set p=a=1,b=2", "comma", "a=1,b=2")],
)  # fmt: skip
def test_text_that_is_not_taken_literally_is_noted(flags, cause, text):
    assert [(each.cause, each.text) for each in read(INSTALL + flags).reshaped] == [(cause, text)]


@pytest.mark.parametrize(
    ("broken", "mended"),
    [
        ("--set a=x,y,b.c=1", "--set 'a=x\\,y,b.c=1'"),
        ("--set a=x\\,y", "--set 'a=x\\,y'"),
        ('--set "a=$A,$B"', '--set "a=$A\\\\,$B"'),
        ("--set 'a={{ .x }}'", "--set 'a=\\{{ .x }}'"),
        ("\\ \n  --set a=1", "\\\n  --set a=1"),
        ("--wait\n  --set a=1", "--wait \\\n  --set a=1"),
        ("--set a=1, b=2", "--set a=1,b=2"),
        ("--set a=two words", "--set 'a=two words'"),
        ("--set a=1 b=2", "--set a=1 --set b=2"),
        ("--set-sting a=1", "--set-string a=1"),
        ('--set "a=1 \\\n  --wait', '--set "a=1" \\\n  --wait'),
        ("--set a=\u201cx y\u201d", '--set a="x y"'),
        ("\u2013set a=1", "--set a=1"),
        ("--set\u00a0a=1", "--set a=1"),
    ],
)
def test_a_broken_command_is_an_error_that_can_be_mended(broken, mended):
    assert read(INSTALL + broken).problems[0].severity == "error"
    assert repaired(INSTALL + broken) == INSTALL + mended
    assert not read(INSTALL + mended).problems


def test_a_set_under_a_null_blames_both_lines():
    paste = {"run.sh": INSTALL + "-f v.yaml --set a.b=1", "v.yaml": "c: 1\na:\n"}
    assert [(place.file, place.line) for place in read(paste).problems[0].places] == [("run.sh", 1), ("v.yaml", 2)]
    assert read(repaired(paste)).values == {"c": 1, "a": {"b": 1}}


def test_variables_that_hold_flags_are_no_fault():
    release = read('FLAGS="--set a=1"\n' + INSTALL + '$FLAGS `# why` $EXTRA "$@" --set tag=v$version')
    assert (release.values["a"], release.problems, release.reshaped) == (1, (), ())


def test_a_step_of_a_pipeline_is_read_as_its_command():
    release = read("- name: Deploy\n  run: |\n    " + INSTALL + "\\\n      --set tag=${{ github.sha }}\n")
    assert [(setting.place.line, setting.stand_in) for setting in release.settings] == [(4, True)]


def test_json_whose_quotes_the_shell_removes_can_be_mended():
    assert read(repaired(INSTALL + '--set-json a={"k":1}')).values == {"a": {"k": 1}}


def test_huge_gaps_in_lists_are_refused():
    with pytest.raises(LimitExceeded, match="LIST_GAPS"):
        read(INSTALL + "--set a[65536]=1 --set b[65536]=1")
