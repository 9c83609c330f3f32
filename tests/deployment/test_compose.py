"""docker-compose.yml as Compose reads it, and its commands as processes."""

import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass

import psycopg
import pytest

from playground.tools.programs import REDIS
from tests.deployment.containers import ROOT, container
from tests.safety.samples import with_expression
from tests.support.stack import COMMAND, Stack, environment_for, eventually, free_port, running_stack, started
from tests.web.samples import ARCHIVE, REFUSED, check_of, held_chart, outcome, start


@pytest.mark.parametrize("lacking", ["POSTGRES_PASSWORD", "PLAYGROUND_SECRET_KEY"])
def test_there_is_no_default_secret(compose_config, lacking):
    done = compose_config(**dict.fromkeys({"POSTGRES_PASSWORD", "PLAYGROUND_SECRET_KEY"} - {lacking}, "x"))
    assert done.returncode != 0 and lacking in done.stderr


def test_only_the_web_port_is_published_and_only_on_loopback(services):
    ports = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", ())]
    assert ports == [("web", "127.0.0.1")]


def test_no_service_has_root_or_a_privilege(services):
    image_user = [line for line in (ROOT / "Dockerfile").read_text().splitlines() if line.startswith("USER ")][-1][5:]
    for service in services.values():
        assert service.get("user", image_user if "build" in service else "root") not in ("root", "0", "0:0")
        assert (service["cap_drop"], service["read_only"]) == (["ALL"], True)
        assert "no-new-privileges:true" in service["security_opt"]
        assert not {"privileged", "cap_add", "devices", "pid", "network_mode"} & service.keys()
    assert [name for name, service in services.items() if service["security_opt"][1:]] == ["worker"]


def test_only_the_database_keeps_anything(services):
    assert [name for name, service in services.items() if "volumes" in service] == ["postgres"]


@dataclass
class Deployment:
    web: Stack
    workers: list
    run: object  # a service's name and a command, to its result


@pytest.fixture(scope="module")
def deployment(services, new_database, tmp_path_factory):
    folder, redis_port = tmp_path_factory.mktemp("deployment"), str(free_port())
    private = folder / "private"
    private.mkdir()
    variables = {
        **services["web"]["environment"],
        "DATABASE_URL": new_database(),
        "REDIS_URL": f"redis://127.0.0.1:{redis_port}/0",
        "PLAYGROUND_DATA_DIR": str(private / "data"),
        "PLAYGROUND_WORKER_PROCESSES": "1",
        "PLAYGROUND_ALLOWED_CHART_HOSTS": "127.0.0.1",
        "TMPDIR": str(private),
    }
    environment = environment_for(private, **variables)

    def inside(name):
        return container(services[name], private)

    def run(name, *command):
        return subprocess.run([*inside(name), *command], env=environment, capture_output=True, text=True)

    migrated = run("migrate", *COMMAND, *services["migrate"]["command"])
    assert migrated.returncode == 0, migrated.stderr
    with ExitStack() as running:
        redis = [*services["redis"]["command"][1:], "--bind", "127.0.0.1", "--port", redis_port]
        running.enter_context(started(redis, {}, folder / "redis.log", [*inside("redis"), REDIS.path()]))
        worker = services["worker"]["command"], environment, folder / "server.log", [*inside("worker"), *COMMAND]
        workers = [running.enter_context(started(*worker)) for _ in range(2)]
        on_loopback = [*services["web"]["command"], "--host=127.0.0.1"]
        web = running.enter_context(
            running_stack(folder, *on_loopback, command=[*inside("web"), *COMMAND], **variables)
        )
        web.http.headers.update({"Host": "charts.example", "X-Forwarded-Proto": "https"})
        eventually(lambda: web.http.get("/healthz").json()["interactive_workers"] == 2)
        yield Deployment(web, workers, run)


def test_two_workers_with_no_shared_folder_both_check_an_upload(deployment):
    web = deployment.web
    reference = web.upload(ARCHIVE)
    with held_chart() as chart:
        bodies = [check_of(REFUSED, chart=reference, upgrade_from=chart.check()["chart"]) for _ in range(2)]
        jobs = [start(web, body) for body in bodies]
        assert chart.wait_until_asked() and chart.wait_until_asked()  # so each worker holds one
        chart.opened.set()
        assert [outcome(web, job)[1]["findings"][0]["severity"] for job in jobs] == ["error"] * 2


def test_helm_4_and_opentofu_run_under_the_workers_profile(deployment):
    report = deployment.web.check(with_expression('upper("confined")') | {"helm_version": "4"})
    assert (report["status"], "CONFINED" in str(report["diff"])) == ("complete", True)


def test_the_workers_profile_refuses_what_it_does_not_list(deployment):
    done = deployment.run("worker", sys.executable, "-c", "import os; os.sched_getscheduler(0)")
    assert "Function not implemented" in done.stderr


def test_the_health_checks_pass(deployment, services):
    _, _, *web = (
        part.replace(":8000", f":{deployment.web.http.base_url.port}")
        for part in services["web"]["healthcheck"]["test"]
    )
    _, _, *worker = services["worker"]["healthcheck"]["test"]
    assert deployment.run("web", sys.executable, *web).returncode == 0
    report = deployment.run("worker", *COMMAND, *worker).stdout.splitlines()
    # The image has every program. This machine has those that the tests use.
    assert [line.split()[:2] for line in report if " programs: " not in line] == [
        ["ok", f"{part}:"] for part in ("sandbox", "folders", "settings", "redis", "database")
    ]


def test_djangos_deployment_check_is_clean(deployment):
    done = deployment.run("web", *COMMAND, "manage", "check", "--deploy", "--fail-level=WARNING")
    assert "no issues (0 silenced)" in done.stdout, done.stderr


def test_plain_http_is_redirected_and_https_is_pinned(deployment):
    plain = deployment.web.http.get("/", headers={"X-Forwarded-Proto": "http"})
    assert (plain.status_code, plain.headers["location"]) == (301, "https://charts.example/")
    assert "max-age=31536000" in deployment.web.http.get("/").headers["strict-transport-security"]


def test_service_resumes_when_the_database_drops_its_connections(deployment):
    web = deployment.web
    link = web.share(check_of(chart=web.upload(ARCHIVE)))["id"]
    with psycopg.connect(web.environment["DATABASE_URL"]) as database:
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        assert database.execute(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}").fetchall()
    assert web.http.get(f"/api/v1/links/{link}").status_code == 200
    assert web.check(check_of(chart=web.upload(ARCHIVE)))["status"] == "complete"


def test_one_worker_is_enough_and_none_is_not_ready(deployment):
    web, (first, second) = deployment.web, deployment.workers
    first.terminate()
    eventually(lambda: web.http.get("/healthz").json()["interactive_workers"] == 1)
    assert web.check(check_of())["status"] == "complete"
    second.terminate()
    assert eventually(lambda: web.http.get("/readyz").status_code == 503)
