import os
import subprocess

from playground.tools.programs import BUBBLEWRAP
from playground.tools.sandbox import bubblewrap
from tests.support.stack import COMMAND, environment_for, eventually, free_port

INSTALL_ONE = [COMMAND[0], "-c", "from playground.tools.programs import BUBBLEWRAP; BUBBLEWRAP.path()"]


def doctor(environment, *before):
    done = subprocess.run([*before, *COMMAND, "doctor"], env=environment, capture_output=True, text=True)
    broken = [line.removeprefix("BROKEN  ") for line in done.stdout.splitlines() if line.startswith("BROKEN")]
    assert (done.returncode, done.stderr) == (int(bool(broken)), "")
    return dict(line.split(": ", 1) for line in broken)


def test_an_interrupted_install_is_made_afresh(tmp_path):
    environment = {**os.environ, "PLAYGROUND_PROGRAMS_DIR": str(tmp_path)}
    prefix = tmp_path / BUBBLEWRAP.prefix.name
    with subprocess.Popen(INSTALL_ONE, env=environment) as install:
        eventually(lambda: list(tmp_path.glob("*.download")))
        install.kill()
    (prefix / "bin").mkdir(parents=True, exist_ok=True)
    (prefix / "bin/bwrap").write_text("half a program")
    subprocess.run(INSTALL_ONE, env=environment, check=True)
    assert BUBBLEWRAP.version in subprocess.check_output([prefix / "bin/bwrap", "--version"], text=True)
    assert list(tmp_path.glob("*.download")) == []


def test_programs_installed_ahead_serve_a_check_with_no_network(tmp_path):
    environment = environment_for(tmp_path, PLAYGROUND_KUBE_VERSIONS="1.34")
    subprocess.run([*COMMAND, "install"], env=environment, check=True)
    (tmp_path / "chart").mkdir()
    (tmp_path / "chart/Chart.yaml").write_text("apiVersion: v2\nname: empty\nversion: 1.0.0\n")
    offline = [bubblewrap(), "--unshare-net", "--dev-bind", "/", "/", *COMMAND]
    check = [*offline, "check", "--chart", tmp_path / "chart", "--helm-version=3.16", "--json"]
    assert '"status":"complete"' in subprocess.check_output(check, env=environment, text=True)


def test_the_doctor_finds_nothing_wrong_with_a_running_server(stack):
    assert doctor(stack.environment) == {}


def test_the_doctor_says_how_to_mend_redis_and_the_database(tmp_path):
    closed = f"127.0.0.1:{free_port()}"
    broken = doctor(environment_for(tmp_path, REDIS_URL=f"redis://{closed}", DATABASE_URL=f"postgres://a:b@{closed}/c"))
    assert broken.keys() == {"redis", "database"}
    assert "REDIS_URL" in broken["redis"] and "DATABASE_URL" in broken["database"]


def test_the_doctor_names_a_misspelt_limit(tmp_path):
    assert "no such limit" in doctor(environment_for(tmp_path, PLAYGROUND_MAX_PASTE="1"))["settings"]


def test_the_doctor_gives_ubuntus_remedy_where_user_namespaces_are_restricted(tmp_path):
    (tmp_path / "apparmor_restrict_unprivileged_userns").write_text("1\n")
    restricted = [bubblewrap(), "--unshare-user", "--disable-userns", "--dev-bind", "/", "/"]
    done = subprocess.run(
        [*restricted, "--ro-bind", tmp_path, "/proc/sys/kernel", *COMMAND, "doctor"],
        env=environment_for(tmp_path / "data"),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "BROKEN  sandbox" in done.stdout
    assert done.stdout.count("apparmor_parser") == 1
