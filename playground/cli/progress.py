"""Tells on standard error how far a folder's check has come."""

import shutil
import sys
from typing import Self

import click

CLEAR_LINE = "\r\x1b[K"


class Progress:
    """A terminal gets one line that changes, and a log a line for each verdict."""

    def __init__(self, total: int) -> None:
        self._total = total
        self._verdicts: dict[str, str] = {}
        self._is_terminal = sys.stderr.isatty()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_terminal:
            click.echo(CLEAR_LINE, err=True, nl=False)

    def show(self, name: str, verdict: str) -> None:
        is_news, self._verdicts[name] = self._verdicts.get(name) != verdict, verdict
        printable = "".join(each if each.isprintable() else " " for each in name).replace("##[", "# #[")
        line = f"[{len(self._verdicts)}/{self._total}] {verdict:10}{printable}"
        if self._is_terminal:
            click.echo(CLEAR_LINE + line[: shutil.get_terminal_size().columns - 1], err=True, nl=False)
        elif is_news and self._total > 1:
            click.echo(line, err=True)
