from playground.cli import terminal
from playground.report import Finding, Fix, Place, Report


def shown(capsys, *findings, status="complete"):
    terminal.show(Report(status, findings), with_diff=True)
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
