from typing import Any

from django.core.management import BaseCommand

from playground.triage import grouping, merging
from playground.triage.models import Group


class Command(BaseCommand):
    help = "Gives older repros the current keys, and merges the groups that then share one."

    def handle(self, *args: Any, **options: Any) -> None:
        outdated, count = Group.objects.filter(key_version__lt=grouping.VERSION).order_by("id"), 0
        while group := outdated.first():  # asked again each time, since a merge deletes groups
            merging.regroup(group)
            count += 1
        self.stdout.write(f"Groups brought to version {grouping.VERSION} of the key: {count}.")
