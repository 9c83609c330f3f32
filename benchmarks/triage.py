"""Times triage's pages at 100,000 repros: `python -m benchmarks.triage [--groups N] [--database-url URL]`.

The rows are made up, in a database of its own. Requests pass through all of Django, but no socket.
"""

import logging
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from datetime import timedelta
from itertools import cycle
from pathlib import Path
from typing import Any

import click
import django

from playground.site import use_settings

SAVED = Path(__file__).parents[1] / "tests/sharing/saved/format-1"
RUNS, BATCH = 7, 2000


@click.command()
@click.option("--repros", default=100_000, show_default=True)
@click.option("--groups", default=20_000, show_default=True, help="The first holds a tenth of the repros.")
@click.option("--database-url", help="An empty PostgreSQL database, in place of SQLite.")
def main(repros: int, groups: int, database_url: str | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"PLAYGROUND_DATA_DIR": folder, "DATABASE_URL": database_url or ""}
        use_settings()
        django.setup()
        logging.disable()
        _fill(repros, groups)
        click.echo("| request | median ms |\n| --- | --- |")
        for name, request in _requests(groups).items():
            click.echo(f"| {name} | {_median_ms(request):.0f} |")


def _fill(repros: int, groups: int) -> None:
    from django.core.management import call_command
    from django.db import connection, transaction
    from django.utils import timezone

    from playground.sharing.models import Link, Usage
    from playground.triage.models import Group, Repro, Status

    call_command("migrate", verbosity=0)
    chance, now, frozen = random.Random(1), timezone.now(), (SAVED / "link.json").read_text()
    suggestions = [1 if number < repros // 10 else number % groups + 1 for number in range(repros)]

    def group(number: int) -> Group:
        words = " ".join(f"word{chance.randrange(5000)}" for _ in range(40))
        return Group(
            key_version=2,
            chart=f"chart-{number % 300}",
            rule="wrong-type",
            status=chance.choice(Status.values),
            count=chance.randrange(1, 100),
            last_seen=now - timedelta(minutes=chance.randrange(10**6)),
            title=words[:120],
            search=words,
            versions=["1.0.0"],
        )

    with transaction.atomic():
        Usage.objects.create(id=1, size=repros * len(frozen))
        Group.objects.bulk_create(map(group, range(groups)), BATCH)
        Link.objects.bulk_create((Link(f"{number:016}", frozen=frozen) for number in range(repros)), BATCH)
        rows = (
            Repro(f"{n:016}", suggestion, now - timedelta(seconds=n), False, f"1.{n % 40}.0")
            for n, suggestion in enumerate(suggestions)
        )
        Repro.objects.bulk_create(rows, BATCH)
    connection.cursor().execute("ANALYZE")


def _requests(groups: int) -> dict[str, Callable[[], Any]]:
    from django.contrib.auth.models import User
    from django.test import Client

    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.create(username="staff", is_staff=True))
    statuses, doomed = cycle(["confirmed", "new"]), iter(range(1, 100))
    return {
        "the inbox": lambda: client.get("/triage/"),
        "its last page": lambda: client.get(f"/triage/?status=all&order=count&page={groups}"),
        "a filter by chart and status": lambda: client.get("/triage/?chart=chart-7&status=new"),
        "a search for two words": lambda: client.get("/triage/?q=word12+word345"),
        "a search that finds nothing": lambda: client.get("/triage/?q=absent&status=all"),
        "the largest group, with a reply": lambda: client.get("/triage/groups/1?reply=1"),
        "changing 50 groups": lambda: client.post("/triage/groups", {"group": range(1, 51), "status": next(statuses)}),
        "changing every group": lambda: client.post("/triage/groups?status=all", {"all": 1, "status": next(statuses)}),
        "deleting a repro of the largest group": lambda: client.post(f"/triage/repros/{next(doomed):016}/delete"),
        "opening a link": lambda: client.get(f"/s/{0:016}"),
    }


def _median_ms(request: Callable[[], Any]) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        response = request()
        times.append(time.perf_counter() - start)
        if response.status_code not in (200, 302):
            raise click.ClickException(f"A request was answered with {response.status_code}.")
        response.client.cookies.pop("messages", None)
    return statistics.median(times) * 1000


if __name__ == "__main__":
    main()
