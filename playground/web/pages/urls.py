from django.urls import path

from playground.web.pages import views

urlpatterns = [
    path("", views.workbench, name="workbench"),
    path("rules/", views.rules, name="rules"),
    path("rules/<slug:name>", views.rule, name="rule"),
]
