from django.db import models


class Blob(models.Model):
    """A fetched chart, a repository's index or an upload. It is here because workers share no disk."""

    key = models.CharField(max_length=100, primary_key=True)
    size = models.PositiveBigIntegerField()
    used = models.DateTimeField()
    expires = models.DateTimeField(null=True, db_index=True)
    data = models.BinaryField()  # last, so that SQLite reads the other columns without it
