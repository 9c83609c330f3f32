"""The engine's `Store`, on the database."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import Error, transaction
from django.db.models import Sum
from django.utils import timezone

from playground.common import limits
from playground.common.errors import Unavailable
from playground.web.models import Blob

USE_PRECISION = timedelta(minutes=10)  # so that most reads write nothing
DATABASE_DOWN = "The server's database is full or not available. Try again later."


class DatabaseStore:
    def get(self, key: str) -> bytes | None:
        now = timezone.now()
        with _reaching_database():
            blob = Blob.objects.filter(key=key).exclude(expires__lte=now).first()
            if blob and blob.used < now - USE_PRECISION:
                Blob.objects.filter(key=key).update(used=now)
        return bytes(blob.data) if blob else None

    def put(self, key: str, data: bytes, lifetime_seconds: float | None = None) -> None:
        limits.CHART_CACHE_BYTES.enforce(len(data))
        now = timezone.now()
        expires = None if lifetime_seconds is None else now + timedelta(seconds=lifetime_seconds)
        with _reaching_database(), transaction.atomic():
            make_room(len(data))
            Blob.objects.bulk_create(
                [Blob(key=key, size=len(data), used=now, expires=expires, data=data)],
                update_conflicts=True,
                unique_fields=["key"],
                update_fields=["size", "used", "expires", "data"],
            )

    def delete(self, key: str) -> None:
        with _reaching_database():
            Blob.objects.filter(key=key).only("key").delete()


def make_room(size: int) -> None:
    excess = Blob.objects.aggregate(total=Sum("size", default=0))["total"] + size - limits.CHART_CACHE_BYTES.value
    if excess <= 0:
        return
    for key, freed in Blob.objects.order_by("used").values_list("key", "size"):
        Blob.objects.filter(key=key).delete()
        if (excess := excess - freed) <= 0:
            return


@contextmanager
def _reaching_database() -> Iterator[None]:
    try:
        yield
    except Error as error:
        raise Unavailable(DATABASE_DOWN) from error
