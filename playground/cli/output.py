"""Prints a report in the format that was asked for. Each format is imported only when it is used."""

from dataclasses import dataclass
from typing import Literal

import click
import msgspec

from playground.report import Report
from playground.request import CheckRequest

Format = Literal["text", "json", "markdown", "sarif", "github"]


@dataclass(frozen=True)
class Output:
    format: Format = "text"
    with_diff: bool = False
    with_noise: bool = False

    @property
    def names_real_files(self) -> bool:
        return self.format in ("markdown", "sarif", "github")

    def show(self, report: Report) -> None:
        if self.format == "text":
            from playground.cli import terminal

            terminal.show(report, self.with_diff, self.with_noise)
        else:
            _echo(self._encoded(report))

    def answers(self, request: CheckRequest) -> bool:
        """Whether it is the reply to a bug report."""
        if self.format != "markdown" or not request.inputs:
            return False
        from playground.inputs.editing.excerpt import normalised
        from playground.inputs.recognise import kind_of, unwrapped

        return kind_of(unwrapped(normalised(request.inputs[0]))) == "report"

    def show_reply(self, request: CheckRequest, report: Report) -> None:
        from playground.cli.formats.reply import reply

        _echo(reply(request, report))

    def _encoded(self, report: Report) -> str | bytes:
        if self.format == "markdown":
            from playground.cli.formats.markdown import comment

            return comment(report, self.with_diff, self.with_noise)
        if self.format == "sarif":
            from playground.cli.formats.sarif import log

            return log(report)
        if self.format == "github":
            from playground.cli.formats.github import annotations

            return annotations(report)
        return msgspec.json.encode(report)


def _echo(text: str | bytes) -> None:
    """In UTF-8, whatever the terminal's encoding is."""
    click.echo(text.encode(errors="backslashreplace") if isinstance(text, str) else text)
