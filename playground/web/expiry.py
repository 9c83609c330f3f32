"""Deletes what has expired or no longer fits. Another app joins in by connecting to `sweeping`."""

import logging
import time

from django.contrib.sessions.models import Session
from django.db import connection
from django.dispatch import Signal
from django.utils import timezone

from playground.web.models import Blob
from playground.web.store import make_room

log = logging.getLogger(__name__)

SWEEP_SECONDS = 60
sweeping = Signal()


def sweep() -> None:
    Blob.objects.filter(expires__lte=timezone.now()).delete()
    Session.objects.filter(expire_date__lte=timezone.now()).delete()
    make_room(0)
    sweeping.send(None)
    forget_deleted_bytes()


def forget_deleted_bytes() -> None:
    """SQLite's write-ahead log still holds what was deleted."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def sweep_forever() -> None:
    while True:
        try:
            sweep()
        except Exception:
            log.exception("Expired rows could not be deleted.")
        connection.close()
        time.sleep(SWEEP_SECONDS)
