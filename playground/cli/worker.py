"""`chart-playground worker`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from playground.cli.plainly import told_plainly
from playground.common import limits
from playground.site import use_settings
from playground.tools.children import Child, keep_running
from playground.tools.scratch import scratch_folder

PYTHON = (sys.executable, "-P", "-m")  # -P: never import from the folder that we happen to be in

processes_option = click.option(
    "--processes",
    type=click.IntRange(1),
    default=min(max(len(os.sched_getaffinity(0)), 2), 4),
    envvar="PLAYGROUND_WORKER_PROCESSES",
    show_default="one for each core, from 2 to 4",
    help="How many checks run at once. One more process does background work.",
)


@click.command()
@processes_option
def worker(processes: int) -> None:
    """Run checks alone, on REDIS_URL and DATABASE_URL."""
    if "REDIS_URL" not in os.environ:
        raise click.ClickException("Set REDIS_URL, or use `chart-playground serve`, which brings its own Redis.")
    with scratch_folder() as folder, workers(folder, processes) as children:
        for _ in keep_running(children):
            pass


@contextmanager
def workers(folder: Path, processes: int) -> Iterator[list[Child]]:
    """The API servers' supervisor runs in this process, so that they outlive any worker process."""
    import django

    from playground.cluster import Clusters, Supervisor
    from playground.tools import programs, sandbox

    use_settings()
    django.setup()
    from playground.web.jobs import BACKGROUND, INTERACTIVE
    from playground.web.offers import offers

    with told_plainly():
        limits.validate()
        sandbox.bubblewrap()
        kube_version = offers().default_kube_version
        for program in programs.essentials():
            program.path()
    clusters = folder / "clusters"
    with Supervisor(clusters):
        Clusters(clusters).warm(kube_version)
        yield [
            Child(f"{lane} worker", [*PYTHON, "playground.site.worker", lane, str(clusters)], folder / f"worker-{n}")
            for n, lane in enumerate([INTERACTIVE] * processes + [BACKGROUND])
        ]
