import json
import shutil
import subprocess

import pytest

from tests.support.stack import COMMAND, environment_for, free_port
from tests.web.samples import ARCHIVE, CHART, REFUSED

BROKEN_TEMPLATE = CHART["templates/note.yaml"].replace("nindent", "indent")


@pytest.fixture
def folder(tmp_path):
    for name, text in CHART.items():
        (tmp_path / "note" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "note" / name).write_text(text)
    (tmp_path / "mine.yaml").write_text(REFUSED)
    return tmp_path


@pytest.fixture
def check(folder):
    def run(*arguments, stdin=""):
        environment = environment_for(folder / "data", PLAYGROUND_ARTIFACT_HUB_URL="")
        command = [*COMMAND, "check", *arguments]
        return subprocess.run(command, cwd=folder, env=environment, input=stdin, capture_output=True, text=True)

    return run


@pytest.fixture
def on_server(check, stack):
    return lambda *arguments, **options: check("--server", stack.url, *arguments, **options)


def test_fixing_in_the_process_keeps_bom_line_endings_comments_and_mode(check, folder):
    values = folder / "mine.yaml"
    values.write_bytes("\ufefflabels:  # café 🎈\r\n  public: true\r\n  tier: 1\r\n".encode())
    values.chmod(0o640)
    done = check("--chart", "note", "--fix", "--json", "mine.yaml")
    assert (done.returncode, json.loads(done.stdout)["findings"]) == (0, [])
    assert values.read_bytes() == '\ufefflabels:  # café 🎈\r\n  public: "true"\r\n  tier: "1"\r\n'.encode()
    assert values.stat().st_mode & 0o777 == 0o640


def test_the_terminal_shows_the_line_the_cause_and_the_fix(on_server):
    done = on_server("--chart", "note", "./mine.yaml")
    assert done.returncode == 1
    for shown in ("--> ./mine.yaml:2:3", "2 |   public: true\n", "|   ^^^^", "your input", '+  public: "true"'):
        assert shown in done.stdout


def test_a_charts_own_fault_is_patched_in_its_folder(on_server, folder):
    (folder / "note/templates/note.yaml").write_text(BROKEN_TEMPLATE)
    (folder / "mine.yaml").write_text("labels:\n  a: b\n  c: d\n")
    assert on_server("--chart", "note", "--fix", "mine.yaml").returncode == 0
    assert (folder / "note/templates/note.yaml").read_text() != BROKEN_TEMPLATE


def test_a_file_that_the_chart_only_links_to_is_not_patched(on_server, folder):
    (folder / "elsewhere.yaml").write_text(BROKEN_TEMPLATE)
    (folder / "note/templates/note.yaml").unlink()
    (folder / "note/templates/note.yaml").symlink_to(folder / "elsewhere.yaml")
    (folder / "mine.yaml").write_text("labels:\n  a: b\n  c: d\n")
    assert on_server("--chart", "note", "--fix", "mine.yaml").returncode == 1
    assert (folder / "elsewhere.yaml").read_text() == BROKEN_TEMPLATE


def test_a_local_chart_that_the_paste_names_is_uploaded(on_server):
    done = on_server("--json", "-", stdin="helm install mine ./note --set text=hi\n")
    assert (done.returncode, json.loads(done.stdout)["setup"]["chart_name"]) == (0, "note")


def test_options_reach_the_check(on_server, folder):
    (folder / "note.tgz").write_bytes(ARCHIVE)
    options = ["--release=mine", "--namespace=here", "--deployer=flux", "--upgrade-from=note"]
    setup = json.loads(on_server("--chart=note.tgz", *options, "--json").stdout)["setup"]
    assert (setup["release"], setup["namespace"], setup["deployer"]) == ("mine", "here", "flux")


def test_the_plain_values_can_be_printed(on_server):
    done = on_server("--print-values", "-", stdin="helm install mine ./note --set labels.tier=web\n")
    assert (done.returncode, done.stdout) == (0, "labels:\n  tier: web\n")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["absent.yaml"], "absent.yaml cannot be read"),
        (["latin.yaml"], "latin.yaml is not UTF-8"),
        (["cut.yaml"], "cut.yaml is not UTF-16"),
        (["--deployer=kustomize", "mine.yaml"], "helm3"),
        (["--stand-in=name", "mine.yaml"], "NAME=VALUE"),
        ([], "Give a FILE"),
    ],
)
def test_json_is_a_report_even_for_a_mistaken_command(check, folder, arguments, said):
    (folder / "latin.yaml").write_text("text: café", encoding="latin-1")
    (folder / "cut.yaml").write_bytes(REFUSED.encode("utf-16")[:-1])
    done = check("--json", *arguments)
    assert done.returncode == 1
    assert said in json.loads(done.stdout)["findings"][0]["message"]


def test_an_unreachable_server_is_a_failure_and_not_an_error(check):
    done = check("--server", f"http://127.0.0.1:{free_port()}", "--chart=note", "--json", "mine.yaml")
    assert (done.returncode, json.loads(done.stdout)["status"]) == (2, "failed")


def test_checking_on_a_server_imports_neither_the_engine_nor_django(on_server, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = on_server("--chart=note", "--json", "mine.yaml")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "msgspec" in imported
    assert imported.isdisjoint({"playground.evaluate", "django", "celery", "httpx", "rich"})


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_utf_16_file_is_read_and_fixed_in_its_encoding(on_server, folder, encoding):
    text = "\ufefflabels:  # café 🎈\r\n  public: true\r\n"
    (folder / "mine.yaml").write_bytes(text.encode(encoding))
    assert on_server("--chart=note", "--fix", "mine.yaml").returncode == 0
    assert (folder / "mine.yaml").read_bytes() == text.replace("true", '"true"').encode(encoding)


def test_helm_4_cannot_read_a_utf_16_file(on_server, folder):
    (folder / "mine.yaml").write_text("text: hi\n", encoding="utf-16")
    done = on_server("--chart=note", "--deployer=helm4", "mine.yaml")
    assert done.returncode == 1 and "`mine.yaml` is UTF-16, which Helm 4 cannot read" in done.stdout


def test_an_ascii_terminal_gets_escapes(on_server, folder, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    (folder / "mine.yaml").write_text("labels: {note: café, public: true}\n")
    done = on_server("--chart=note", "--diff", "mine.yaml")
    assert (done.returncode, done.stderr) == (1, "")
    assert "| labels: {note: caf\\xe9, public: true}\n    |" + " " * 25 + "^" * 12 in done.stdout


def test_the_local_chart_of_an_old_paste_is_uploaded(on_server, folder):
    shutil.copytree(folder / "note", folder / "older")
    (folder / "older/Chart.yaml").write_text("apiVersion: v2\nname: note\nversion: 0.0.7\n")
    (folder / "old.sh").write_text("helm install mine ./older\n")
    done = on_server("--upgrade-from-values=old.sh", "-", stdin="helm upgrade mine ./note\n")
    assert "The installed release (note 0.0.7)" in done.stdout
