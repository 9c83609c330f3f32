"""`chart-playground restore`."""

from typing import IO

import click

from playground.cli.plainly import migrate, using_database


@click.command()
@click.argument("file", type=click.File("rb"))
def restore(file: IO[bytes]) -> None:
    """Fill an empty database, SQLite or PostgreSQL, from a backup. - is standard input."""
    migrate()
    with using_database():
        from playground.site import backups

        backups.read(file)
