"""`chart-playground check`."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, NoReturn, Protocol

import click
import msgspec

from playground.cli.cluster import manifests_text
from playground.cli.encodings import with_encoding_errors
from playground.cli.named_files import with_named_files
from playground.cli.options import read_request, request_options
from playground.cli.secrets import SecretMasker
from playground.combining import parts_of
from playground.common import limits
from playground.common.errors import BadRequest, PlaygroundError
from playground.explore_results import INCOMPLETE, MissingFile, Rendered
from playground.failure import failed
from playground.report import Report, Setup
from playground.request import CheckRequest
from playground.verdict import exit_status


class Checker(Protocol):
    def check(self, request: CheckRequest) -> Report: ...

    def chart_folder(self, setup: Setup) -> Path | None: ...

    def missing_files(self, request: CheckRequest) -> list[MissingFile]: ...

    def rendered(self, request: CheckRequest) -> Rendered: ...

    def plain_values(self, request: CheckRequest) -> str: ...


class AlwaysReports(click.Command):
    """With --json, even a mistaken option is answered with a report."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        as_json = "--json" in args
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            if as_json:
                _finish(failed(BadRequest(error.format_message())), as_json, with_diff=False)
            error.exit_code = 1  # type: ignore[misc]  # 2 means that something went unchecked
            raise


@click.command(cls=AlwaysReports)
@request_options
@click.option("--server", metavar="URL", help="Check on this server, and not in this process.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option("--diff", "with_diff", is_flag=True, help="Also print the diff of the manifests.")
@click.option("--show-noise", is_flag=True, help="Print the diff with the chart's version labels and checksums.")
@click.option("--show-secrets", is_flag=True, help="Do not mask the data of Secrets.")
@click.option("--strict", is_flag=True, help="Exit with 1 for a warning, and with 2 for anything that was not checked.")
@click.option("--fix", is_flag=True, help="Apply the proven fixes to the files, until none is left.")
@click.option("--print-values", is_flag=True, help="Print the plain values file that the input amounts to.")
@click.option("--print-manifests", is_flag=True, help="Print the manifests, and the report on standard error.")
def check(
    server: str | None,
    as_json: bool,
    with_diff: bool,
    show_noise: bool,
    show_secrets: bool,
    strict: bool,
    fix: bool,
    print_values: bool,
    print_manifests: bool,
    **options: Any,
) -> None:
    """Render a chart with your input, and say what is refused, why, and how to fix it.

    FILE is values YAML, Terraform, a helm command, a Flux or Argo CD resource, or a bug report; - is standard input.
    Files that it names are read too. Exits with 1 if there is an error, else with 2 if a release or a file went
    unchecked.
    """
    try:
        if print_values and (as_json or fix):
            raise BadRequest("--print-values cannot be combined with --json or --fix.")
        if print_manifests and (as_json or fix or print_values):
            raise BadRequest("--print-manifests cannot be combined with --json, --fix or --print-values.")
        limits.validate()
        request = read_request(**options)
        with _checker(server) as checker:
            request = with_named_files(request, checker.missing_files, _warn)
            if print_values:
                _print_values(checker.plain_values(request))
                return
            report = with_encoding_errors(_checked(request, checker, fix, show_secrets), request)
            for own, part in parts_of(request, report) if print_manifests else ():
                if part.coverage.rendered != "none":
                    click.echo(manifests_text(checker.rendered(own), own, show_secrets).encode(), nl=False)
    except PlaygroundError as error:
        report = failed(error)
    if print_values or print_manifests:
        sys.stdout = sys.stderr  # the output may be on its way into a file
    _finish(report, as_json, with_diff or show_noise, show_noise, strict)


def _checker(server: str | None) -> AbstractContextManager[Checker]:
    if server:
        from playground.cli.remote import Remote

        return nullcontext(Remote(server))
    from playground.cli.local import in_process

    return in_process()


def _checked(request: CheckRequest, checker: Checker, fix: bool, show_secrets: bool) -> Report:
    masker = SecretMasker(checker.rendered)

    def check_once(request: CheckRequest) -> Report:
        report = checker.check(request)
        return report if show_secrets else masker.masked(report, request)

    return masker.without_telling_edits(_fix(request, check_once, checker) if fix else check_once(request))


def _fix(request: CheckRequest, check_once: Callable[[CheckRequest], Report], checker: Checker) -> Report:
    from playground.cli.fixing import fix_all
    from playground.cli.terminal import show_applied

    return fix_all(request, check_once, checker.chart_folder, show_applied)


def _print_values(values: str) -> None:
    click.echo(values.encode(), nl=False)
    if values.startswith(INCOMPLETE):
        _warn(values.partition("\n")[0].removeprefix("# "))
        sys.exit(2)


def _warn(message: str) -> None:
    from playground.cli import terminal

    terminal.warn(message)


def _finish(report: Report, as_json: bool, with_diff: bool, with_noise: bool = False, strict: bool = False) -> NoReturn:
    if as_json:
        click.echo(msgspec.json.encode(report))
    else:
        from playground.cli import terminal

        terminal.show(report, with_diff, with_noise)
    sys.exit(exit_status(report.status, report.coverage, report.findings, strict))
