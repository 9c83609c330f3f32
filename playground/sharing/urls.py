from django.urls import path

from playground.sharing import views

urlpatterns = [path("s/<slug:id>", views.link_page, name="link")]
