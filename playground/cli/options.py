"""The options that describe a check, for every command that makes one."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from playground.cli.cluster import files_under
from playground.cli.encodings import Utf16File
from playground.common import limits
from playground.common.encodings import encoding_of
from playground.common.errors import BadRequest
from playground.request import CheckRequest, DeployerName, File, PodSecurityLevel

STDIN = "-"
DEPLOYER = click.Choice(get_args(DeployerName), case_sensitive=False)
POD_SECURITY = click.Choice(get_args(PodSecurityLevel), case_sensitive=False)
Command = TypeVar("Command", bound=Callable[..., Any])

OPTIONS = (
    click.argument("files", metavar="PATH...", nargs=-1),
    click.option("--chart", metavar="CHART", help="A reference, or a local folder or archive. Overrides the paste's."),
    click.option("--version", metavar="VERSION", help="The chart's version, or a constraint."),
    click.option("--release", metavar="NAME", help="The release's name."),
    click.option("--namespace", metavar="NAME", help="The release's namespace."),
    click.option("--kube-version", metavar="VERSION", help="The Kubernetes version, such as 1.31."),
    click.option("--helm-version", metavar="VERSION", help="The Helm version, such as 3.19."),
    click.option("--deployer", type=DEPLOYER, help="What deploys the chart."),
    click.option("--resource", metavar="NAME", help="Check only this release, where the paste has several."),
    click.option("--stand-in", "stand_ins", metavar="NAME=VALUE", multiple=True, help="A value that the paste lacks."),
    click.option(
        "--cluster", metavar="PATH", multiple=True, help="Objects that the cluster holds: a file or a folder."
    ),
    click.option("--pod-security", type=POD_SECURITY, help="The Pod Security level of the release's namespace."),
    click.option(
        "--add-on", "add_ons", metavar="NAME=VERSION", multiple=True, help="Or NAME=off, or a chart with CRDs."
    ),
    click.option("--api-versions", metavar="API", multiple=True, help="Tell the templates that the cluster has this."),
    click.option("--upgrade-from", metavar="CHART", help="Check an upgrade from this chart."),
    click.option("--upgrade-from-version", metavar="VERSION", help="Check an upgrade from this version."),
    click.option("--upgrade-from-values", metavar="FILE", multiple=True, help="The old inputs, if they differ."),
)


def request_options(command: Command) -> Command:
    """The command passes these on to `read_request`."""
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def read_request(
    files: Iterable[str],
    stand_ins: Iterable[str],
    upgrade_from_values: Iterable[str],
    cluster: Iterable[str],
    has_folder: bool = False,
    **options: Any,
) -> CheckRequest:
    if not files and not options["chart"] and not has_folder:
        raise BadRequest("Give a FILE or a folder to check, or --chart to check a chart's defaults.")
    return CheckRequest(
        inputs=tuple(map(read_file, files)),
        stand_ins=dict(map(_name_and_value, stand_ins)),
        upgrade_from_values=tuple(map(read_file, upgrade_from_values)) or None,
        cluster=tuple(read_file(name, limits.CLUSTER_BYTES) for name in files_under(cluster)),
        **options,
    )


def read_file(name: str, limit: limits.Limit = limits.PASTE_BYTES) -> File:
    """A BOM and line endings stay in the text, so that fixes leave them as they are."""
    try:
        with sys.stdin.buffer if name == STDIN else Path(name).open("rb") as file:
            content = file.read(limit.value + 1)
        limit.enforce(len(content))
        encoding = encoding_of(content)
        return (File if encoding == "utf-8" else Utf16File)(name, content.decode(encoding))
    except OSError as error:
        raise BadRequest(f"{name} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise BadRequest(f"{name} is not {encoding[:6].upper()} text (line {line}). Save it as UTF-8.") from error


def _name_and_value(stand_in: str) -> tuple[str, str]:
    name, equals, value = stand_in.partition("=")
    if not equals:
        raise BadRequest(f"--stand-in takes NAME=VALUE, and {stand_in!r} has no '='.")
    return name, value
