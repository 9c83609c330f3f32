"""`chart-playground manage`."""

import click

from playground.site import use_settings


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": []})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(arguments: tuple[str, ...]) -> None:
    """Run a Django management command, such as migrate or createsuperuser."""
    from django.core.management import execute_from_command_line

    use_settings()
    execute_from_command_line(["chart-playground manage", *arguments])
