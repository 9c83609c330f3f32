import re
from pathlib import Path

from playground.common import limits

ROOT = Path(__file__).parents[2]


def shown(limit):
    if "BYTES" not in limit.name:
        return f"{limit.default:,}"
    units = {"GiB": limits.GIB, "MiB": limits.MIB, "KiB": limits.KIB, "bytes": 1}
    return next(f"{limit.default // size} {unit}" for unit, size in units.items() if limit.default % size == 0)


def test_the_page_of_limits_equals_the_table():
    rows = re.findall(r"^\| `[A-Z_]+` \|.*", (ROOT / "docs/limits.md").read_text(), re.MULTILINE)
    assert rows == [f"| `{limit.name}` | {shown(limit)} | {limit.what} |" for limit in limits.ALL]


def test_every_limit_is_in_the_table_and_in_use():
    source = "".join(path.read_text() for path in (ROOT / "playground").rglob("*.py") if path.name != "limits.py")
    assert not re.findall(r"\bLimit\(.*", source)
    assert [limit.name for limit in limits.ALL if not re.search(rf"\b{limit.name}\b", source)] == []


def test_every_promise_names_a_test_that_exists():
    page = (ROOT / "docs/security.md").read_text()
    tests = "".join(f"{path.name}\n{path.read_text()}" for path in (ROOT / "tests").rglob("test_*.py"))
    assert [name for name in re.findall(r"\btest_\w+", page) if not re.search(rf"\b{name}\b", tests)] == []
    promises = [row for row in page.splitlines() if row.startswith("| ") and not row.startswith(("| Promise", "| ---"))]
    assert promises and [row for row in promises if "test_" not in row] == []
