"""What the settings read from the environment and the data folder."""

import os
import secrets
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from filelock import FileLock

from playground.common.paths import data_dir


def listed(variable: str, default: str = "") -> list[str]:
    return (os.environ.get(variable) or default).replace(",", " ").split()


def private_data_dir() -> Path:
    data_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
    return data_dir()


def runtime_link() -> Path:
    """Points to the sockets of a running `serve`. They are elsewhere because a socket's path must be short."""
    return data_dir() / "run"


def redis_url() -> str:
    url = os.environ.get("REDIS_URL") or f"unix://{runtime_link().resolve()}/redis.sock"
    if not url.startswith("rediss://") or "ssl_cert_reqs" in parse_qs(urlsplit(url).query):
        return url
    # Celery would accept any certificate.
    return f"{url}{'&' if '?' in url else '?'}ssl_cert_reqs=required&ssl_check_hostname=true"


def own_secret_key() -> str:
    path = private_data_dir() / "secret-key"
    with FileLock(f"{path}.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
