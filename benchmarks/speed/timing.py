"""Medians of interleaved runs, and the tables that show them."""

import statistics
import time
from collections.abc import Callable, Iterable

import click

PAUSE_SECONDS = 0.15  # nobody types faster, and one run's clean-up must not be billed to the next
WARM_UPS = 3


def medians(runs: int, *actions: Callable[[], object]) -> list[float]:
    """In milliseconds. The actions take turns, so that a busy moment slows them alike."""
    times: list[list[float]] = [[] for _ in actions]
    for _ in range(WARM_UPS + runs):
        for own, action in zip(times, actions, strict=True):
            time.sleep(PAUSE_SECONDS)
            started = time.perf_counter()
            action()
            own.append((time.perf_counter() - started) * 1000)
    return [statistics.median(own[WARM_UPS:]) for own in times]


def heading(title: str, *columns: str) -> None:
    click.echo(f"\n## {title}\n")
    row(columns)
    row("---" for _ in columns)


def row(cells: Iterable[object]) -> None:
    click.echo("| " + " | ".join(f"{cell:.0f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |")
