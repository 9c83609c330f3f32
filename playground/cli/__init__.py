"""The `chart-playground` command. Each subcommand is the module of its name, imported only when it is used."""

import importlib
import logging
import time

import click

from playground.common import caches

COMMANDS = ("check", "share", "serve", "web", "worker", "doctor", "install", "backup", "restore", "manage")
STARTED = time.time()


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="chart-playground")
@click.pass_context
def main(context: click.Context) -> None:
    """Render a Helm chart with your values, find the line that breaks it, and get a proven fix."""
    logging.basicConfig(format="%(message)s")
    if context.invoked_subcommand != "web":
        caches.spare_the_collector(is_brief=True)  # before the imports, which it would slow by half
