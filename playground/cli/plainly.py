"""What the operator's commands share."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from playground.common.errors import PlaygroundError
from playground.site import use_settings


@contextmanager
def told_plainly() -> Iterator[None]:
    try:
        yield
    except PlaygroundError as error:
        raise click.ClickException(str(error)) from error


@contextmanager
def using_database() -> Iterator[None]:
    import django
    from django.db import Error, connection, connections

    use_settings()
    django.setup()
    try:
        with told_plainly():
            yield
    except Error as error:
        raise click.ClickException(f"The database cannot be used: {error}") from error
    finally:
        connections.close_all()
        if connection.vendor == "postgresql":  # Python 3.13 cannot stop the pool's threads once it is exiting
            connection.close_pool()  # type: ignore[attr-defined]


def migrate() -> None:
    from django.core.management import call_command

    with using_database():
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
