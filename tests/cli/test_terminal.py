from playground.cli import terminal
from playground.report import DiffLine, Finding, Fix, Hunk, ObjectDiff, Place, Report, Reproduction
from playground.verdict import WHOLE


def shown(capsys, *findings, status="complete"):
    terminal.show(Report(status, findings, coverage=WHOLE), with_diff=True)
    return capsys.readouterr().out


def test_text_is_never_read_as_markup_or_as_an_escape(capsys):
    text = "[red]:smile:\x1b[2J\x9b\r"
    place, fix = Place(text, 1, 1, label=text, snippet=text), Fix(text, (), patch=text)
    output = shown(capsys, Finding("rule", "error", text, (place,), (fix,), text, text, text))
    assert output.count(r"[red]:smile:\x1b[2J\x9b") == 9
    assert not {"\x1b", "\x9b", "\r"} & set(output)


def test_carets_stand_under_the_place_after_wide_characters(capsys):
    place = Place("values.yaml", 3, 3, column=5, end_column=9, label="here", snippet="名前: true")
    assert "  3 | 名前: true\n    |       ^^^^ here\n" in shown(capsys, Finding("rule", "error", "", (place,)))


def test_a_check_that_could_not_finish_never_reads_as_clean(capsys):
    assert "No errors" in shown(capsys)
    assert "No errors" not in shown(capsys, status="incomplete") + shown(capsys, status="failed")


def test_noise_is_folded_unless_it_is_asked_for(capsys):
    noise = (
        DiffLine("removed", "chart: a-1", 1, noise="version"),
        DiffLine("added", "chart: a-2", None, 1, noise="version"),
    )
    diff = (
        ObjectDiff("Service/a", "changed", (Hunk(noise),), noise=2),
        ObjectDiff("Pod/a", "changed", (Hunk((*noise, DiffLine("added", "size: 2", None, 2))),), added=1, noise=2),
    )
    report = Report("complete", diff=diff, compared="Two sides.")
    terminal.show(report, with_diff=True)
    output = capsys.readouterr().out
    assert output.startswith("Pod/a (changed)\n@@ line 1\n chart: a-2\n+size: 2\n\n")
    assert "Objects: 1 changed, 1 unchanged. 4 lines of noise" in output
    terminal.show(report, with_diff=True, with_noise=True)
    assert "Service/a (changed)\n@@ line 1\n-chart: a-1\n+chart: a-2\n" in capsys.readouterr().out


def test_an_error_that_could_not_be_tried_is_not_said_to_be_absent(capsys):
    terminal.show(Report("complete", reproduction=Reproduction("Error: no", False, tried=False)), with_diff=False)
    assert "could not be tried" in capsys.readouterr().out
