"""A backup is gzipped JSON lines: the applied migrations, then every lasting row. Either database reads it."""

import gzip
import json
import zlib
from typing import IO

import msgspec
from django.apps import apps
from django.apps.registry import Apps
from django.core import serializers
from django.core.management import call_command
from django.core.management.color import no_style
from django.core.serializers import jsonl
from django.core.serializers.base import DeserializationError
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from playground.common.errors import BadRequest

# Uploads and sessions must not outlive their expiry, and `migrate` makes the other two.
LEFT_OUT = ("web.Blob", "sessions.Session", "contenttypes.ContentType", "auth.Permission")
ROWS_AT_ONCE = 10  # a row can hold a whole chart


class _Header(msgspec.Struct):
    migrations: list[str]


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
    """All or nothing. The rows go into the tables of the version that wrote them, which are then migrated."""
    try:
        with (
            connection.constraint_checks_disabled(),  # SQLite alters tables in a transaction only without them
            transaction.atomic(),
            gzip.open(file, "rt", encoding="utf-8") as lines,
        ):
            if any(model._default_manager.exists() for model in _lasting() if model._meta.label != "sharing.Usage"):
                raise BadRequest("The database already holds links, reports or users. Restore into an empty one.")
            registry = _recreate_tables(msgspec.json.decode(lines.readline(), type=_Header).migrations)
            for row in _Rows(lines, registry):
                row.save()
            for statement in connection.ops.sequence_reset_sql(no_style(), _lasting(registry)):
                connection.cursor().execute(statement)
            connection.check_constraints()
            if connection.vendor == "postgresql":  # it alters no table that has a check pending
                connection.cursor().execute("SET CONSTRAINTS ALL IMMEDIATE")
            call_command("migrate", verbosity=0, skip_checks=True)
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, msgspec.DecodeError, DeserializationError) as error:
        raise BadRequest("This is no backup, or it is damaged or cut short. Nothing was restored.") from error


def _recreate_tables(migrations: list[str]) -> Apps:
    """Makes the empty tables anew with only these migrations, and returns the models as they were then."""
    if not set(migrations) <= set(_migrations()):
        raise BadRequest("A newer version made this backup. Upgrade Chart Playground, then restore it.")
    applied = [(app, name) for app, _, name in (each.partition(".") for each in sorted(migrations))]
    if sorted(migrations) != _migrations():
        with connection.schema_editor() as editor:  # rather than undo migrations, which need not be reversible
            for model in apps.get_models():
                editor.delete_model(model)
        MigrationRecorder(connection).flush()
        for app, last in dict(applied).items():
            call_command("migrate", app, last, verbosity=0, skip_checks=True)
    return MigrationLoader(connection).project_state(applied).apps


class _Rows(jsonl.Deserializer):
    """Django's reader, with the models of an earlier version."""

    def __init__(self, lines: IO[str], registry: Apps) -> None:
        super().__init__(lines)
        self._get_model_from_node = registry.get_model


def _lasting(registry: Apps = apps) -> list[type[Model]]:
    return [model for model in registry.get_models() if model._meta.label not in LEFT_OUT]


def _migrations() -> list[str]:
    return sorted(map(".".join, MigrationRecorder(connection).applied_migrations()))
