"""A backup is gzipped JSON lines: the applied migrations, then every lasting row. Either database reads it."""

import gzip
import json
import zlib
from typing import IO

from django.apps import apps
from django.core import serializers
from django.core.management.color import no_style
from django.core.serializers.base import DeserializationError
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from playground.common.errors import BadRequest

# Uploads and sessions must not outlive their expiry, and `migrate` makes the other two.
LEFT_OUT = ("web.Blob", "sessions.Session", "contenttypes.ContentType", "auth.Permission")
ROWS_AT_ONCE = 10  # a row can hold a whole chart


def write(file: IO[bytes]) -> None:
    """One consistent snapshot, while the server goes on writing."""
    connection.ensure_connection()
    connection.transaction_mode = "DEFERRED"  # type: ignore[attr-defined]  # SQLite: take no write lock
    with transaction.atomic(), gzip.open(file, "wt", compresslevel=6, encoding="utf-8") as lines:
        if connection.vendor == "postgresql":
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        lines.write(json.dumps({"migrations": _migrations()}) + "\n")
        for model in _lasting():
            rows = model._default_manager.order_by("pk").iterator(ROWS_AT_ONCE)
            serializers.serialize("jsonl", rows, stream=lines)


def read(file: IO[bytes]) -> None:
    """All or nothing."""
    try:
        with transaction.atomic(), gzip.open(file, "rt", encoding="utf-8") as lines:
            if any(model._default_manager.exists() for model in _lasting() if model._meta.label != "sharing.Usage"):
                raise BadRequest("The database already holds links, reports or users. Restore into an empty one.")
            if json.loads(lines.readline()) != {"migrations": _migrations()}:
                raise BadRequest("Another version made this backup. Restore it with that version, then upgrade.")
            for row in serializers.deserialize("jsonl", lines):
                row.save()
            for statement in connection.ops.sequence_reset_sql(no_style(), _lasting()):
                connection.cursor().execute(statement)
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, DeserializationError) as error:
        raise BadRequest("This is no backup, or it is damaged or cut short. Nothing was restored.") from error


def _lasting() -> list[type[Model]]:
    return [model for model in apps.get_models() if model._meta.label not in LEFT_OUT]


def _migrations() -> list[str]:
    return sorted(map(".".join, MigrationRecorder(connection).applied_migrations()))
