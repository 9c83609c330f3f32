"""`chart-playground share`."""

from typing import Any

import click

from playground.cli.options import read_request, request_options
from playground.cli.remote import Remote
from playground.common.errors import BadRequest, PlaygroundError

Json = dict[str, Any]


@click.command()
@request_options
@click.option("--server", metavar="URL", required=True, help="The server that will hold the link.")
@click.option("--publish-chart", is_flag=True, help="Also publish a chart that is local or needs credentials.")
@click.option("--mask", metavar="TEXT", multiple=True, help="Also mask this text.")
@click.option("--keep", metavar="TEXT", multiple=True, help="Do not mask this text.")
@click.option("--minimise", is_flag=True, help="Publish only the lines that give the first finding.")
@click.option("--preview", "only_preview", is_flag=True, help="Print what would be published, and publish nothing.")
def share(server: str, publish_chart: bool, minimise: bool, only_preview: bool, **options: Any) -> None:
    """Publish a repro with all but harmless words masked, and print its link as the last line.

    Exits with 1 if the request is refused, and with 2 if the server cannot do it now.
    """
    wish = {"mask": options.pop("mask"), "keep": options.pop("keep"), "publish_chart": publish_chart}
    try:
        remote = Remote(server)
        wish |= {"check": remote.uploaded(read_request(**options)), "minimise": 0 if minimise else None}
        preview = remote.post("previews", wish, Json)
        _describe(preview["link"])
        if only_preview:
            for file in (file for field in ("inputs", "cluster") for file in preview["link"]["request"][field]):
                click.echo(f"==> {file['name']} <==\n{file['text']}")
            return
        link = remote.post("links", {"preview": preview["id"]}, Json)
    except PlaygroundError as error:
        _say(f"Nothing was shared. {error}")
        raise SystemExit(1 if isinstance(error, BadRequest) else 2) from error
    address = f"{remote.url}/api/v1/links/{link['id']}"
    _say(f"To delete it: curl -X DELETE -H 'Authorization: Bearer {link['delete_token']}' {address}")
    click.echo(link["url"])


def _describe(link: Json) -> None:
    _say(link["title"])
    for each in link["masked"]:
        _say(f"Masked at {_place(each)} ({each['reason']}) as {each['stand_in']}")
    for each in link["needed"]:
        _say(f"Not masked at {_place(each)}, because a finding depends on it: {each['word']}. --mask masks it anyway.")
    for each in link["report"]["findings"]:
        if each["rule"] == "missing-input" and each["unchecked"]:
            _say(f"{each['message']} Only the files on the command line are sent.")
    if not link["same_findings"]:
        _say("Masking changed the findings. Look with --preview, and use --keep for what is no secret.")
    if link["chart_withheld"] and not link["private_chart"]:
        _say("A remote base is private, so it, the chart and all that quotes them are left out.")
    elif link["chart_withheld"]:
        _say("The chart is private, so it and all that quotes it are left out. --publish-chart includes it.")


def _place(entry: Json) -> str:
    return f"{entry['file']}:{entry['line']}" if entry["file"] else "an option"


def _say(line: str) -> None:
    """A chart's name is a stranger's text, and must not drive the terminal."""
    click.echo("".join(character if character.isprintable() else " " for character in line), err=True)
