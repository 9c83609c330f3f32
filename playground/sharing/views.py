from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from playground.sharing import links
from playground.sharing.models import Link


@require_safe
def link_page(request: HttpRequest, id: str) -> HttpResponse:
    link = links.opened(get_object_or_404(Link, id=id), request)
    response = render(request, "sharing/link.html", {"link": link})
    response["X-Robots-Tag"] = "noindex"
    return response
