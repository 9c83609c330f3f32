import socket
import subprocess
import time

import kombu
import pytest
import redis

from playground.site.environment import redis_url
from playground.tools import programs
from tests.charts.certificates import self_signed
from tests.support.repositories import closed_port


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    self_signed(folder := tmp_path_factory.mktemp("redis"), "localhost")
    with closed_port() as port:
        pass
    options = f"--port 0 --bind 127.0.0.1 --tls-port {port} --tls-auth-clients no"
    command = [programs.REDIS.path(), *options.split(), "--tls-cert-file", "cert.pem", "--tls-key-file", "key.pem"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        with socket.socket() as probe:
            while probe.connect_ex(("127.0.0.1", port)):
                assert process.poll() is None
                time.sleep(0.01)
        yield port, folder / "cert.pem"
        process.kill()


def through_celery():
    with kombu.Connection(redis_url()) as connection:
        return connection.ensure_connection(max_retries=0).connected


@pytest.mark.parametrize("ping", [through_celery, lambda: redis.Redis.from_url(redis_url()).ping()])
def test_rediss_trusts_only_a_known_certificate_for_that_host(server, monkeypatch, ping):
    port, certificate = server
    monkeypatch.setenv("REDIS_URL", f"rediss://localhost:{port}/0?ssl_ca_certs={certificate}")
    assert ping()
    for url in f"rediss://localhost:{port}/0", f"rediss://127.0.0.1:{port}/0?ssl_ca_certs={certificate}":
        monkeypatch.setenv("REDIS_URL", url)
        with pytest.raises(
            (redis.ConnectionError, kombu.exceptions.OperationalError), match="certificate verify failed"
        ):
            ping()
