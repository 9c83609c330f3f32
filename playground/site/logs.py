"""Keeps what visitors sent out of the log."""

import logging
import traceback
from typing import Any


class DiscreetFormatter(logging.Formatter):
    """An exception's message may quote a paste, so only its type and its frames are written."""

    def formatException(self, ei: Any) -> str:
        kind, _, frames = ei
        return "".join(["Traceback (most recent call last):\n", *traceback.format_tb(frames), repr(kind)])


class NoPaths(logging.Filter):
    """A path may hold the id that opens a result or a shared link, so crashes are logged by their route."""

    def filter(self, record: logging.LogRecord) -> bool:
        match = getattr(getattr(record, "request", None), "resolver_match", None)
        record.msg, record.args = "Internal error in /%s", (match.route if match else "",)
        return bool(record.exc_info)
