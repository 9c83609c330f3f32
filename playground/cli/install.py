"""`chart-playground install`."""

import click

from playground.cli.plainly import told_plainly
from playground.common.errors import Unavailable
from playground.site.environment import listed
from playground.tools import programs


@click.command()
def install() -> None:
    """Install the programs now, so that none is downloaded later.

    PLAYGROUND_KUBE_VERSIONS chooses the API servers besides the default. Unset, it means all.
    """
    with told_plainly():
        for program in offered_programs():
            try:
                click.echo(program.path())
            except Unavailable as error:
                if not is_optional(program):
                    raise
                click.echo(f"{error} The nearest other server judges in its place.", err=True)


def is_optional(program: programs.Program) -> bool:
    return programs.needs_download(program) and program not in programs.essentials()


def offered_programs() -> list[programs.Program]:
    offered = listed("PLAYGROUND_KUBE_VERSIONS") or programs.KUBE_VERSIONS
    servers = map(programs.api_server, [*offered, *listed("PLAYGROUND_GRID_KUBE_VERSIONS")])
    helms = map(programs.helm, programs.HELM_VERSIONS)  # a paste's deployer may embed any of them
    helmfile = [programs.HELMFILE] if programs.HAS_HELMFILE else []
    return list(dict.fromkeys([programs.REDIS, *programs.essentials(), *helms, *helmfile, *servers]))
