from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from playground.sharing import links
from playground.sharing.models import Link
from playground.web.pages.examples import EXAMPLES


@require_safe
def link_page(request: HttpRequest, id: str) -> HttpResponse:
    """Without the link it is still a workbench, so that a visitor's edited copy comes back after a reload."""
    if link := Link.objects.filter(id=id).first():
        response = render(request, "sharing/link.html", {"link": links.opened(link, request)})
    else:
        response = render(request, "sharing/gone.html", {"examples": EXAMPLES, "start": {"request": {}}}, status=404)
    response["X-Robots-Tag"] = "noindex"
    return response
