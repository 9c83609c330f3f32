"""The desk's pages. urls.py puts each behind `staff_only`."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from pydantic import ValidationError

from playground.common.errors import BadRequest, PlaygroundError
from playground.sharing import links
from playground.sharing.frozen import thaw
from playground.sharing.markdown import CULPRITS
from playground.triage import access, grouping, inbox, merging, reply, reply_text, tasks
from playground.triage.inbox import Change, Filters
from playground.triage.models import Group, Import, Repro, Scan, Status, Token

SEPARATOR = re.compile(r"^[ \t]*%%%+[ \t\r]*$", re.MULTILINE)
GROUP_ID = re.compile(r"(?:\S*/groups/|#)?([0-9]{1,18})(?:[#?]\S*)?")
HISTORY_SHOWN = 200
STORED = "stored"  # a message's tag, which tells the page to forget its copy of what was typed
TOKEN_COOKIE, TOKEN_COOKIE_SECONDS = "issued-token", 60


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
            groups = inbox.groups_with(ids)
        else:
            raise BadRequest("Select the groups to change.")
        if "merge" in request.POST:
            return _merged(request, groups)
        count = _change(request).apply(groups, access.author_of(request))
        messages.success(request, f"Changed {count:,} group{'s' * (count != 1)}.")
    return redirect(reverse("triage:inbox", query=request.GET))


@require_POST
def merge_one(request: HttpRequest, id: int) -> HttpResponse:
    with _telling_failure(request):
        other = GROUP_ID.fullmatch(request.POST.get("other", "").strip())
        if not other or not inbox.groups_with([other[1]]).exists():
            raise BadRequest("There is no such group. Give its number or its address.")
        return _merged(request, inbox.groups_with([id, other[1]]))
    return redirect("triage:group", id)


def _merged(request: HttpRequest, groups: QuerySet[Group]) -> HttpResponse:
    group = merging.merge(groups, access.author_of(request))
    messages.success(request, "The groups are merged. New reports of any of them come here.")
    return redirect("triage:group", group.id)


@require_POST
def split_group(request: HttpRequest, id: int) -> HttpResponse:
    with _telling_failure(request):
        ids = [each for each in request.POST.getlist("repro") if inbox.LINK_ID.fullmatch(each)]
        new = merging.split(inbox.find_group(id).id, ids, access.author_of(request))
        messages.success(request, "The repros are now a group of their own.")
        return redirect("triage:group", new.id)
    return redirect("triage:group", id)


@require_safe
def group_page(request: HttpRequest, id: int) -> HttpResponse:
    group = inbox.find_group(id)
    repros = inbox.repros_of(group, request.GET.get("page"))
    asked = re.sub(r"\W", "", request.GET.get("repro", ""))
    repro = group.repros.filter(link=asked).first() or next(iter(repros), None)
    scan = Scan.objects.filter(repro__group=group).order_by("-id").first()
    context = {
        "group": group,
        "repros": repros,
        "history": group.events.order_by("-created", "-id")[:HISTORY_SHOWN],
        "scan": scan and tasks.resumed(scan),
        "whose": CULPRITS.get(group.culprit),
    }
    return render(request, "triage/group.html", context | _choices() | (_about(repro, request) if repro else {}))


def _about(repro: Repro, request: HttpRequest) -> dict[str, object]:
    frozen = thaw(repro.link.frozen)
    return {
        "repro": repro,
        "setting": reply_text.setting(frozen),
        "finding": grouping.main_finding(frozen.report),
        "why_no_scan": tasks.why_no_scan(frozen),
        "reply": "reply" in request.GET and reply.draft_reply(repro, links.url_of(repro.pk, request)),
    }


@require_POST
def change_one(request: HttpRequest, id: int) -> HttpResponse:
    with _telling_failure(request):
        if (change := _change(request)) != Change():  # the form sends a field empty unless it was changed
            change.apply(inbox.groups_with([id]), access.author_of(request))
    return redirect("triage:group", id)


@require_POST
def add_note(request: HttpRequest, id: int) -> HttpResponse:
    with _telling_failure(request):
        inbox.add_note(inbox.find_group(id), access.author_of(request), request.POST.get("text", ""))
        messages.success(request, "The note is added.", STORED)
    return redirect("triage:group", id)


@require_POST
def start_scan(request: HttpRequest, id: str) -> HttpResponse:
    repro = get_object_or_404(Repro, link=id)
    with _telling_failure(request):
        tasks.start_scan(repro, access.author_of(request))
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
            files = [_text(file.read()) for file in request.FILES.getlist("files")]
            reports = [*SEPARATOR.split(form.get("reports", "")), *files]
            task = tasks.start_import(reports, form.get("chart", ""), form.get("version", ""), "publish_chart" in form)
            messages.success(request, "You can leave this page: the reports are added in the background.", STORED)
            return redirect("triage:import", task.id)
    return render(request, "triage/add.html", {"form": form})


def _text(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), errors="replace")  # it knows the byte order marks


@require_safe
def import_page(request: HttpRequest, id: int) -> HttpResponse:
    task = tasks.resumed(get_object_or_404(Import, id=id))
    repros = Repro.objects.select_related("group").in_bulk([each["link"] for each in task.results if "link" in each])
    rows = [{"repro": repros.get(each.get("link")), "error": each.get("error")} for each in task.results]
    return render(request, "triage/import.html", {"task": task, "rows": rows})


def tokens_page(request: HttpRequest) -> HttpResponse:
    """A new token is shown after a redirect, so that a reload makes no second one. A session would store it."""
    if name := " ".join(request.POST.get("name", "").replace("\0", " ").split())[:60]:
        response: HttpResponse = redirect("triage:tokens")
        response.set_signed_cookie(
            TOKEN_COOKIE,
            access.issue_token(cast(User, request.user), name),
            max_age=TOKEN_COOKIE_SECONDS,
            path=request.path,
            secure=request.is_secure(),
            httponly=True,
            samesite="Strict",
        )
        return response
    tokens = Token.objects.select_related("owner").order_by("-id")
    issued = request.get_signed_cookie(TOKEN_COOKIE, None, max_age=TOKEN_COOKIE_SECONDS)
    response = render(request, "triage/tokens.html", {"tokens": tokens, "issued": issued})
    response.delete_cookie(TOKEN_COOKIE, request.path)
    return response


@require_POST
def revoke_token(request: HttpRequest, id: int) -> HttpResponse:
    get_object_or_404(Token, id=id).delete()
    messages.success(request, "The token is revoked.")
    return redirect("triage:tokens")
