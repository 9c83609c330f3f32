"""The desk's pages. urls.py puts each behind `staff_only`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from pydantic import ValidationError

from playground.common.errors import BadRequest, PlaygroundError
from playground.sharing import links
from playground.sharing.frozen import thaw
from playground.sharing.markdown import CULPRITS
from playground.triage import access, grouping, inbox, reply, tasks
from playground.triage.inbox import Change, Filters
from playground.triage.models import Group, Import, Repro, Scan, Status, Token

SEPARATOR = re.compile(r"^[ \t]*%%%+[ \t\r]*$", re.MULTILINE)
HISTORY_SHOWN = 200


@contextmanager
def _telling_failure(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except PlaygroundError as error:
        messages.error(request, str(error))
    except ValidationError as error:
        messages.error(request, f"That is no valid {error.errors()[0]['loc'][0]}.")


def _choices() -> dict[str, object]:
    return {"statuses": Status.choices, "staff": inbox.staff(), "culprits": CULPRITS}


def _change(request: HttpRequest) -> Change:
    return Change.model_validate({name: request.POST.get(name, "") for name in Change.model_fields})


@require_safe
def inbox_page(request: HttpRequest) -> HttpResponse:
    with _telling_failure(request):
        filters = Filters.model_validate(request.GET.dict())
        context = {"filters": filters, "page": filters.page(request.GET.get("page")), **_choices()}
        return render(request, "triage/inbox.html", context)
    return redirect("triage:inbox")


@require_POST
def change_many(request: HttpRequest) -> HttpResponse:
    with _telling_failure(request):
        ids = [each for each in request.POST.getlist("group") if re.fullmatch(r"[0-9]{1,18}", each)]
        if "all" in request.POST:
            groups = Filters.model_validate(request.GET.dict()).groups()
        elif ids:
            groups = Group.objects.filter(id__in=ids)
        else:
            raise BadRequest("Select the groups to change.")
        count = _change(request).apply(groups, access.author_of(request))
        messages.success(request, f"Changed {count:,} group{'s' * (count != 1)}.")
    return redirect(reverse("triage:inbox", query=request.GET))


@require_safe
def group_page(request: HttpRequest, id: int) -> HttpResponse:
    group = get_object_or_404(Group, id=id)
    repros = inbox.repros_of(group, request.GET.get("page"))
    asked = re.sub(r"\W", "", request.GET.get("repro", ""))
    repro = group.repros.filter(link=asked).first() or next(iter(repros), None)
    scan = Scan.objects.filter(repro__group=group).order_by("-id").first()
    context = {
        "group": group,
        "repros": repros,
        "history": group.events.order_by("-created", "-id")[:HISTORY_SHOWN],
        "scan": scan and tasks.settled(scan),
        "whose": CULPRITS.get(group.culprit),
    }
    return render(request, "triage/group.html", context | _choices() | (_about(repro, request) if repro else {}))


def _about(repro: Repro, request: HttpRequest) -> dict[str, object]:
    frozen = thaw(repro.link.frozen)
    return {
        "repro": repro,
        "setup": frozen.report["setup"],
        "finding": grouping.main_finding(frozen.report),
        "why_no_scan": tasks.why_no_scan(frozen),
        "reply": "reply" in request.GET and reply.draft_reply(repro, links.url_of(repro.pk, request)),
    }


@require_POST
def change_one(request: HttpRequest, id: int) -> HttpResponse:
    with _telling_failure(request):
        _change(request).apply(Group.objects.filter(id=id), access.author_of(request))
    return redirect("triage:group", id)


@require_POST
def add_note(request: HttpRequest, id: int) -> HttpResponse:
    with _telling_failure(request):
        inbox.add_note(get_object_or_404(Group, id=id), access.author_of(request), request.POST.get("text", ""))
    return redirect("triage:group", id)


@require_POST
def start_scan(request: HttpRequest, id: str) -> HttpResponse:
    repro = get_object_or_404(Repro, link=id)
    with _telling_failure(request):
        tasks.start_scan(repro)
    return redirect(reverse("triage:group", args=[repro.group_id], query={"repro": id}))


@require_POST
def delete_repro(request: HttpRequest, id: str) -> HttpResponse:
    group = Group.objects.filter(id=get_object_or_404(Repro, link=id).group_id)
    links.delete(id)
    messages.success(request, "The repro and its link are deleted.")
    return redirect("triage:group", left.id) if (left := group.first()) else redirect("triage:inbox")


def add_reports(request: HttpRequest) -> HttpResponse:
    """A refusal shows the form again as it was filled in."""
    form = request.POST
    if request.method == "POST":
        with _telling_failure(request):
            files = [file.read().decode(errors="replace") for file in request.FILES.getlist("files")]
            reports = [*SEPARATOR.split(form.get("reports", "")), *files]
            task = tasks.start_import(reports, form.get("chart", ""), form.get("version", ""), "publish_chart" in form)
            return redirect("triage:import", task.id)
    return render(request, "triage/add.html", {"form": form})


@require_safe
def import_page(request: HttpRequest, id: int) -> HttpResponse:
    task = tasks.settled(get_object_or_404(Import, id=id))
    repros = Repro.objects.select_related("group").in_bulk([each["link"] for each in task.results if "link" in each])
    rows = [{"repro": repros.get(each.get("link")), "error": each.get("error")} for each in task.results]
    return render(request, "triage/import.html", {"task": task, "rows": rows})


def tokens_page(request: HttpRequest) -> HttpResponse:
    name = " ".join(request.POST.get("name", "").replace("\0", " ").split())[:60]
    issued = access.issue_token(cast(User, request.user), name) if name else None
    tokens = Token.objects.select_related("owner").order_by("-id")
    return render(request, "triage/tokens.html", {"tokens": tokens, "issued": issued})


@require_POST
def revoke_token(request: HttpRequest, id: int) -> HttpResponse:
    get_object_or_404(Token, id=id).delete()
    messages.success(request, "The token is revoked.")
    return redirect("triage:tokens")
