"""`chart-playground web`."""

import os

import click

from playground.cli.plainly import told_plainly
from playground.common import limits
from playground.site import use_settings

port_option = click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@port_option
def web(host: str, port: int) -> None:
    """Serve the pages and the API alone, on REDIS_URL and DATABASE_URL."""
    import django
    import uvicorn
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connections

    if "REDIS_URL" not in os.environ:
        raise click.ClickException("Set REDIS_URL, or use `chart-playground serve`, which brings its own Redis.")
    if "PLAYGROUND_SECRET_KEY" not in os.environ:
        raise click.ClickException("Set PLAYGROUND_SECRET_KEY to 50 or more random characters, the same everywhere.")
    with told_plainly():
        limits.validate()
    use_settings()
    django.setup()
    call_command("collectstatic", interactive=False, clear=True, verbosity=0)
    settings.STATIC_ROOT.mkdir(exist_ok=True)
    held = connections.create_connection("default")
    if held.vendor == "sqlite":
        # While one connection is open its shared-memory file stays, so links can be read even from a full disk.
        held.cursor().execute("SELECT count(*) FROM sqlite_master").fetchall()
    uvicorn.run(
        "playground.site.asgi:application",
        host=host,
        port=port,
        lifespan="off",
        ws="none",
        reset_contextvars=True,  # else a kept connection can hand one request's asgiref state to the next
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=bool(settings.TRUSTED_PROXIES),
        forwarded_allow_ips=settings.TRUSTED_PROXIES,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=2,
    )
