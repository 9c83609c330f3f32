"""Errors as the API tells them."""

from dataclasses import dataclass
from http import HTTPStatus

from playground.common.errors import BadRequest, LimitExceeded, PlaygroundError
from playground.report import Place


@dataclass(frozen=True)
class Problem:
    status: int
    detail: str
    location: Place | None = None
    retry_after: int | None = None  # seconds

    @classmethod
    def of(cls, error: PlaygroundError) -> "Problem":
        if isinstance(error, Refused):
            return error.problem
        if isinstance(error, LimitExceeded):
            return cls(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, str(error), error.place)
        if isinstance(error, BadRequest):
            return cls(HTTPStatus.BAD_REQUEST, str(error), error.place)
        return cls(HTTPStatus.SERVICE_UNAVAILABLE, str(error), error.place)


class Refused(PlaygroundError):
    """An error that has its own HTTP status."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.detail, problem.location)
        self.problem = problem
