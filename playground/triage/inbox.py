"""Finding groups and changing them, for the pages and the API alike."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from pydantic import BaseModel, ConfigDict, Field

from playground.common.errors import BadRequest
from playground.triage.models import Event, Group, MergedGroup, Repro, Status

GROUPS_PER_PAGE, REPROS_PER_PAGE = 50, 20
MOST_WORDS, LONGEST_NOTE = 8, 20_000
NOBODY = "-"
ORDERS = {"latest": ("-last_seen", "-id"), "count": ("-count", "-id")}
LINK_ID = re.compile(r"(?:\S*/s/)?([A-Za-z0-9]{16})(?:[#?]\S*)?")
Text = Annotated[str, Field(max_length=300, pattern=r"^[^\x00]*$")]
StatusName = Literal["new", "needs-information", "confirmed", "resolved"]


class Filters(BaseModel):
    q: Text = ""
    status: Literal["open", "all"] | StatusName = "open"
    chart: Text = ""
    rule: Text = ""
    culprit: Text = ""
    assignee: Text = ""
    order: Literal["latest", "count"] = "latest"

    def groups(self) -> QuerySet[Group]:
        if (link := LINK_ID.fullmatch(self.q.strip())) and (repro := Repro.objects.filter(link=link[1]).first()):
            return Group.objects.filter(id=repro.group_id)
        exact = {"chart": self.chart.strip(), "rule": self.rule.strip(), "culprit": self.culprit}
        groups = Group.objects.filter(**{name: value for name, value in exact.items() if value})
        if self.status != "all":
            groups = (
                groups.exclude(status=Status.RESOLVED) if self.status == "open" else groups.filter(status=self.status)
            )
        if self.assignee:
            groups = groups.filter(assignee=staff_member(self.assignee))
        for word in self.q.lower().split()[:MOST_WORDS]:
            groups = groups.filter(search__contains=word)
        return groups

    def page(self, number: int | str | None) -> Page[Group]:
        groups = self.groups().order_by(*ORDERS[self.order]).defer("search").prefetch_related("assignee")
        return Paginator(groups, GROUPS_PER_PAGE).get_page(number)


class Change(BaseModel):
    """What is empty stays as it is."""

    model_config = ConfigDict(extra="forbid")

    status: Literal[""] | StatusName = ""
    assignee: Text = ""

    @transaction.atomic
    def apply(self, groups: QuerySet[Group], author: str) -> int:
        """To any number of groups in three statements. Returns how many were chosen."""
        fields: dict[str, object] = {}
        if self.status:
            fields["status"] = self.status
            _record(groups.exclude(status=self.status), author, f"Status set to {Status(self.status).label.lower()}.")
        if self.assignee:
            user = fields["assignee"] = staff_member(self.assignee)
            _record(groups.exclude(assignee=user), author, f"Assigned to {user.username if user else 'nobody'}.")
        if not fields:
            raise BadRequest("Choose a status or an assignee.")
        return groups.update(**fields)


def find_group(group_id: int) -> Group:
    """By its own id, or that of a group which was merged into it."""
    return Group.objects.filter(id=group_id).first() or get_object_or_404(MergedGroup, id=group_id).group


def groups_with(ids: Sequence[int | str]) -> QuerySet[Group]:
    return Group.objects.filter(Q(id__in=ids) | Q(id__in=MergedGroup.objects.filter(id__in=ids).values("group")))


def repros_of(group: Group, page: int | str | None) -> Page[Repro]:
    return Paginator(group.repros.order_by("-created"), REPROS_PER_PAGE).get_page(page)


def staff() -> QuerySet[User]:
    return User.objects.filter(is_staff=True, is_active=True).order_by("username")


def staff_member(name: str) -> User | None:
    user = staff().filter(username=name).first()
    if not user and name != NOBODY:
        raise BadRequest(f"{name!r} is no member of staff. {NOBODY!r} stands for nobody.")
    return user


def add_note(group: Group, author: str, text: str) -> None:
    if not 0 < len(text.strip()) <= LONGEST_NOTE:
        raise BadRequest(f"A note has 1 to {LONGEST_NOTE:,} characters.")
    Event.objects.create(group=group, author=author, is_note=True, text=text.strip().replace("\0", " "))


def _record(groups: QuerySet[Group], author: str, text: str) -> None:
    """The ORM has no INSERT ... SELECT, and making each row in Python is far slower."""
    chosen, parameters = groups.values("id").query.sql_with_params()
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {Event._meta.db_table} (group_id, created, author, is_note, text) "
            f"SELECT id, %s, %s, %s, %s FROM ({chosen}) AS chosen",
            [now, author, False, text, *parameters],
        )
