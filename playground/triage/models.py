from django.conf import settings
from django.db import models
from django.utils import timezone

from playground.sharing.models import Link


class Status(models.TextChoices):
    NEW = "new"
    NEEDS_INFORMATION = "needs-information", "Needs information"
    CONFIRMED = "confirmed"
    RESOLVED = "resolved"


class Group(models.Model):
    """One cause in one chart. It repeats what the inbox shows of its repros, so that no list has to read them."""

    key_version = models.PositiveSmallIntegerField()  # of its repros' keys
    status = models.CharField(max_length=20, choices=Status, default=Status.NEW)
    assignee = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    count = models.PositiveIntegerField(default=0)
    first_seen = models.DateTimeField(default=timezone.now)
    last_seen = models.DateTimeField(default=timezone.now)
    chart = models.CharField(max_length=100)
    rule = models.CharField(max_length=40)
    severity = models.CharField(max_length=10)
    culprit = models.CharField(max_length=20)
    search = models.TextField()  # in lower case
    title = models.TextField()
    fix = models.TextField()
    versions = models.JSONField(default=list)  # newest first

    class Meta:
        indexes = (
            models.Index(fields=["-last_seen", "-id"]),
            models.Index(fields=["-count", "-id"]),
            models.Index(fields=["chart"]),
        )


class Key(models.Model):
    """Leads new repros to a group. See grouping.py."""

    digest = models.CharField(max_length=64, primary_key=True)
    group = models.ForeignKey(Group, models.CASCADE, related_name="keys")


class MergedGroup(models.Model):
    """The id of a group that was merged into another, so that its address still works."""

    id = models.BigIntegerField(primary_key=True)
    group = models.ForeignKey(Group, models.CASCADE, related_name="merged")


class Repro(models.Model):
    link = models.OneToOneField(Link, models.CASCADE, primary_key=True)
    group = models.ForeignKey(Group, models.PROTECT, related_name="repros", db_index=False)
    created = models.DateTimeField()
    imported = models.BooleanField()
    version = models.CharField(max_length=100)
    syntax = models.CharField(max_length=20)
    keys = models.JSONField(default=list)

    class Meta:
        indexes = (models.Index(fields=["group", "-created"]), models.Index(fields=["group", "version"]))


class Event(models.Model):
    """A private note, or a line of history."""

    group = models.ForeignKey(Group, models.CASCADE, related_name="events")
    created = models.DateTimeField(default=timezone.now)
    author = models.CharField(max_length=150)  # empty for what the server did itself
    is_note = models.BooleanField(default=False)
    text = models.TextField()


class Task(models.Model):
    """Work in the background lane. Its progress is kept here, since the queue forgets."""

    created = models.DateTimeField(default=timezone.now)
    job = models.CharField(max_length=40)
    attempts = models.PositiveSmallIntegerField(default=0)  # at a scan, or at an import's next report
    total = models.PositiveIntegerField(default=0)
    results = models.JSONField(default=list)
    finished = models.BooleanField(default=False)
    error = models.TextField()

    class Meta:
        abstract = True


class Scan(Task):
    """One repro, run on each release of its chart. `results` are oldest first."""

    repro = models.ForeignKey(Repro, models.CASCADE, related_name="scans")
    first_bad = models.CharField(max_length=100)
    first_fixed = models.CharField(max_length=100)


class Import(Task):
    """Each of `results` has a report's `link`, or its `error`."""


class Token(models.Model):
    """A bot's key to the API. It works for as long as its owner is staff."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = models.CharField(max_length=60)
    hash = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(default=timezone.now)
    used = models.DateTimeField(null=True)
