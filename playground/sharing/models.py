from django.db import models


class Archive(models.Model):
    """A chart that some link holds. Unlike the cache's copy, it stays until its last link goes."""

    digest = models.CharField(max_length=64, primary_key=True)
    data = models.BinaryField()


class Link(models.Model):
    id = models.CharField(max_length=32, primary_key=True)
    created = models.DateTimeField(auto_now_add=True)
    delete_token_hash = models.CharField(max_length=64)
    archives = models.ManyToManyField(Archive, related_name="links")
    frozen = models.TextField()  # JSON: see frozen.py


class Usage(models.Model):
    """One row: the bytes of all links and archives. Writers lock it, so none adds to an archive that is going."""

    size = models.BigIntegerField(default=0)
