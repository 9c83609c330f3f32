"""The Django project: settings, root URLs, the ASGI application and the Celery worker."""

import os


def use_settings() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "playground.site.settings"
