"""The ways in which a check can end before it has a verdict. Every message is written for the user."""

from playground.report import Place


class PlaygroundError(Exception):
    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message)
        self.place = place


class BadRequest(PlaygroundError):
    """The user can mend it: an unknown chart or version, an invalid archive or option."""


class LimitExceeded(BadRequest):
    """Raised by `Limit`, whose message names the limit."""


class Unavailable(PlaygroundError):
    """A tool or a fetch failed. It may work next time, so it is never cached."""
