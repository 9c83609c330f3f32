"""`chart-playground check`."""

import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from itertools import pairwise
from typing import TYPE_CHECKING, Any, get_args

import click

from playground.cli.checker import Checker
from playground.cli.cluster import manifests_text
from playground.cli.encodings import with_encoding_errors
from playground.cli.formats.places import with_real_paths
from playground.cli.named_files import with_named_files
from playground.cli.options import read_request, request_options
from playground.cli.output import Format, Output
from playground.cli.secrets import SecretMasker
from playground.combining import parts_of
from playground.common import limits
from playground.common.errors import BadRequest, PlaygroundError
from playground.explore_results import INCOMPLETE
from playground.failure import failed
from playground.report import Report
from playground.request import CheckRequest
from playground.verdict import exit_status

if TYPE_CHECKING:
    from playground.cli.folder import Folder
    from playground.repository.running import Checked

FORMAT = click.Choice(get_args(Format), case_sensitive=False)


class AlwaysReports(click.Command):
    """With JSON, even a mistaken option is answered with a report."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        as_json = "--json" in args or "--format=json" in args or ("--format", "json") in pairwise(args)
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            if as_json:
                Output("json").show(failed(BadRequest(error.format_message())))
                sys.exit(1)
            error.exit_code = 1  # type: ignore[misc]  # 2 means that something went unchecked
            raise


@click.command(cls=AlwaysReports)
@request_options
@click.option("--server", metavar="URL", help="Check on this server, and not in this process.")
@click.option("--base", metavar="REF", help="Check only what changed since this git revision, as an upgrade.")
@click.option("--format", "chosen", type=FORMAT, help="How to print the report. The default is text.")
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@click.option("--diff", "with_diff", is_flag=True, help="Also print the diff of the manifests.")
@click.option("--show-noise", is_flag=True, help="Print the diff with the chart's version labels and checksums.")
@click.option("--show-secrets", is_flag=True, help="Do not mask the data of Secrets.")
@click.option("--strict", is_flag=True, help="Exit with 1 for a warning, and with 2 for anything that was not checked.")
@click.option("--fix", is_flag=True, help="Apply the proven fixes to the files, until none is left.")
@click.option("--print-values", is_flag=True, help="Print the plain values file that the input amounts to.")
@click.option("--print-manifests", is_flag=True, help="Print the manifests, and the report on standard error.")
def check(
    server: str | None,
    base: str | None,
    chosen: Format | None,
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

    PATH is values YAML, Terraform, a helm command, a Flux or Argo CD resource, or a bug report; - is standard input.
    Files that it names are read too. In a folder, every release is checked. Exits with 1 if there is an error, else
    with 2 if a release or a file went unchecked.
    """
    output = Output("json" if as_json else chosen or "text", with_diff or show_noise or bool(base), show_noise)
    paths, reply_to = options["files"], None
    try:
        if as_json and chosen not in (None, "json"):
            raise BadRequest(f"--json cannot be combined with --format {chosen}.")
        if print_values and (output.format != "text" or fix):
            raise BadRequest("--print-values cannot be combined with --json, --format or --fix.")
        if print_manifests and (output.format != "text" or fix or print_values):
            raise BadRequest("--print-manifests cannot be combined with --json, --format, --fix or --print-values.")
        if base == "":
            raise BadRequest("--base needs a git revision.")
        limits.validate()
        has_folder = bool(base) or any(map(os.path.isdir, paths))
        request = read_request(**options | {"files": () if has_folder else paths}, has_folder=has_folder)
        with _checker(server, None if print_values else request) as checker:
            if has_folder:
                from playground.cli.folder import Folder

                paths, needs_diff = (
                    paths or (() if request.chart else ["."]),
                    output.with_diff or output.format == "json",
                )
                folder = Folder(paths, base, request, checker, show_secrets, needs_diff, bool(server))
                if print_values:
                    return _print_values(checker.plain_values(folder.first_request()))
                results = _fix_folder(folder) if fix else folder.check_all()
                report, parts = folder.report_on(results), [(each.request, each.report) for each in results]
            else:
                request = with_named_files(request, checker.missing_files, _warn)
                if print_values:
                    return _print_values(checker.plain_values(request))
                reply_to = request if output.answers(request) else None
                report = with_encoding_errors(_checked(request, checker, fix, show_secrets), request)
                parts = list(parts_of(request, report)) if print_manifests else []
                if output.names_real_files and not reply_to:
                    report = with_real_paths(report, checker.chart_folder)
            for own, part in parts if print_manifests else ():
                if part.coverage.rendered != "none" and (part.diff or part.unchanged):
                    click.echo(manifests_text(checker.rendered(own), own, show_secrets).encode(), nl=False)
    except PlaygroundError as error:
        report = failed(error)
    if print_values or print_manifests:
        sys.stdout = sys.stderr  # the output may be on its way into a file
    output.show_reply(reply_to, report) if reply_to else output.show(report)
    sys.exit(exit_status(report.status, report.coverage, report.findings, strict))


def _checker(server: str | None, to_judge: CheckRequest | None) -> AbstractContextManager[Checker]:
    if server:
        from playground.cli.remote import Remote

        return nullcontext(Remote(server))
    from playground.cli.standalone import in_process
    from playground.tools.programs import DEFAULT_KUBE_VERSION

    return in_process((to_judge.kube_version or DEFAULT_KUBE_VERSION) if to_judge else "")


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


def _fix_folder(folder: "Folder") -> list["Checked"]:
    from playground.cli.fixing import fix_folder
    from playground.cli.terminal import show_applied

    return fix_folder(folder, show_applied)


def _print_values(values: str) -> None:
    click.echo(values.encode(), nl=False)
    if values.startswith(INCOMPLETE):
        _warn(values.partition("\n")[0].removeprefix("# "))
        sys.exit(2)


def _warn(message: str) -> None:
    from playground.cli import terminal

    terminal.warn(message)
