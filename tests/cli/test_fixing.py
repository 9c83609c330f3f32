import pytest

from playground.cli.fixing import fix_all
from playground.common.errors import Unavailable
from playground.report import Edit, Finding, Fix, Report
from playground.request import CheckRequest, File


def offering(edit, target="input"):
    return Report("complete", (Finding("rule", "error", "", fixes=(Fix("", (edit,), target),)),))


def fix(path, check, chart_folder=None):
    applied = []
    request = CheckRequest((File(str(path), path.read_text()),))
    fix_all(request, check, lambda _: chart_folder, lambda _, fix: applied.append(fix))
    return applied


@pytest.fixture
def values(tmp_path):
    (tmp_path / "values.yaml").write_text("a")
    return tmp_path / "values.yaml"


def test_fixes_that_undo_each_other_stop(values):
    def check(request):
        return offering(Edit(str(values), 0, 1, "b" if request.inputs[0].text == "a" else "a"))

    assert len(fix(values, check)) == 1
    assert values.read_text() == "b"


def test_a_file_saved_during_the_check_is_left_alone(values):
    def check(request):
        values.write_text("typed meanwhile")
        return offering(Edit(str(values), 0, 1, "b"))

    with pytest.raises(Unavailable, match="changed while"):
        fix(values, check)
    assert values.read_text() == "typed meanwhile"


@pytest.mark.parametrize("target", ["input", "chart"])
def test_a_report_cannot_edit_a_file_that_was_not_given(values, tmp_path, target):
    (tmp_path / "chart").mkdir()
    (tmp_path / "other").write_text("kept")
    name = "chart/../other" if target == "chart" else str(tmp_path / "other")
    assert fix(values, lambda _: offering(Edit(name, 0, 1, "b"), target), tmp_path / "chart") == []
    assert (tmp_path / "other").read_text() == "kept"


def test_a_linked_input_stays_a_link(values, tmp_path):
    link = tmp_path / "link.yaml"
    link.symlink_to(values)
    fix(link, lambda _: offering(Edit(str(link), 0, 1, "b")))
    assert link.is_symlink() and values.read_text() == "b"


def test_neither_of_two_equally_good_readings_is_applied(values):
    readings = tuple(Fix("", (Edit(str(values), 0, 1, text),)) for text in "bc")
    report = Report("complete", (Finding("rule", "warning", "", fixes=readings, ambiguous=True),))

    assert fix(values, lambda _: report) == []
    assert values.read_text() == "a"
