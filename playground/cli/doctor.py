"""`chart-playground doctor`."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable

import click

from playground.cli.install import is_optional, offered_programs
from playground.common import limits
from playground.common.errors import PlaygroundError, Unavailable
from playground.common.paths import data_dir, programs_dir
from playground.site import environment, use_settings
from playground.tools import programs, sandbox

LEAST_FREE_BYTES = 100 * limits.MIB


@click.command()
def doctor() -> None:
    """Check the sandbox, the programs, Redis and the database, and say how to mend what is broken."""
    sandboxed = _examine("sandbox", _sandbox)
    sound = [sandboxed, _examine("programs", lambda: _programs(sandboxed)), _examine("folders", _folders)]
    sound.append(configured := _examine("settings", _settings))
    if configured:
        sound += [_examine("redis", _redis), _examine("database", _database)]
    sys.exit(0 if all(sound) else 1)


def _examine(name: str, examination: Callable[[], str]) -> bool:
    try:
        click.echo(f"ok      {name}: {examination()}")
    except (PlaygroundError, OSError) as error:
        click.echo(f"BROKEN  {name}: {error}")
        return False
    return True


def _sandbox() -> str:
    return f"{sandbox.bubblewrap()} works."


def _programs(sandboxed: bool) -> str:
    offered, helm = offered_programs(), programs.helm("3")
    if lost := [program.prefix for program in offered if program.installed and not program.path().exists()]:
        raise Unavailable(f"{lost[0]} has lost its program. Delete that folder, and it is installed again.")
    if helm.installed and sandboxed and sandbox.run(helm, ["version"], {}).status:
        raise Unavailable(f"Helm does not run. Delete {helm.prefix}, and it is installed again.")
    if not (missing := sum(not program.installed for program in offered)):
        return f"all {len(offered)} are in {programs_dir()}."
    if programs_dir().exists() and not os.access(programs_dir(), os.W_OK):
        if all(program.installed or is_optional(program) for program in offered):
            return f"{missing} API servers are not in {programs_dir()}. The nearest others judge in their place."
        raise Unavailable(f"{missing} are missing. Run `chart-playground install` as the owner of {programs_dir()}.")
    return f"{missing} of {len(offered)} will be downloaded when needed, or now by `chart-playground install`."


def _folders() -> str:
    for folder, variable in ((data_dir(), "PLAYGROUND_DATA_DIR"), (tempfile.gettempdir(), "TMPDIR")):
        try:
            environment.private_data_dir()
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise Unavailable(f"{folder} cannot be written: {error.strerror}. Mend that, or set {variable}.") from error
        if shutil.disk_usage(folder).free < LEAST_FREE_BYTES:
            raise Unavailable(f"{folder} is nearly full. Make room, or set {variable}.")
    return f"{data_dir()} and {tempfile.gettempdir()} have room."


def _settings() -> str:
    import django

    limits.validate()
    use_settings()
    try:
        django.setup()
    except ValueError as error:
        raise Unavailable("DATABASE_URL cannot be read. Write it as postgres://USER:PASSWORD@HOST/NAME.") from error
    from django.conf import settings

    from playground.web.offers import offers

    offers()
    if settings.PUBLIC_URL.startswith("https://") and not settings.TRUSTED_PROXIES:
        raise Unavailable("With an https:// PLAYGROUND_URL, put your proxy's address in PLAYGROUND_TRUSTED_PROXIES.")
    return f"for {settings.PUBLIC_URL or 'loopback only'}."


def _redis() -> str:
    import redis

    from playground.web import connections
    from playground.web.jobs import presence

    if "REDIS_URL" not in os.environ and not environment.runtime_link().exists():
        return "`chart-playground serve` starts its own."
    try:
        version = str(connections.blocking().info("server")["redis_version"])
    except (redis.RedisError, ValueError) as error:
        raise Unavailable(f"{error} Start Redis, or correct REDIS_URL.") from error
    if int(version.partition(".")[0]) < 7:
        raise Unavailable(f"It is version {version}. Upgrade to 7 or newer.")
    workers = presence.workers()
    if not all(workers.values()):
        raise Unavailable("It answers, but a kind of worker is missing. Run `chart-playground worker`.")
    return f"version {version}, with {sum(workers.values())} worker processes."


def _database() -> str:
    from django.db import Error, connection
    from django.db.migrations.executor import MigrationExecutor

    connection.settings_dict["OPTIONS"].pop("pool", None)  # it would hide the cause behind a timeout
    try:
        executor = MigrationExecutor(connection)
        pending = executor.migration_plan(executor.loader.graph.leaf_nodes())
    except Error as error:
        raise Unavailable(f"{' '.join(str(error).split())} Start the database, or correct DATABASE_URL.") from error
    if pending and "REDIS_URL" in os.environ:
        raise Unavailable("Its tables are not up to date. Run `chart-playground manage migrate`.")
    return (
        f"{connection.display_name} {'will be migrated by `chart-playground serve`' if pending else 'is up to date'}."
    )
