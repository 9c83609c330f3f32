import click


@click.command()
def share() -> None:
    """Publish a repro with its secrets removed, and print its link."""
