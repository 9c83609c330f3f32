"""Keeps the groups in step with the links."""

from typing import Any

from django.db import transaction
from django.db.models import Count, Max, Min

from playground.charts import semver
from playground.sharing.frozen import Frozen, Json, thaw
from playground.sharing.models import Link
from playground.triage import grouping
from playground.triage.models import Event, Group, Repro, Status

NOTHING_FOUND = "No error or warning was found."
EMPTIED = "Every repro of this group has been deleted."


def file_link(link: Link, frozen: Frozen, imported: bool, **_: Any) -> None:
    """Publishers hold one lock, so none files at the same time as another."""
    group, setup = _group_for(frozen.report), frozen.report["setup"]
    version = _storable(setup["version"], 100)
    Repro.objects.create(
        link=link, group=group, created=link.created, imported=imported, version=version, syntax=setup["syntax"]
    )
    versions = _newest_first({*group.versions, version})
    if not group.count:
        Event.objects.create(group=group, text="First reported.")
    elif group.status == Status.RESOLVED and versions[:1] != group.versions[:1]:
        Event.objects.create(group=group, text=f"Reopened: reported on {version}, which is newer than before.")
        group.status = Status.NEW
    described = _description(frozen.report)
    if group.count and (group.fix or not described["fix"]):
        described = {}
    changes = {"count": group.count + 1, "last_seen": link.created, "versions": versions, "status": group.status}
    Group.objects.filter(id=group.id).update(**changes, **described)


def forget_repro(instance: Repro, **_: Any) -> None:
    refresh(Group.objects.get(id=instance.group_id))


def refresh(group: Group) -> None:
    """Nothing that a deleted repro said stays. What staff wrote does."""
    itself, repros = Group.objects.filter(id=group.id), group.repros.all()
    if latest := repros.order_by("-created").first():
        itself.update(
            **repros.aggregate(count=Count("created"), first_seen=Min("created"), last_seen=Max("created")),
            **_description(thaw(latest.link.frozen).report),
            versions=_newest_first(set(repros.values_list("version", flat=True).distinct())),
        )
    elif group.events.filter(is_note=True).exists():
        itself.update(count=0, title=EMPTIED, fix="", search=f"{group.chart} {group.rule}".lower(), versions=[])
    else:
        itself.delete()


@transaction.atomic
def regroup(old: Group) -> None:
    """Its repros go where today's key puts them, and its status, assignee and history go with them."""
    suggestions: dict[int, Group] = {}
    for repro in old.repros.select_related("link").iterator(100):
        suggestion = _group_for(thaw(repro.link.frozen).report, status=old.status, assignee=old.assignee)
        Repro.objects.filter(pk=repro.pk).update(group=suggestions.setdefault(suggestion.id, suggestion))
    history = list(old.events.values("created", "author", "is_note", "text"))
    for suggestion in suggestions.values():
        Event.objects.bulk_create(Event(group=suggestion, **event) for event in history)
        refresh(suggestion)
    if suggestions:
        old.delete()


def _group_for(report: Json, **defaults: Any) -> Group:
    defaults |= {"key_version": grouping.VERSION}
    return Group.objects.select_for_update().get_or_create(key=grouping.key_of(report), defaults=defaults)[0]


def _description(report: Json) -> dict[str, str]:
    finding = grouping.main_finding(report) or {}
    described = {
        "chart": _storable(report["setup"]["chart_name"], 100),
        "rule": finding.get("rule", ""),
        "title": _storable(finding.get("message", NOTHING_FOUND), 400),
        "fix": _storable(next((fix["title"] for fix in finding.get("fixes", ())), ""), 300),
    }
    templates = [place["file"] for place in finding.get("locations", ()) if place["role"] == "template"]
    said = [finding.get("tool_message", ""), (report["reproduction"] or {}).get("reported", "")]
    words = " ".join([*described.values(), *finding.get("values", ()), *templates[:1], *said]).lower().split()
    search = _storable(" ".join(dict.fromkeys(words)), 1200)
    return described | {
        "severity": finding.get("severity", ""),
        "culprit": finding.get("culprit", ""),
        "search": search,
    }


def _newest_first(versions: set[str]) -> list[str]:
    ordered = semver.newest_first(versions)
    return ordered + sorted(versions - {"", *ordered})


def _storable(text: str, most: int) -> str:
    return text[:most].replace("\0", " ")  # PostgreSQL's text cannot hold it
