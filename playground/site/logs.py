"""Keeps what visitors sent out of the log."""

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import Any


class DiscreetFormatter(logging.Formatter):
    """An exception's message may quote a paste, so only its type and its frames are written."""

    def formatException(self, ei: Any) -> str:
        kind, _, frames = ei
        return "".join(["Traceback (most recent call last):\n", *traceback.format_tb(frames), repr(kind)])


class JsonFormatter(DiscreetFormatter):
    """One object a line. A record adds to it with `extra={"fields": {...}}`."""

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        return json.dumps(entry | ({"exception": self.formatException(record.exc_info)} if record.exc_info else {}))


class NoPaths(logging.Filter):
    """A path may hold the id that opens a result or a shared link, so crashes are logged by their route."""

    def filter(self, record: logging.LogRecord) -> bool:
        match = getattr(getattr(record, "request", None), "resolver_match", None)
        record.msg, record.args = "Internal error in /%s", (match.route if match else "",)
        return bool(record.exc_info)
