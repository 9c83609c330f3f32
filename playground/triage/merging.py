"""Merging and splitting groups, where the keys tell apart too much or too little."""

from django.db import transaction
from django.db.models import QuerySet

from playground.common.errors import BadRequest
from playground.sharing.frozen import thaw
from playground.triage import filing, grouping
from playground.triage.models import Event, Group, Key, MergedGroup, Repro, Status

MOST_MERGED = 50
# A merged group takes the first of these that any part has, so that no open report is hidden as resolved.
STATUS_ORDER = (Status.CONFIRMED, Status.NEEDS_INFORMATION, Status.NEW, Status.RESOLVED)


@transaction.atomic
def merge(groups: QuerySet[Group], author: str) -> Group:
    """Into the oldest, which takes over the others' repros, history, keys and addresses."""
    parts = list(groups.select_for_update().order_by("id")[: MOST_MERGED + 1])
    if not 2 <= len(parts) <= MOST_MERGED:
        raise BadRequest(f"Choose from 2 to {MOST_MERGED} groups to merge.")
    target, *others = parts
    for model in (Repro, Event, Key, MergedGroup):
        model.objects.filter(group__in=others).update(group=target)
    ids = [each.id for each in others]
    MergedGroup.objects.bulk_create(MergedGroup(id=each, group=target) for each in ids)
    Group.objects.filter(id__in=ids).delete()
    Group.objects.filter(id=target.id).update(
        status=min((Status(each.status) for each in parts), key=STATUS_ORDER.index),
        assignee=next((each.assignee_id for each in parts if each.assignee_id), None),
        key_version=min(each.key_version for each in parts),
    )
    Event.objects.create(group=target, author=author, text=f"Merged with group {', '.join(map(str, ids))}.")
    filing.refresh(target)
    target.refresh_from_db()
    return target


@transaction.atomic
def split(group_id: int, link_ids: list[str], author: str) -> Group:
    """Moves these repros to a new group. Later reports follow them only by a key that no remaining repro has."""
    old = Group.objects.select_for_update().get(id=group_id)
    if old.key_version < grouping.VERSION:
        _update_keys(old)
    moved, staying = old.repros.filter(link__in=link_ids), old.repros.exclude(link__in=link_ids)
    if not moved.exists() or not staying.exists():
        raise BadRequest("Choose some of this group's repros, but not all.")
    new = Group.objects.create(key_version=grouping.VERSION)
    old.keys.filter(digest__in=_keys(moved) - _keys(staying)).update(group=new)
    count = moved.update(group=new)
    text = f"Moved {count} repro{'s' * (count != 1)} to group {new.id}."
    Event.objects.create(group=old, author=author, text=text)
    Event.objects.create(group=new, author=author, text=f"Split from group {old.id}.")
    for group in (old, new):
        filing.refresh(group)
    new.refresh_from_db()
    return new


@transaction.atomic
def regroup(group: Group) -> None:
    """Gives its repros today's keys, and merges it with every group that has one of them."""
    _update_keys(group)
    holders = {group.id, *Key.objects.filter(digest__in=_keys(group.repros.all())).values_list("group", flat=True)}
    if len(holders) > 1:
        merge(Group.objects.filter(id__in=holders), author="")


def _update_keys(group: Group) -> None:
    for repro in group.repros.select_related("link").iterator(100):
        keys = grouping.keys_of(thaw(repro.link.frozen).report)
        Repro.objects.filter(pk=repro.pk).update(keys=keys)
        filing.claim(keys, group)
    Group.objects.filter(id=group.id).update(key_version=grouping.VERSION)


def _keys(repros: QuerySet[Repro]) -> set[str]:
    return {key for keys in repros.values_list("keys", flat=True).distinct() for key in keys}
