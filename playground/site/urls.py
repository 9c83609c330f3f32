from django.urls import include, path

from playground.sharing import api as sharing
from playground.site.metrics import metrics
from playground.triage import api as triage
from playground.web.api import api, charts, checks, explore, folders
from playground.web.health import healthz, readyz

api.add_router("", charts.router)
api.add_router("", checks.router)
api.add_router("", explore.router)
api.add_router("", folders.router)
api.add_router("", sharing.router)
api.add_router("/triage", triage.router)

urlpatterns = [
    path("healthz", healthz),
    path("readyz", readyz),
    path("metrics", metrics),
    path("api/v1/", api.urls),
    path("", include("playground.web.pages.urls")),
    path("", include("playground.sharing.urls")),
    path("", include("playground.triage.urls")),
]
