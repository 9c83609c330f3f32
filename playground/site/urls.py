from django.urls import path

from playground.web.api import api, charts, checks, explore
from playground.web.health import healthz

api.add_router("", charts.router)
api.add_router("", checks.router)
api.add_router("", explore.router)

urlpatterns = [
    path("healthz", healthz),
    path("api/v1/", api.urls),
]
