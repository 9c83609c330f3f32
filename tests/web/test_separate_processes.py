import secrets
import subprocess

from playground.tools.programs import REDIS
from tests.support.stack import COMMAND, environment_for, free_port, running_stack, started
from tests.web.samples import ARCHIVE, REFUSED, check_of


def test_web_and_worker_share_an_upload_through_postgresql_alone(tmp_path, postgres_url):
    port = str(free_port())
    shared = {
        "DATABASE_URL": postgres_url,
        "REDIS_URL": f"redis://127.0.0.1:{port}/0",
        "PLAYGROUND_SECRET_KEY": secrets.token_urlsafe(50),
    }
    environment = environment_for(tmp_path / "worker", **shared)
    subprocess.run([*COMMAND, "manage", "migrate", "--skip-checks"], env=environment, check=True)
    with (
        started(["--bind", "127.0.0.1", "--port", port, "--save", ""], {}, tmp_path / "redis.log", [REDIS.path()]),
        started(["worker", "--processes=1"], environment, tmp_path / "worker.log"),
        running_stack(tmp_path, "web", **shared) as web,
    ):
        report = web.check(check_of(REFUSED, chart=web.upload(ARCHIVE)))
    assert (report["setup"]["chart_name"], report["findings"][0]["severity"]) == ("note", "error")
