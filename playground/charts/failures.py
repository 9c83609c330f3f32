"""Failures that a second look, at a fresher index or another address, may mend."""

from playground.common.errors import BadRequest, Unavailable

SHOWN_CHOICES = 5


class NotFound(BadRequest):
    pass


class RepositoryFailure(Unavailable):
    """The fault of the chart's host, or of the way to it."""


class Unreachable(RepositoryFailure):
    pass


class TooManyRequests(Unreachable):
    """HTTP 429. Asking again soon only makes it last longer."""


class DigestMismatch(RepositoryFailure):
    pass


def listed(choices: list[str]) -> str:
    more = len(choices) - SHOWN_CHOICES
    return ", ".join(choice[:200] for choice in choices[:SHOWN_CHOICES]) + (f" and {more:,} more" if more > 0 else "")


def unknown_version(chart: str, wanted: str, available: list[str]) -> NotFound:
    missing = f"version matching {wanted[:100]!r}" if wanted else "stable version"
    return NotFound(f"{chart} has no {missing}." + (f" The newest are {listed(available)}." if available else ""))
