"""Keeps the groups in step with the links."""

from typing import Any

from django.db.models import Count, Max, Min

from playground.charts import semver
from playground.sharing.frozen import Frozen, Json, thaw
from playground.sharing.models import Link
from playground.triage import grouping
from playground.triage.models import Event, Group, Key, Repro, Status

NOTHING_FOUND = "No error or warning was found."
EMPTIED = "Every repro of this group has been deleted."


def file_link(link: Link, frozen: Frozen, imported: bool, **_: Any) -> None:
    """Publishers hold one lock, so none files at the same time as another."""
    keys, setup = grouping.keys_of(frozen.report), frozen.report["setup"]
    group, version = _group_for(keys), _storable(setup["version"], 100)
    claim(keys, group)
    Repro.objects.create(
        link=link,
        group=group,
        created=link.created,
        imported=imported,
        version=version,
        syntax=setup["syntax"],
        keys=keys,
    )
    versions = _newest_first({*group.versions, version})
    if group.status == Status.RESOLVED and (not group.count or versions[:1] != group.versions[:1]):
        reason = f"on {version}, which is newer than before" if group.count else "again"
        Event.objects.create(group=group, text=f"Reopened: reported {reason}.")
        group.status = Status.NEW
    described = _description(frozen.report)
    if group.count and (group.fix or not described["fix"]):
        described = {}
    changes = {"count": group.count + 1, "last_seen": link.created, "versions": versions, "status": group.status}
    Group.objects.filter(id=group.id).update(**changes, **described)


def forget_repro(instance: Repro, **_: Any) -> None:
    refresh(Group.objects.get(id=instance.group_id))


def refresh(group: Group) -> None:
    """Nothing that a deleted repro said stays. What staff wrote or decided does."""
    itself, repros = Group.objects.filter(id=group.id), group.repros.all()
    if latest := repros.order_by("-created").first():
        itself.update(
            **repros.aggregate(count=Count("created"), first_seen=Min("created"), last_seen=Max("created")),
            **_description(thaw(latest.link.frozen).report),
            versions=_newest_first(set(repros.values_list("version", flat=True).distinct())),
        )
    elif _has_staff_work(group):
        itself.update(count=0, title=EMPTIED, fix="", search=f"{group.chart} {group.rule}".lower(), versions=[])
    else:
        itself.delete()


def claim(keys: list[str], group: Group) -> None:
    """A key that leads to another group stays there: staff may have split the two."""
    Key.objects.bulk_create((Key(digest=key, group=group) for key in keys), ignore_conflicts=True)


def _group_for(keys: list[str]) -> Group:
    for key in keys:
        # Once more after a wait for the lock, if a merge has moved the key meanwhile.
        while known := Key.objects.filter(digest=key).first():
            if group := Group.objects.select_for_update().filter(id=known.group_id).first():
                return group
    group = Group.objects.create(key_version=grouping.VERSION)
    Event.objects.create(group=group, text="First reported.")
    return group


def _has_staff_work(group: Group) -> bool:
    return group.events.exclude(author="").exists()


def _description(report: Json) -> dict[str, str]:
    finding = grouping.main_finding(report) or {}
    nothing = NOTHING_FOUND if report["status"] == "complete" else "Not everything could be checked"
    described = {
        "chart": _storable(report["setup"]["chart_name"], 100),
        "rule": finding.get("rule", ""),
        "title": _storable(finding.get("message", nothing), 400),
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
