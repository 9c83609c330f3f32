from django.apps import AppConfig
from django.db.models.signals import post_delete


class TriageConfig(AppConfig):
    name = "playground.triage"

    def ready(self) -> None:
        from playground.sharing.links import published
        from playground.triage import filing
        from playground.triage.models import Repro

        published.connect(filing.file_link)
        post_delete.connect(filing.forget_repro, Repro)
