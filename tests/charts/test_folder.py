import random
import subprocess
import sys

import pytest

from playground.charts.archive import pack, unpack
from playground.charts.folder import read_folder
from playground.common.errors import BadRequest
from playground.tools import programs
from tests.support.repositories import chart_files, write_files

NAMES = "a.txt b.md .hidden ci/a.txt ci/deep/b.md docs/ci/c.txt docs/[x].md x/ci templates/.swap templates/s/.kept"
RULES = [
    *("*.txt", "ci/", "ci", "/ci", "/*.md", "ci/*", "*/a.txt", "docs/ci/", "?.md", "[ab].*", "[^a-c].txt", "  b.md  "),
    *("# a.txt", "", "\\[x\\].md", "d*s/*i", ".*", "![A-Za-z]*", "![^b]*", "*/*/*", "[c-a].txt", "./a.txt"),
]


@pytest.mark.parametrize("seed", range(20))
def test_helmignore_leaves_the_files_that_helm_packages(tmp_path, seed):
    rules = random.Random(seed).sample(RULES, 3)
    ignore = "\ufeff" * (seed % 2) + ["\n", "\r\n"][seed % 3 == 0].join(rules)
    folder = write_files(
        tmp_path / "demo", chart_files(files=dict.fromkeys(NAMES.split(), "") | {".helmignore": ignore})
    )
    helm = [programs.helm("3").path(), "package", folder, "--destination", tmp_path]
    subprocess.run(helm, check=True, capture_output=True, env={"HOME": tmp_path})
    assert set(read_folder(folder)) == set(unpack((tmp_path / "demo-1.0.0.tgz").read_bytes()))


@pytest.mark.parametrize(
    ("rule", "cause"), [("**/a", "line 2.*double-star"), ("[a", "line 2.*syntax error"), ("!a.txt", "hides its Chart")]
)
def test_a_rule_that_helm_fails_on_is_explained(tmp_path, rule, cause):
    with pytest.raises(BadRequest, match=cause):
        read_folder(write_files(tmp_path, chart_files(files={".helmignore": f"# first\n{rule}"})))


def test_links_are_followed_and_packed_subcharts_unpacked(tmp_path):
    folder = write_files(tmp_path / "demo", chart_files(files={"charts/db-1.0.0.tgz": pack(chart_files("db"))}))
    (folder / "shared").symlink_to(write_files(tmp_path / "shared", {"a": b"shared"}))
    files = read_folder(folder)
    assert files["shared/a"] == b"shared"
    assert chart_files("db")["Chart.yaml"] in files.values()


def test_a_link_in_a_loop_ends_in_a_message(tmp_path):
    (write_files(tmp_path, chart_files()) / "loop").symlink_to(".")
    with pytest.raises(BadRequest, match="loop/loop"):
        read_folder(tmp_path)


def test_a_dependency_beside_the_folder_comes_along(tmp_path):
    write_files(tmp_path / "common", chart_files("common"))
    needs = [{"name": "common", "version": "1.x", "repository": "file://../common"}]
    assert "charts/common/values.yaml" in read_folder(write_files(tmp_path / "app", chart_files(dependencies=needs)))


def test_reading_local_charts_imports_no_network_library():
    code = "import sys, playground.charts.source; print({'httpcore', 'httpx', 'dulwich'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
