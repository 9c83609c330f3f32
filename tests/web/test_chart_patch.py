import subprocess
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from playground.request import CheckRequest, File
from playground.web.chart_files import chart_patch
from tests.support.repositories import write_files

NAMES = st.sampled_from(["values.yaml", "templates/a.yaml", "templates/with space.yaml", "templates/größe.tpl"])
PIECES = st.sampled_from(["a: 1", "\n", "\n", "\r\n", "\r", "--- a/b", "@@ -1 +1 @@", "\\", "é", "\x0c", "\ufeff", " "])
CHARTS = st.dictionaries(NAMES, st.lists(PIECES, min_size=1, max_size=12).map("".join))


def files(texts):
    return tuple(File(f"chart/{name}", text) for name, text in texts.items())


@settings(max_examples=30)
@given(CHARTS, CHARTS)
def test_git_apply_turns_the_chart_into_the_edited_one_in_any_folder_of_a_repository(before, after):
    patch = chart_patch(CheckRequest(chart_files=files(after)), None, files(before))
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
        chart = write_files(
            Path(folder, "charts/app"), {"Chart.yaml": b""} | {k: v.encode() for k, v in before.items()}
        )
        subprocess.run(["git", "apply", "--allow-empty"], input=patch.encode(), cwd=chart, check=True)
        found = {str(path.relative_to(chart)): path.read_bytes().decode() for path in chart.rglob("*.*")}
    assert found == {"Chart.yaml": "", **after}
