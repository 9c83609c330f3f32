"""`chart-playground backup`."""

import os
import sys
import tempfile
from pathlib import Path

import click

from playground.cli.plainly import using_database


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
def backup(file: Path) -> None:
    """Save the links, triage and users to FILE, or with - to standard output. The server may be running."""
    with using_database():
        from playground.site import backups

        if str(file) == "-":
            backups.write(sys.stdout.buffer)
            return
        try:
            with tempfile.TemporaryDirectory(dir=file.parent) as folder, (Path(folder) / "new").open("wb") as partial:
                os.fchmod(partial.fileno(), 0o600)
                backups.write(partial)
                partial.flush()
                os.fsync(partial.fileno())
                Path(partial.name).replace(file)  # an earlier backup stays until this one is whole
        except OSError as error:
            raise click.ClickException(f"{file} cannot be written: {error.strerror}.") from error
