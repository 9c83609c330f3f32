from typing import Any

from django.core.management import BaseCommand

from playground.triage import filing, grouping
from playground.triage.models import Group


class Command(BaseCommand):
    help = "Moves the repros that were grouped by an older version of the key."

    def handle(self, *args: Any, **options: Any) -> None:
        outdated = list(Group.objects.filter(key_version__lt=grouping.VERSION, count__gt=0))
        for group in outdated:
            filing.regroup(group)
        self.stdout.write(f"Groups brought to version {grouping.VERSION} of the key: {len(outdated)}.")
