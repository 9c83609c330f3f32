from django.contrib.auth.views import LogoutView
from django.urls import path

from playground.triage import views
from playground.triage.access import Login, View, staff_only

app_name = "triage"
PAGES: dict[str, tuple[str, View]] = {
    "inbox": ("", views.inbox_page),
    "change-many": ("groups", views.change_many),
    "group": ("groups/<int:id>", views.group_page),
    "change": ("groups/<int:id>/change", views.change_one),
    "merge": ("groups/<int:id>/merge", views.merge_one),
    "split": ("groups/<int:id>/split", views.split_group),
    "note": ("groups/<int:id>/notes", views.add_note),
    "scan": ("repros/<slug:id>/scans", views.start_scan),
    "delete": ("repros/<slug:id>/delete", views.delete_repro),
    "add": ("imports", views.add_reports),
    "import": ("imports/<int:id>", views.import_page),
    "tokens": ("tokens", views.tokens_page),
    "revoke": ("tokens/<int:id>/revoke", views.revoke_token),
    "logout": ("logout", LogoutView.as_view(next_page="/")),
}
urlpatterns = [
    path("triage/login", Login.as_view(), name="login"),
    *(path(f"triage/{route}", staff_only(view), name=name) for name, (route, view) in PAGES.items()),
]
